/* Judges a rolling window of rates against a goal of steady state. */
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
	};
}

static void append(struct steady_series *series, size_t size, uint64_t rate)
{
	double sum = 0;

	if (series->count == size)
		memmove(series->samples, series->samples + 1, --series->count * sizeof(rate));
	series->samples[series->count++] = rate;
	for (size_t i = 0; i < series->count; i++)
		sum += (double)series->samples[i];
	series->mean = sum / (double)series->count;
}

static double largest_deviation(const struct steady_series *series)
{
	double largest = 0;

	for (size_t i = 0; i < series->count; i++)
		largest = fmax(largest, fabs((double)series->samples[i] - series->mean));
	return largest;
}

/* By least squares, for each interval. */
static double slope(const struct steady_series *series)
{
	double products = 0, squares = 0;

	for (size_t i = 0; i < series->count; i++) {
		double x = (double)i - (double)(series->count - 1) / 2;

		products += x * ((double)series->samples[i] - series->mean);
		squares += x * x;
	}
	return products / squares;
}

void steady_add(struct steady_result *steady, uint64_t bytes_per_sec, uint64_t ios_per_sec)
{
	const struct steady_goal *goal = &steady->goal;
	const struct steady_series *judged =
		goal->criterion & STEADY_BANDWIDTH ? &steady->bytes : &steady->ios;

	append(&steady->bytes, window_size(goal), bytes_per_sec);
	append(&steady->ios, window_size(goal), ios_per_sec);
	if (judged->count < window_size(goal))
		return;
	if (goal->criterion & STEADY_SLOPE)
		steady->figure = steady->slope = slope(judged);
	else
		steady->figure = steady->deviation = largest_deviation(judged);
	if (goal->is_percent && judged->mean > 0)
		steady->figure *= 100 / judged->mean;
	/* A stalled device is level too, but it has not settled. */
	steady->attained = steady->bytes.mean > 0 && fabs(steady->figure) < goal->limit;
}
