/* What lies behind an open file: its kind of storage, its extents, its pages in the cache. */
#ifndef BRIO_SYS_STORAGE_H
#define BRIO_SYS_STORAGE_H

#include "lib/base.h"

enum backing {
	BACKING_UNKNOWN, /* NFS, FUSE, overlay and others, whose I/O the kernel's counters miss */
	BACKING_DISK,
	BACKING_MEMORY,
};

/* The name, such as "tmpfs", is set for BACKING_MEMORY. */
enum backing backing_of(int fd, const char **name);

/* Each returns false if the file system or the kernel does not say. */
bool count_written_bytes(int fd, uint64_t start, uint64_t bytes, uint64_t *written);
bool count_dirty_bytes(int fd, uint64_t start, uint64_t bytes, uint64_t *dirty);

#endif
