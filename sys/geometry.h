/* What a block device says of itself in sysfs, and what direct I/O needs on a path. */
#ifndef BRIO_SYS_GEOMETRY_H
#define BRIO_SYS_GEOMETRY_H

#include "sys/target.h"

/* In bytes, unless named otherwise. A value that the kernel does not give is 0 or "". */
struct geometry {
	const char *name; /* of the device or partition itself */
	uint64_t bytes;
	uint64_t logical_block, physical_block;
	uint64_t memory_alignment; /* of a buffer, for direct I/O */
	uint64_t largest_request, most_segments;
	uint64_t optimal_io;
	uint64_t discard_granularity;
	const char *write_cache, *scheduler, *model;
	bool rotational;
};

/* False if the number is not a block device's. */
bool geometry_read(struct pool *pool, dev_t device, struct geometry *geometry);

/* What the kernel states for this path; zeros if it states nothing. */
struct alignment stated_alignment(const char *path);

/* The target's own, or else its device's. Each is 1 where it cannot be told. */
struct alignment direct_io_alignment(struct pool *pool, const struct target *target);

enum direct_support {
	DIRECT_HONOURED,
	DIRECT_IGNORED,	 /* the page cache is used all the same, as with ext4's data=journal */
	DIRECT_UNSTATED, /* as on btrfs, on FUSE, and before Linux 6.1 */
};

/* What the kernel says that O_DIRECT does to reads of this file. */
enum direct_support direct_support_of(int fd);

#endif
