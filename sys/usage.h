/* Whether a block device or a file is in use, under any name that this machine has for it. */
#ifndef BRIO_SYS_USAGE_H
#define BRIO_SYS_USAGE_H

#include "sys/loops.h"

/* The machine's tables, read when they are first needed. It starts zeroed, but for the pool. */
struct usage {
	struct pool *pool;
	bool is_read;
	loop_list loops;
	VEC(struct swap_area) swaps;
};

/*
 * Why the target must not be written ("it is mounted at /data"), or NULL if it is idle. That
 * covers what backs a loop device, and every other loop device over the same bytes.
 */
const char *storage_use(struct usage *usage, const char *path, const struct target *target);

#endif
