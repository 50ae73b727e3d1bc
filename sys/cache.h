/* A file's or block device's pages in the page cache. */
#ifndef BRIO_SYS_CACHE_H
#define BRIO_SYS_CACHE_H

#include "lib/base.h"

/*
 * Drops a range from the cache; 0 bytes means up to the end. The kernel drops only clean pages, so
 * dirty ones stay unless "write_back" waits for them to be written first. That leaves the device's
 * own cache alone.
 *
 * Returns 0, or the errno of the write-back. A file with no cache, such as a pipe, is no error.
 */
int cache_evict(int fd, uint64_t start, uint64_t bytes, bool write_back);

/* How much of a range is not yet on the disk. Returns false if the kernel does not say. */
bool cache_count_dirty(int fd, uint64_t start, uint64_t bytes, uint64_t *dirty);

#endif
