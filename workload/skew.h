/*
 * Non-uniform choices among many places. Every distribution is laid out as a few thousand spans,
 * each uniform within itself, under an alias table: set-up does not grow with the number of
 * places, and a draw is two random numbers and no arithmetic function.
 */
#ifndef BRIO_WORKLOAD_SKEW_H
#define BRIO_WORKLOAD_SKEW_H

#include "lib/pool.h"
#include "lib/random.h"
#include "workload/workload.h"

struct span {
	uint64_t first, count;
	uint32_t keep; /* the chance, out of 2^32, that a draw does not go to the alias */
	uint32_t alias;
};

struct skew {
	const struct span *spans;
	uint64_t span_count;
	uint64_t places;
};

/* A place stands for place_bytes of a file, which matters only to zoned_abs. */
void skew_init(struct skew *skew, const struct distribution *distribution, uint64_t places,
	       uint64_t place_bytes, struct pool *pool);

/* For zipf and pareto this is a rank: 0 is the likeliest. */
static inline uint64_t skew_draw(const struct skew *skew, struct rng *rng)
{
	const uint64_t draw = rng_next(rng), drawn = scale_below(draw, skew->span_count);
	const struct span *span = &skew->spans[drawn];
	/* Chosen by a mask: a branch on a random number is mostly mispredicted. */
	const uint64_t moves = -(uint64_t)((uint32_t)draw >= span->keep);

	span = &skew->spans[drawn ^ ((drawn ^ span->alias) & moves)];
	return span->first + rng_below(rng, span->count);
}

#endif
