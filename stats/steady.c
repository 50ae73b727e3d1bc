/* Judges a rolling window of rates or latencies against a goal of steady state. */
#include "stats/steady.h"

#include <math.h>
#include <string.h>

static const struct steady_extremes no_extremes = { NEVER, 0 };

static size_t window_size(const struct steady_goal *goal)
{
	return goal->duration_ns / goal->interval_ns;
}

void steady_init(struct pool *pool, struct steady_window *window, const struct steady_goal *goal)
{
	const size_t size = window_size(goal);

	*window = (struct steady_window){
		.result.goal = *goal,
		.bytes.store = pool_new(pool, uint64_t, 2 * size),
		.ios.store = pool_new(pool, uint64_t, 2 * size),
		.clat_ns.store = pool_new(pool, uint64_t, 2 * size),
		.old = pool_new(pool, struct steady_extremes, size),
	};
	window->result.bytes.samples = window->bytes.store;
	window->result.ios.samples = window->ios.store;
	window->result.clat_ns.samples = window->clat_ns.store;
}

static void append(struct steady_series *series, struct steady_track *track, size_t size,
		   uint64_t rate)
{
	if (series->count == size) {
		track->zeros -= !*series->samples;
		track->sum -= *series->samples++;
		track->weighted_sum -= track->sum;
		series->count--;
	}
	track->zeros += !rate;
	track->sum += rate;
	track->weighted_sum += (uint128)rate * series->count;
	series->samples[series->count++] = rate;
	series->mean = (double)track->sum / (double)series->count;
	if (series->samples == track->store + size)
		series->samples = memcpy(track->store, series->samples, size * sizeof(rate));
}

static struct steady_extremes widened(struct steady_extremes extremes, uint64_t rate)
{
	return (struct steady_extremes){ min_u64(extremes.least, rate),
					 max_u64(extremes.most, rate) };
}

/* To be called for each sample that leaves the window full. */
static double largest_deviation(struct steady_window *window, const struct steady_series *series,
				const struct steady_track *track)
{
	const size_t dropped = (size_t)(series->samples - track->store);
	struct steady_extremes all = no_extremes;

	for (size_t i = series->count; !dropped && i--;)
		window->old[i] = all = widened(all, series->samples[i]);
	window->fresh =
		widened(dropped ? window->fresh : no_extremes, series->samples[series->count - 1]);
	all = widened(widened(window->old[dropped], window->fresh.least), window->fresh.most);
	return fmax((double)all.most - series->mean, series->mean - (double)all.least);
}

/* By least squares, for each interval. The difference is exact, so a level series gives 0. */
static double slope(const struct steady_series *series, const struct steady_track *track)
{
	const uint128 rise = 2 * track->weighted_sum, level = (series->count - 1) * track->sum;
	const double n = (double)series->count;

	return (rise >= level ? (double)(rise - level) : -(double)(level - rise)) /
	       (n * (n * n - 1) / 6);
}

void steady_add(struct steady_window *window, uint64_t bytes_per_sec, uint64_t ios_per_sec,
		uint64_t clat_ns)
{
	struct steady_result *steady = &window->result;
	const struct steady_goal *goal = &steady->goal;
	const bool of_bytes = goal->criterion & STEADY_BANDWIDTH;
	const struct steady_series *judged = of_bytes ? &steady->bytes : &steady->ios;
	const struct steady_track *track = of_bytes ? &window->bytes : &window->ios;

	append(&steady->bytes, &window->bytes, window_size(goal), bytes_per_sec);
	append(&steady->ios, &window->ios, window_size(goal), ios_per_sec);
	if (goal->criterion & STEADY_LATENCY) {
		judged = &steady->clat_ns;
		track = &window->clat_ns;
		append(&steady->clat_ns, &window->clat_ns, window_size(goal), clat_ns);
		steady->clat_ns.mean =
			(double)track->sum / (double)max_u64(judged->count - track->zeros, 1);
	}
	if (judged->count < window_size(goal))
		return;
	if (goal->criterion & STEADY_SLOPE)
		steady->figure = steady->slope = slope(judged, track);
	else
		steady->figure = steady->deviation = largest_deviation(window, judged, track);
	if (goal->is_percent && judged->mean > 0)
		steady->figure *= 100 / judged->mean;
	/* A stalled device is level too, but it has not settled, and has no latency to judge. */
	steady->attained = steady->bytes.mean > 0 && !window->clat_ns.zeros &&
			   fabs(steady->figure) < goal->limit;
}
