/* A worker's pool of io_u, their buffers, and the bytes that a write carries. */
#ifndef BRIO_IO_U_H
#define BRIO_IO_U_H

#include <string.h>

#include "ioengine.h"
#include "lib/pattern.h"
#include "lib/random.h"
#include "sys/memory.h"

enum payload_change {
	PAYLOAD_UNCHANGED,
	PAYLOAD_SCRAMBLED, /* each write is made unique */
	PAYLOAD_REFILLED,  /* each write gets new bytes */
};

struct dedupe {
	unsigned percent;     /* of the writes, which repeat other bytes */
	uint64_t working_set; /* how many first writes they choose from; 0 for the one before */
	uint64_t seed;	      /* the same for all the jobs that share their working sets */
	bool shared;
	unsigned sharer, sharer_count;
};

struct payload_params {
	struct filler filler;
	enum payload_change change;
	struct dedupe dedupe;
	uint64_t seed;
};

struct io_u_params {
	unsigned count;
	uint64_t buffer_bytes;
	bool reads, writes; /* reading back for verify does not count */
	struct payload_params payload;
	struct memory_request memory;
	uint64_t misalignment; /* of each buffer, from a page */
	bool staggered; /* each buffer starts a line further in, so that their headers share no
			   cache set */
	bool packed;	/* small buffers may share a page, for the same reason */
};

/* An io_u, and what the core keeps about it. Most jobs touch only its first two cache lines. */
struct io_u_core {
	struct io_u io_u;
	uint64_t start_ns, issue_ns;
	uint64_t done_bytes;   /* moved by earlier parts of a short transfer */
	uint64_t scheduled_ns; /* when its rate wanted it to start; 0 if it has none */
	bool busy;	       /* kept only for jobs that verify or serialize */
	bool has_remnant;      /* the verifier knows what the last read left in the buffer */
	uint64_t write_index;  /* the write that this is, or the first that it does not flush */
	uint64_t filled_bytes; /* of the write buffer, which still hold the verify pattern */
	struct op last_write;
} CACHE_ALIGNED;

/* Only for an io_u from a pool. */
static ALWAYS_INLINE struct io_u_core *core_of(const struct io_u *io_u)
{
	return (struct io_u_core *)io_u;
}

struct io_u_pool {
	struct io_u **free; /* a stack: the buffer used last is the warmest */
	unsigned free_count;
	struct payload_params payload;
	uint64_t stamp;
	uint64_t unique_writes;
	struct rng rng;
	struct io_u_core *all;
	struct memory buffers; /* to be released with memory_put() */
};

/* A job that reads and writes gets two buffers for each io_u, so a read never spoils a payload. */
int io_u_pool_create(struct io_u_pool *pool, const struct io_u_params *params, struct pool *lists,
		     struct error *err);

static ALWAYS_INLINE struct io_u *io_u_get(struct io_u_pool *pool)
{
	return pool->free[--pool->free_count];
}

static ALWAYS_INLINE void io_u_put(struct io_u_pool *pool, struct io_u *io_u)
{
	pool->free[pool->free_count++] = io_u;
}

/* The offset of a sector, and a stamp. */
typedef uint64_t sector_mark __attribute__((vector_size(16)));

#define MARK_STEP ((sector_mark){ SECTOR_BYTES, UINT64_C(0xc2b2ae3d27d4eb4f) })
#define LINES_PER_SECTOR (SECTOR_BYTES / CACHE_LINE)
#define GROUP_BYTES ((uint64_t)LINES_PER_SECTOR * SECTOR_BYTES)
#define FIRST_PLACE(stamp) (((stamp) >> 63) * 4 * CACHE_LINE)

/* Left alone, the compiler loads eight multiples of the step; one addition each is cheaper. */
#ifdef __x86_64__
#define KEEP_AS_SUM(mark) __asm__("" : "+x"(mark))
#else
#define KEEP_AS_SUM(mark) (void)(mark)
#endif

static ALWAYS_INLINE char *line_in_group(char *group, size_t place, size_t sector)
{
	return (sector < 4 ? group + place : group - place) + sector * (SECTOR_BYTES + CACHE_LINE);
}

/* Marks eight sectors, and returns the mark for the next. */
static ALWAYS_INLINE sector_mark scramble_group(char *group, size_t place, sector_mark mark)
{
	/* Stores leave the CPU in order, and would wait for their lines one by one. */
#pragma GCC unroll 8
	for (size_t i = 0; i < LINES_PER_SECTOR; i++)
		__builtin_prefetch(line_in_group(group, place, i), 1);
#pragma GCC unroll 8
	for (size_t i = 0; i < LINES_PER_SECTOR; i++, mark += MARK_STEP) {
		memcpy(line_in_group(group, place, i), &mark, sizeof(mark));
		KEEP_AS_SUM(mark);
	}
	return mark;
}

void io_u_scramble_any(char *buffer, uint64_t bytes, uint64_t offset, uint64_t stamp);

/*
 * One mark in each sector defeats deduplication and dirties one cache line. The line moves on
 * from sector to sector, which spreads the stores over the cache's sets. From write to write it
 * takes one of only two places: old marks stay in the buffer, and more would make it compress.
 */
static ALWAYS_INLINE void io_u_scramble(char *buffer, uint64_t bytes, uint64_t offset,
					uint64_t stamp)
{
	if (likely(bytes == GROUP_BYTES))
		scramble_group(buffer, FIRST_PLACE(stamp), (sector_mark){ offset, stamp });
	else
		io_u_scramble_any(buffer, bytes, offset, stamp);
}

void io_u_refill(struct io_u_pool *pool, struct io_u *io_u);

/* Gives the buffer of a write its contents. */
static ALWAYS_INLINE void io_u_fill(struct io_u_pool *pool, struct io_u *io_u)
{
	if (likely(pool->payload.change == PAYLOAD_SCRAMBLED))
		io_u_scramble(io_u->buf, io_u->op.bytes, io_u->op.offset,
			      pool->stamp += GOLDEN_STEP);
	else if (pool->payload.change == PAYLOAD_REFILLED)
		io_u_refill(pool, io_u);
}

#endif
