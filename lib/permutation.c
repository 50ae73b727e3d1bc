/* Many values of a permutation at once. Its products keep one port of a CPU busy; vectors have
 * more. */
#include "lib/permutation.h"

#ifdef __x86_64__
#include <immintrin.h>

#define LANES 4
#define AVX2 __attribute__((target("avx2")))

typedef uint64_t lanes __attribute__((vector_size(8 * LANES), aligned(8)));

static ALWAYS_INLINE AVX2 lanes round_of(lanes half, uint64_t key)
{
	const __m256i reverse = _mm256_set_epi64x(0x08090a0b0c0d0e0f, 0x0001020304050607,
						  0x08090a0b0c0d0e0f, 0x0001020304050607);
	const lanes x = (half ^ key) * GOLDEN_STEP;

	return (lanes)_mm256_shuffle_epi8((__m256i)x, reverse) * x;
}

static ALWAYS_INLINE AVX2 lanes low_product(lanes a, lanes b)
{
	return (lanes)_mm256_mul_epu32((__m256i)a, (__m256i)b);
}

/* scale_below() is done in two halves, which is exact while there are fewer than 2^32 rows. */
static ALWAYS_INLINE AVX2 lanes next_row(const struct permutation *p, lanes row, lanes column,
					 unsigned round)
{
	const lanes rows = (lanes){ 0 } + p->rows, x = round_of(column, p->keys[round]);

	row += (low_product(x >> 32, rows) + (low_product(x, rows) >> 32)) >> 32;
	return row - (rows & ~(lanes)_mm256_cmpgt_epi64((__m256i)rows, (__m256i)row));
}

static ALWAYS_INLINE AVX2 lanes next_column(const struct permutation *p, lanes row, lanes column,
					    unsigned round)
{
	return column ^ ((round_of(row, p->keys[round]) >> 32) & p->column_mask);
}

/* One trip through the network. Each round waits for the last, so all values take one before any
 * takes the next. Returns whether any has landed outside the range. */
static ALWAYS_INLINE AVX2 bool trip(const struct permutation *restrict p, uint64_t first,
				    unsigned vectors, lanes *restrict values)
{
	lanes columns[PERMUTATION_BATCH / LANES], *rows = values,
						  index = (lanes){ 0, 1, 2, 3 } + first;
	lanes room = { 0 }; /* a sign bit is set by a value that is too large */

	for (unsigned i = 0; i < vectors; i++, index += LANES) {
		columns[i] = index & p->column_mask;
		rows[i] = next_row(p, index >> p->column_bits, columns[i], 0);
	}
	for (unsigned i = 0; i < vectors; i++)
		columns[i] = next_column(p, rows[i], columns[i], 1);
	for (unsigned i = 0; i < vectors; i++)
		rows[i] = next_row(p, rows[i], columns[i], 2);
	for (unsigned i = 0; i < vectors; i++) {
		values[i] = rows[i] << p->column_bits | next_column(p, rows[i], columns[i], 3);
		room |= p->count - 1 - values[i];
	}
	return _mm256_movemask_pd((__m256d)room);
}

static AVX2 bool trip_by_avx2(const struct permutation *p, uint64_t first, unsigned vectors,
			      lanes *values)
{
	return trip(p, first, vectors, values);
}

/* The vectors are no wider, but a product is one instruction and not seven. */
static __attribute__((target("avx512dq,avx512vl"))) bool
trip_by_avx512(const struct permutation *p, uint64_t first, unsigned vectors, lanes *values)
{
	return trip(p, first, vectors, values);
}
#endif

void permutation_batch(const struct permutation *p, uint64_t first, unsigned count,
		       uint64_t values[PERMUTATION_BATCH])
{
	unsigned done = 0;

#ifdef __x86_64__
	if (count >= LANES && p->rows <= UINT32_MAX && __builtin_cpu_supports("avx2")) {
		const bool any_outside =
			(__builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl")
				 ? trip_by_avx512
				 : trip_by_avx2)(p, first, count / LANES, (lanes *)values);

		done = (unsigned)round_down(count, LANES);
		for (unsigned i = 0; any_outside && i < done; i++)
			if (unlikely(values[i] >= p->count))
				values[i] = permutation_at(p, values[i]);
	}
#endif
	for (; done < count; done++)
		values[done] = permutation_at(p, first + done);
}
