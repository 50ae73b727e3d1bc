/* A file's or block device's pages in the page cache. */
#ifndef BRIO_SYS_CACHE_H
#define BRIO_SYS_CACHE_H

#include "lib/base.h"

/*
 * Drops a range from the cache; 0 bytes means up to the end. The kernel drops only clean pages, so
 * dirty ones stay unless "write_back" waits for them to be written first. That flushes the device's
 * own cache only on overlayfs, which has no other way to wait.
 *
 * Returns 0, or the errno of the write-back. A file with no cache, such as a pipe, is no error.
 */
int cache_evict(int fd, uint64_t start, uint64_t bytes, bool write_back);

#endif
