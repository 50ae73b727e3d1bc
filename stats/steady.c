/* Judges a rolling window of rates or latencies against a goal of steady state. */
#include "stats/steady.h"

#include <math.h>
#include <string.h>

static size_t window_size(const struct steady_goal *goal)
{
	return goal->duration_ns / goal->interval_ns;
}

void steady_init(struct pool *pool, struct steady_result *steady, const struct steady_goal *goal)
{
	*steady = (struct steady_result){
		.goal = *goal,
		.bytes.samples = pool_new(pool, uint64_t, window_size(goal)),
		.ios.samples = pool_new(pool, uint64_t, window_size(goal)),
		.clat_ns.samples = pool_new(pool, uint64_t, window_size(goal)),
	};
}

/* Returns how many of the samples the mean is of. */
static size_t append(struct steady_series *series, size_t size, uint64_t sample, bool skips_zeros)
{
	uint128 sum = 0;
	size_t counted = 0;

	if (series->count == size)
		memmove(series->samples, series->samples + 1, --series->count * sizeof(sample));
	series->samples[series->count++] = sample;
	for (size_t i = 0; i < series->count; i++) {
		sum += series->samples[i];
		counted += series->samples[i] || !skips_zeros;
	}
	series->mean = (double)sum / (double)max_u64(counted, 1);
	return counted;
}

static double largest_deviation(const struct steady_series *series)
{
	uint64_t least = NEVER, most = 0;

	for (size_t i = 0; i < series->count; i++) {
		least = min_u64(least, series->samples[i]);
		most = max_u64(most, series->samples[i]);
	}
	return fmax((double)most - series->mean, series->mean - (double)least);
}

/* By least squares, for each interval. The sum is exact, so a level series gives 0. */
static double slope(const struct steady_series *series)
{
	const double n = (double)series->count;
	__int128 sum = 0;

	for (size_t i = 0; i < series->count; i++)
		sum += (__int128)series->samples[i] * (int64_t)(2 * i + 1 - series->count);
	return (double)sum / (n * (n * n - 1) / 6);
}

void steady_add(struct steady_result *steady, uint64_t bytes_per_sec, uint64_t ios_per_sec,
		uint64_t clat_ns)
{
	const struct steady_goal *goal = &steady->goal;
	const struct steady_series *judged =
		goal->criterion & STEADY_BANDWIDTH ? &steady->bytes : &steady->ios;
	const size_t size = window_size(goal);
	bool has_stalled = false;

	append(&steady->bytes, size, bytes_per_sec, false);
	append(&steady->ios, size, ios_per_sec, false);
	if (goal->criterion & STEADY_LATENCY) {
		judged = &steady->clat_ns;
		has_stalled = append(&steady->clat_ns, size, clat_ns, true) < size;
	}
	if (judged->count < size)
		return;
	if (goal->criterion & STEADY_SLOPE)
		steady->figure = steady->slope = slope(judged);
	else
		steady->figure = steady->deviation = largest_deviation(judged);
	if (goal->is_percent && judged->mean > 0)
		steady->figure *= 100 / judged->mean;
	/* A stalled device is level too, but it has not settled, and has no latency to judge. */
	steady->attained =
		steady->bytes.mean > 0 && !has_stalled && fabs(steady->figure) < goal->limit;
}
