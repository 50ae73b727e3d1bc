/*
 * A figure's statistic is its rank sum, signed for pairs, so that a few wild runs decide nothing.
 * With few runs many figures share the highest sum, so Student's t breaks the ties. Both are sums
 * of one weight for each pair or run, which a swap only adds or subtracts.
 */
#include "stats/max_t.h"

#include <math.h>

#include "lib/random.h"

/* With more, this many are drawn at random. */
#define MOST_ARRANGEMENTS 2048
#define ROUNDING 1e-7

static size_t item_count(struct design design)
{
	return design.paired ? design.new_count : design.new_count + design.base_count;
}

double arrangement_count(struct design design)
{
	double count = 1;

	for (size_t i = 1; i <= design.new_count; i++)
		count = design.paired ? 2 * count
				      : count * (double)(design.base_count + i) / (double)i;
	return count;
}

/* A logarithm for each pair, or each run with the new ones first. The larger, the worse. */
static void take_logs(struct design design, const struct tested_figure *figure, double *logs)
{
	const size_t count = item_count(design), new = design.new_count;
	double mean = 0;

	for (size_t i = 0; i < count; i++) {
		const double value = i < new ? figure->new[i] : figure->base[i - new];

		logs[i] =
			log(value / figure->base[design.paired ? i : 0]) * (figure->rises ? 1 : -1);
		mean += logs[i] / (double)count;
	}
	for (size_t i = 0; !design.paired && i < count; i++)
		logs[i] -= mean;
}

/* From 1. Equal values share the mean of their ranks. */
static double rank_of(const double *values, size_t count, size_t index, bool by_size)
{
	const double own = by_size ? fabs(values[index]) : values[index];
	size_t halves = 1;

	for (size_t i = 0; i < count; i++) {
		const double other = by_size ? fabs(values[i]) : values[i];

		halves += (other < own) + (other <= own);
	}
	return (double)halves / 2;
}

/* The part that rises with t sums to at most 1/8, so it never outweighs half a rank. */
static void weigh(struct design design, const double *logs, double *weights)
{
	const size_t count = item_count(design);
	double squares = 0;

	for (size_t i = 0; i < count; i++)
		squares += logs[i] * logs[i];
	for (size_t i = 0; i < count; i++) {
		const double rank = rank_of(logs, count, i, design.paired);

		weights[i] = design.paired ? rank * ((logs[i] > 0) - (logs[i] < 0))
					   : rank - (double)(count + 1) / 2;
		if (squares > 0)
			weights[i] += logs[i] / (8 * sqrt(squares * (double)count));
	}
}

/* A sign is 1 for a pair as it was run or for a run on the new side, and -1 otherwise. */
static double statistic(const double *weights, const double *signs, size_t count)
{
	double sum = 0;

	for (size_t i = 0; i < count; i++)
		sum += weights[i] * signs[i];
	return sum;
}

/* From the arrangement that was run, this passes through each of the others once. */
static void next_arrangement(bool paired, double *signs, size_t count)
{
	size_t at = 0, passed = 0;

	if (paired) {
		while (at < count && (signs[at] = -signs[at]) > 0)
			at++;
		return;
	}
	for (; at + 1 < count && signs[at] <= signs[at + 1]; at++)
		passed += signs[at] > 0;
	for (size_t i = 0; at + 1 < count && i <= at + 1; i++)
		signs[i] = i < passed || i > at ? 1 : -1;
}

static void draw_arrangement(bool paired, double *signs, size_t count, struct rng *rng)
{
	for (size_t i = 0; i < count; i++) {
		const size_t other = paired ? i : rng_below(rng, i + 1);
		const double sign = paired && rng_below(rng, 2) ? -signs[i] : signs[i];

		signs[i] = signs[other];
		signs[other] = sign;
	}
}

void max_t_test(struct design design, struct tested_figure *figures, size_t count)
{
	const size_t items = item_count(design);
	const bool is_exact = arrangement_count(design) <= MOST_ARRANGEMENTS;
	const size_t trials = is_exact ? (size_t)arrangement_count(design) : MOST_ARRANGEMENTS;
	struct pool pool = { 0 };
	double *weights = pool_new(&pool, double, count *items);
	double *logs = pool_new(&pool, double, items), *signs = pool_new(&pool, double, items);
	double *observed = pool_new(&pool, double, count);
	size_t *as_bad = pool_new(&pool, size_t, count);
	struct rng rng = { 1 };

	for (size_t i = 0; i < items; i++)
		signs[i] = i < design.new_count ? 1 : -1;
	for (size_t f = 0; f < count; f++) {
		take_logs(design, &figures[f], logs);
		weigh(design, logs, weights + f * items);
		observed[f] = statistic(weights + f * items, signs, items);
	}
	for (size_t trial = 0; trial < trials; trial++) {
		double worst = -INFINITY;

		for (size_t f = 0; f < count; f++)
			worst = fmax(worst, statistic(weights + f * items, signs, items));
		for (size_t f = 0; f < count; f++)
			as_bad[f] += worst >= observed[f] - ROUNDING;
		if (is_exact)
			next_arrangement(design.paired, signs, items);
		else
			draw_arrangement(design.paired, signs, items, &rng);
	}
	for (size_t f = 0; f < count; f++)
		figures[f].p_value = (double)as_bad[f] / (double)trials;
	pool_free(&pool);
}
