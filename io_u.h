/* A worker's pool of io_u, their buffers, and the bytes that a write carries. */
#ifndef BRIO_IO_U_H
#define BRIO_IO_U_H

#include <string.h>

#include "ioengine.h"
#include "lib/pattern.h"
#include "lib/random.h"

enum payload_kind {
	PAYLOAD_SCRAMBLED, /* random bytes, filled once; each write is made unique */
	PAYLOAD_STATIC,	   /* random bytes, filled once */
	PAYLOAD_REFILLED,  /* new random bytes for each write */
	PAYLOAD_PATTERN,   /* a pattern or zeros, filled once */
};

struct payload_params {
	enum payload_kind kind;
	struct pattern pattern; /* empty for zeros */
	uint64_t seed;
};

struct io_u_params {
	unsigned count;
	uint64_t buffer_bytes;
	bool reads, writes;
	struct payload_params payload;
};

struct io_u_pool {
	struct io_u **free; /* a stack: the buffer used last is the warmest */
	unsigned free_count;
	enum payload_kind payload;
	uint64_t stamp;
	struct rng rng;
	struct io_u *all;
	void *memory;
	size_t memory_bytes;
};

/* A job that reads and writes gets two buffers for each io_u, so a read never spoils a payload. */
int io_u_pool_create(struct io_u_pool *pool, const struct io_u_params *params, struct error *err);
void io_u_pool_destroy(struct io_u_pool *pool);

static ALWAYS_INLINE struct io_u *io_u_get(struct io_u_pool *pool)
{
	return pool->free[--pool->free_count];
}

static ALWAYS_INLINE void io_u_put(struct io_u_pool *pool, struct io_u *io_u)
{
	pool->free[pool->free_count++] = io_u;
}

void io_u_scramble(char *buffer, uint64_t bytes, uint64_t offset, uint64_t stamp);

/* Gives the buffer of a write its contents. */
static ALWAYS_INLINE void io_u_fill(struct io_u_pool *pool, struct io_u *io_u)
{
	if (likely(pool->payload == PAYLOAD_SCRAMBLED))
		io_u_scramble(io_u->buf, io_u->op.bytes, io_u->op.offset,
			      pool->stamp += GOLDEN_STEP);
	else if (pool->payload == PAYLOAD_REFILLED)
		random_fill(io_u->buf, io_u->op.bytes, rng_next(&pool->rng));
}

#endif
