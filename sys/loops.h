/* Follows partitions and loop devices down to the file or disk that holds their bytes. */
#ifndef BRIO_SYS_LOOPS_H
#define BRIO_SYS_LOOPS_H

#include "sys/target.h"

/* A range of bytes in a regular file or on a whole disk. */
struct backing_range {
	const char *path; /* NULL if the file or disk has no name here */
	dev_t device;	  /* as in struct target */
	ino_t inode;	  /* 0 for a disk */
	uint64_t start, end;
	bool is_behind_loop;
};

/* Where a file or block device is stored in the end. Most are their own backing. */
struct backing_range backing_range_of(struct pool *pool, const char *path,
				      const struct target *target);

static inline bool backing_ranges_overlap(const struct backing_range *a,
					  const struct backing_range *b)
{
	return a->device == b->device && a->inode == b->inode && a->start < b->end &&
	       b->start < a->end;
}

struct loop_device {
	const char *folder; /* in sysfs */
	struct backing_range backing;
};

typedef VEC(struct loop_device) loop_list;

/* Every loop device that is attached. */
loop_list loops_read(struct pool *pool);

/* Of a disk or partition, by its folder in sysfs. The node is NULL if /dev has none. */
dev_t block_device_number(const char *folder);
const char *block_device_node(struct pool *pool, const char *folder);

/* The sysfs folder of the disk's partition that holds all of these bytes, or else of the disk. */
const char *partition_holding(struct pool *pool, const char *disk, uint64_t start, uint64_t end);

#endif
