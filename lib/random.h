/*
 * Seeded random numbers. The sequences decide which I/O a job issues, and verify replays them,
 * so they are part of the write generator's version and must not change in silence.
 */
#ifndef BRIO_LIB_RANDOM_H
#define BRIO_LIB_RANDOM_H

#include "lib/base.h"

#define GOLDEN_STEP UINT64_C(0x9e3779b97f4a7c15)

struct rng {
	uint64_t state;
};

/* Both halves of the product, so that every input bit reaches every output bit. */
static ALWAYS_INLINE uint64_t multiply_fold(uint64_t a, uint64_t b)
{
	uint128 product = (uint128)a * b;

	return (uint64_t)product ^ (uint64_t)(product >> 64);
}

/* A bijection that makes neighbouring inputs unrelated (the SplitMix64 finaliser). */
static inline uint64_t mix64(uint64_t x)
{
	x = (x ^ (x >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
	x = (x ^ (x >> 27)) * UINT64_C(0x94d049bb133111eb);
	return x ^ (x >> 31);
}

/* An independent seed for each value of "which". */
static inline uint64_t derive_seed(uint64_t seed, uint64_t which)
{
	return mix64(mix64(seed) + (which + 1) * GOLDEN_STEP);
}

static ALWAYS_INLINE uint64_t rng_next(struct rng *rng)
{
	rng->state += GOLDEN_STEP;
	return multiply_fold(rng->state, rng->state ^ UINT64_C(0xd1342543de82ef95));
}

/* Maps a uniform 64-bit value onto [0, limit) with no division. */
static ALWAYS_INLINE uint64_t scale_below(uint64_t value, uint64_t limit)
{
	return (uint64_t)(((uint128)value * limit) >> 64);
}

static ALWAYS_INLINE uint64_t rng_below(struct rng *rng, uint64_t limit)
{
	return scale_below(rng_next(rng), limit);
}

static ALWAYS_INLINE bool rng_percent(struct rng *rng, unsigned percent)
{
	return rng_below(rng, 100) < percent;
}

/* Uniform in (0, 1). */
static inline double rng_unit(struct rng *rng)
{
	return ((double)(rng_next(rng) >> 12) + 0.5) * 0x1p-52;
}

/* A value that differs from call to call and from run to run. */
uint64_t fresh_seed(void);

/* Incompressible bytes; the same for a seed on every machine of one byte order. */
void random_fill(void *buffer, size_t bytes, uint64_t seed);

/*
 * The same bytes, but with zeros after the first random_bytes of each chunk. The buffer is whole
 * chunks, and a chunk is whole cache lines and longer than random_bytes.
 */
void random_fill_chunks(void *buffer, size_t bytes, uint64_t seed, size_t chunk_bytes,
			size_t random_bytes);

/*
 * Whether one or more whole sectors hold what random_fill() gives, apart from the head of the first
 * and the tail of each. A tail lies within the sector's last cache line, and the head before that.
 */
bool random_matches(const void *data, size_t bytes, uint64_t seed, size_t head_bytes,
		    size_t tail_bytes);

/* For tests: vectors of 16, 32 or 64 bytes, in place of the widest. False if this CPU lacks them.
 */
bool random_use_vectors(unsigned vector_bytes);

#endif
