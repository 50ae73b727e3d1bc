/* Whether a block device is in use, and what is stored on it. */
#ifndef BRIO_SYS_USAGE_H
#define BRIO_SYS_USAGE_H

#include <sys/types.h>

#include "lib/error.h"
#include "lib/pool.h"

/*
 * Why the device must not be written ("mounted at /data"), or NULL if it is idle. The kernel
 * decides, by refusing an exclusive open; the rest is only a search for the reason.
 */
const char *device_use(struct pool *pool, const char *path, dev_t device);

/* The mark of a file system, a partition table, a RAID member or the like. */
struct signature {
	const char *type, *usage;
	uint64_t offset, bytes;
};

typedef VEC(struct signature) signature_list;

/* Only in a build with libblkid. */
int device_signatures(struct pool *pool, const char *path, signature_list *signatures,
		      struct error *err);

#endif
