/* What a path names, learnt without moving any of its data. */
#ifndef BRIO_SYS_TARGET_H
#define BRIO_SYS_TARGET_H

#include <limits.h>
#include <sys/types.h>

#include "lib/error.h"
#include "lib/pool.h"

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

/* Of a local path, without its alignment. A missing one is no error: its device is that of the
 * nearest folder above it. */
int target_probe(const char *path, struct target *target, struct error *err);

/* Its identity, for a table that also holds paths. */
const char *target_key(struct pool *pool, const struct target *target);

/* Whether a file at this path is, or would be made, among the device nodes in /dev. */
bool is_among_devices(const char *path, const struct target *target);

/* Whether it is /dev/null, /dev/zero or the like, where a write destroys nothing. */
bool holds_no_data(const char *path);

/* What the file system that has, or would have, this file can still take; 0 if it does not say. */
uint64_t free_bytes_for(const char *path);

/* Whether a report or a log at this path could not take one byte. */
bool has_no_room(const char *path);

/* Why a report or a log could not be written at this path, as an errno, or 0. */
int obstacle_to_writing(const char *path, const struct target *target);

/* The folder that a path is in, with its last slash. */
const char *folder_of(const char *path, char folder[PATH_MAX]);

/* Whether both lead to one name in one folder, even if no file has it yet. "b" may be NULL. */
bool paths_coincide(const char *a, const char *b);

/* Whether both lead to one regular file. */
bool is_same_file(const char *a, const char *b);

/* A path to the input of this name, in which "-" is standard input. */
const char *input_path(const char *name);

/* Creates the folders that lead to a path. */
int make_parent_folders(const char *path, struct error *err);

#endif
