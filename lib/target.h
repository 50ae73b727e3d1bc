/* What a probe learns of a file, a device or a remote target. */
#ifndef BRIO_LIB_TARGET_H
#define BRIO_LIB_TARGET_H

#include <sys/types.h>

#include "lib/zones.h"

enum target_kind {
	TARGET_MISSING,
	TARGET_FILE,
	TARGET_BLOCK_DEVICE,
	TARGET_DIRECTORY,
	TARGET_STREAM, /* a character device or a pipe: it has no size */
};

struct alignment {
	uint32_t offset;      /* of offsets and lengths */
	uint32_t read_offset; /* the same for reads, which is less on a reflinked XFS file */
	uint32_t memory;
};

/* All that the planner, layout, verify and the guard know of a target. */
struct target {
	enum target_kind kind;
	struct alignment alignment; /* for direct I/O; zeros to take the device's */
	bool is_local;		    /* its path leads to it in this machine's file systems */
	uint64_t identity;	    /* the same under all its names, even if it is missing */
	uint64_t bytes;
	ino_t inode;  /* 0 unless it is a local regular file that exists */
	dev_t device; /* the block device itself, or the one under the file */
	struct zoning zoning;
	uint32_t interleaved_bytes; /* of metadata after each logical block; no size counts them */
	unsigned other_users;	    /* the clients that a server says have it open */
};

/* It is a regular file, or will be once it is made. */
static inline bool target_is_regular(const struct target *target)
{
	return target->kind == TARGET_FILE || target->kind == TARGET_MISSING;
}

static inline bool target_exists(const struct target *target)
{
	return target->inode || target->kind == TARGET_BLOCK_DEVICE ||
	       (!target->is_local && target->kind == TARGET_FILE);
}

#endif
