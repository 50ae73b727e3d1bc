/*
 * A rank test rejects a shift when few of the Walsh averages, or of the differences, lie on one
 * side of it. So the bounds are order statistics of those, at the test's critical value.
 */
#include "stats/ranks.h"

#include <math.h>
#include <stdlib.h>

/* A bound is wrong once in this many times. */
#define ODDS 20
#define Z_95 1.645
#define Z_90 1.282
/* Outcomes are counted exactly up to 2^this: 120 pairs, 61 runs against 61, or 16 against 1000. */
#define MOST_EXACT_BITS 120

static int by_value(const void *a, const void *b)
{
	const double x = *(const double *)a, y = *(const double *)b;

	return (x > y) - (x < y);
}

static double median_of_sorted(const double *sorted, size_t count)
{
	return (sorted[(count - 1) / 2] + sorted[count / 2]) / 2;
}

double median_of(const double *values, size_t count)
{
	struct pool pool = { 0 };
	double *copy = pool_copy(&pool, values, count * sizeof(*values)), median;

	qsort(copy, count, sizeof(*copy), by_value);
	median = median_of_sorted(copy, count);
	pool_free(&pool);
	return median;
}

/* ways[s] is the number of outcomes whose statistic is s, from 0 to most. */
static long exact_critical(const uint128 *ways, size_t most)
{
	uint128 total = 0, tail = 0;
	long critical = -1;

	for (size_t s = 0; s <= most; s++)
		total += ways[s];
	for (size_t s = 0; s <= most && (tail += ways[s]) * ODDS <= total; s++)
		critical++;
	return critical;
}

/* With the correction for continuity. */
static long normal_critical(size_t most, double variance)
{
	return (long)floor((double)most / 2 - 0.5 - Z_95 * sqrt(variance));
}

long signed_rank_critical(size_t count)
{
	const size_t most = count * (count + 1) / 2;
	struct pool pool = { 0 };
	uint128 *ways;
	long critical;

	if (count > MOST_EXACT_BITS)
		return normal_critical(most, (double)most * (double)(2 * count + 1) / 12);
	ways = pool_new(&pool, uint128, most + 1);
	ways[0] = 1;
	for (size_t rank = 1; rank <= count; rank++)
		for (size_t s = rank * (rank + 1) / 2; s >= rank; s--)
			ways[s] += ways[s - rank];
	critical = exact_critical(ways, most);
	pool_free(&pool);
	return critical;
}

long rank_sum_critical(size_t one_count, size_t other_count)
{
	const size_t few = min_u64(one_count, other_count), many = max_u64(one_count, other_count);
	const size_t most = few * many;
	struct pool pool = { 0 };
	double bits = 0;
	uint128 *ways;
	long critical;

	for (size_t i = 1; i <= few; i++)
		bits += log2((double)(many + i) / (double)i);
	if (bits > MOST_EXACT_BITS)
		return normal_critical(most, (double)most * (double)(few + many + 1) / 12);

	/*
	 * The ways are the coefficients of the product of (1 - q^(many + i)) / (1 - q^i). A term
	 * may wrap below zero after the multiplication; the division brings it back.
	 */
	ways = pool_new(&pool, uint128, most + 1);
	ways[0] = 1;
	for (size_t i = 1; i <= few; i++) {
		for (size_t s = most; s >= many + i; s--)
			ways[s] -= ways[s - many - i];
		for (size_t s = i; s <= most; s++)
			ways[s] += ways[s - i];
	}
	critical = exact_critical(ways, most);
	pool_free(&pool);
	return critical;
}

/* From the logarithms of the Walsh averages or of the differences, which it sorts. */
static struct shift shift_of_logs(double *logs, size_t count, long critical)
{
	struct shift shift = { .ratio = 1 };
	double low, high;

	qsort(logs, count, sizeof(*logs), by_value);
	if (count)
		shift.ratio = exp(median_of_sorted(logs, count));
	if (critical < 0)
		return shift;
	low = logs[critical];
	high = logs[count - 1 - (size_t)critical];
	shift.bounded = true;
	shift.low = exp(low);
	shift.high = exp(high);
	shift.detectable = exp((high - low) / 2 * (Z_95 + Z_90) / Z_95);
	return shift;
}

struct shift shift_of_pairs(const double *base, const double *new, size_t count)
{
	struct pool pool = { 0 };
	double *averages = pool_new(&pool, double, (count + 1) * count / 2);
	size_t made = 0;
	struct shift shift;

	for (size_t i = 0; i < count; i++)
		for (size_t j = 0; j <= i; j++)
			averages[made++] = (log(new[i] / base[i]) + log(new[j] / base[j])) / 2;
	shift = shift_of_logs(averages, made, signed_rank_critical(count));
	pool_free(&pool);
	return shift;
}

struct shift shift_of_samples(const double *base, size_t base_count, const double *new,
			      size_t new_count)
{
	const bool shows_noise = base_count > 1 && new_count > 1;
	const size_t count = base_count * new_count;
	struct pool pool = { 0 };
	double *differences = pool_new(&pool, double, count);
	struct shift shift;

	for (size_t i = 0; i < count; i++)
		differences[i] = log(new[i / base_count] / base[i % base_count]);
	shift = shift_of_logs(differences, count,
			      shows_noise ? rank_sum_critical(base_count, new_count) : -1);
	pool_free(&pool);
	return shift;
}

enum gate shift_judge(const struct shift *shift, double threshold)
{
	const double margin = 1 + 1.5 * (threshold - 1);

	if (!shift->bounded)
		return GATE_INCONCLUSIVE;
	if (threshold > 1) {
		if (shift->low > 1 && shift->ratio > threshold)
			return GATE_REGRESSION;
		return shift->high < margin ? GATE_PASS : GATE_INCONCLUSIVE;
	}
	if (shift->high < 1 && shift->ratio < threshold)
		return GATE_REGRESSION;
	return shift->low > fmax(margin, threshold / 2) ? GATE_PASS : GATE_INCONCLUSIVE;
}
