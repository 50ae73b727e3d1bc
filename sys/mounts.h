/* The mount table. Reading it touches no mount, so it neither waits on one nor keeps one busy. */
#ifndef BRIO_SYS_MOUNTS_H
#define BRIO_SYS_MOUNTS_H

#include <sys/types.h>

#include "lib/pool.h"

struct mount {
	unsigned long id;
	dev_t device;
	const char *point, *type, *source, *options;
};

typedef VEC(struct mount) mount_list;

/* Empty if the table cannot be read. */
mount_list mounts_read(struct pool *pool);

#endif
