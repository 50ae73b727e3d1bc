/*
 * A disk's volatile write cache, for faultfs. Each write goes to the backing file at once, and is
 * remembered until a flush of its file, together with the bytes that it replaced. A power cut
 * takes them all back, and then lets chance decide how much of each had reached the medium.
 *
 * The caller lets one thread in at a time.
 */
#ifndef BRIO_T_RIG_WRITE_CACHE_H
#define BRIO_T_RIG_WRITE_CACHE_H

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>
#include <sys/stat.h>
#include <unistd.h>

#define SECTOR 512

struct cached_write {
	TAILQ_ENTRY(cached_write) link;
	int fd;
	ino_t inode;
	off_t offset;
	size_t size;
	char bytes[]; /* the new ones, then the old */
};

enum fate {
	FATE_KEPT,
	FATE_DROPPED,
	FATE_CUT_SHORT,
	FATE_SCATTERED,
	FATE_COUNT
};

static TAILQ_HEAD(write_list, cached_write) unflushed = TAILQ_HEAD_INITIALIZER(unflushed);

/* A rig that cannot do its part must not pass for a faulty disk. */
static void insist(bool done)
{
	if (!done)
		abort();
}

static ino_t inode_of(int fd)
{
	struct stat status;

	insist(!fstat(fd, &status));
	return status.st_ino;
}

static void cache_remember(int fd, const void *data, size_t size, off_t offset)
{
	struct cached_write *write = calloc(1, sizeof(*write) + 2 * size);

	insist(write);
	write->fd = dup(fd);
	write->inode = inode_of(write->fd);
	write->offset = offset;
	write->size = size;
	memcpy(write->bytes, data, size);
	insist(pread(fd, write->bytes + size, size, offset) >= 0);
	TAILQ_INSERT_TAIL(&unflushed, write, link);
}

static void cache_flush(int fd)
{
	const ino_t inode = inode_of(fd);

	for (struct cached_write *write = TAILQ_FIRST(&unflushed), *next; write; write = next) {
		next = TAILQ_NEXT(write, link);
		if (write->inode != inode)
			continue;
		TAILQ_REMOVE(&unflushed, write, link);
		close(write->fd);
		free(write);
	}
}

static void put_back(const struct cached_write *write, const char *bytes, size_t from, size_t size)
{
	insist(pwrite(write->fd, bytes + from, size, write->offset + (off_t)from) == (ssize_t)size);
}

static void land_by_chance(const struct cached_write *write, unsigned *seed)
{
	const enum fate fate = rand_r(seed) % FATE_COUNT;
	const size_t end = fate == FATE_DROPPED	    ? 0
			   : fate == FATE_CUT_SHORT ? (size_t)rand_r(seed) % write->size
						    : write->size;

	for (size_t at = 0, part; at < end; at += part) {
		part = SECTOR - ((size_t)write->offset + at) % SECTOR;
		if (part > write->size - at)
			part = write->size - at;
		if (fate != FATE_SCATTERED || rand_r(seed) % 2)
			put_back(write, write->bytes, at, part);
	}
}

/* With a seed of 0, nothing survives. */
static void cache_lose_power(unsigned seed)
{
	const struct cached_write *write;

	for (write = TAILQ_LAST(&unflushed, write_list); write;
	     write = TAILQ_PREV(write, write_list, link))
		put_back(write, write->bytes + write->size, 0, write->size);
	for (write = seed ? TAILQ_FIRST(&unflushed) : NULL; write; write = TAILQ_NEXT(write, link))
		land_by_chance(write, &seed);
}

#endif
