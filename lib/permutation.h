/*
 * A keyed permutation of [0, count): random order, each value once, and no map.
 *
 * It is a four-round Feistel network over a grid of rows by 2^bits columns that is only just
 * larger than count, so a value that lands outside the range and must go round again is rare.
 */
#ifndef BRIO_LIB_PERMUTATION_H
#define BRIO_LIB_PERMUTATION_H

#include "lib/random.h"

struct permutation {
	uint64_t count;
	uint64_t rows;
	uint64_t column_mask;
	uint64_t keys[4];
	unsigned column_bits;
};

static inline void permutation_init(struct permutation *p, uint64_t count, uint64_t seed)
{
	p->count = count;
	p->column_bits = (log2_floor(count | 1) + 1) / 2;
	p->column_mask = (UINT64_C(1) << p->column_bits) - 1;
	p->rows = (count + p->column_mask) >> p->column_bits;
	for (unsigned i = 0; i < ARRAY_SIZE(p->keys); i++)
		p->keys[i] = derive_seed(seed, i);
}

/* Two products: after one, consecutive inputs would step through the outputs evenly. */
static ALWAYS_INLINE uint64_t permutation_round(uint64_t half, uint64_t key)
{
	uint64_t x = (half ^ key) * GOLDEN_STEP;

	return __builtin_bswap64(x) * x;
}

static ALWAYS_INLINE uint64_t permutation_at(const struct permutation *p, uint64_t index)
{
	do {
		uint64_t row = index >> p->column_bits, column = index & p->column_mask;

#pragma GCC unroll 2
		for (unsigned i = 0; i < ARRAY_SIZE(p->keys); i += 2) {
			row += scale_below(permutation_round(column, p->keys[i]), p->rows);
			row = row >= p->rows ? row - p->rows : row;
			column ^= (permutation_round(row, p->keys[i + 1]) >> 32) & p->column_mask;
		}
		index = row << p->column_bits | column;
	} while (unlikely(index >= p->count));
	return index;
}

#define PERMUTATION_BATCH 64

/* The same for "count" indexes from "first" on. */
void permutation_batch(const struct permutation *p, uint64_t first, unsigned count,
		       uint64_t values[PERMUTATION_BATCH]);

#endif
