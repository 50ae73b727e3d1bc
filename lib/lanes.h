/* The generator of random bytes in bulk: eight of xorshift128+, which make a cache line a step. */
#ifndef BRIO_LIB_LANES_H
#define BRIO_LIB_LANES_H

#include "lib/random.h"

#define LANES 8

struct lanes {
	uint64_t a[LANES], b[LANES];
} CACHE_ALIGNED;

static ALWAYS_INLINE void lanes_seed(struct lanes *lanes, uint64_t seed)
{
	struct rng rng = { mix64(seed) };

#pragma GCC unroll 8
	for (unsigned i = 0; i < LANES; i++) {
		lanes->a[i] = rng_next(&rng);
		lanes->b[i] = rng_next(&rng);
	}
}

/* Steps the lanes in two vectors of uint64_t, of any width, and gives their next bytes. */
#define LANES_STEP(a, b)                                                                           \
	({                                                                                         \
		const __typeof__(a) mixed = (a) ^ ((a) << 23), sum = (a) + (b);                    \
                                                                                                   \
		(a) = (b);                                                                         \
		(b) ^= mixed ^ (mixed >> 18) ^ ((b) >> 5);                                         \
		sum;                                                                               \
	})

#endif
