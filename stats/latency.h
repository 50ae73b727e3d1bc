/*
 * Latency statistics: exact sums, and a histogram for percentiles.
 *
 * The buckets are fio's, because they are part of its JSON+ and log formats. A value below
 * 128 ns has a bucket of its own; above that each power of two is cut into 64, so a bucket's
 * middle is within 0.8% of every value in it. The last bucket holds all from about 17 s up.
 */
#ifndef BRIO_STATS_LATENCY_H
#define BRIO_STATS_LATENCY_H

#include "lib/base.h"

#define HISTOGRAM_BUCKETS 1856

struct histogram {
	uint64_t buckets[HISTOGRAM_BUCKETS];
};

/* A zeroed struct is empty. */
struct latency {
	uint64_t count;
	uint64_t sum_ns;
	uint64_t max_ns;
	uint64_t inverted_min_ns; /* ~min, so that zero is the neutral value */
	double sum_squares;
	/* The upper word of the sum, which merges fill. A worker leaves it 0, and so adds no carry.
	 */
	uint64_t sum_high;
};

static inline uint128 latency_total_ns(const struct latency *latency)
{
	return (uint128)latency->sum_high << 64 | latency->sum_ns;
}

static inline void latency_set_total(struct latency *latency, uint128 ns)
{
	latency->sum_ns = (uint64_t)ns;
	latency->sum_high = (uint64_t)(ns >> 64);
}

static ALWAYS_INLINE size_t histogram_index(uint64_t ns)
{
	const size_t shift = log2_floor(ns | 64) - 6;

	return min_u64(shift * 64 + (ns >> shift), HISTOGRAM_BUCKETS - 1);
}

static ALWAYS_INLINE void histogram_add(struct histogram *histogram, uint64_t ns)
{
	histogram->buckets[histogram_index(ns)]++;
}

/* For a caller that has dealt with max_ns. */
static ALWAYS_INLINE void latency_add_within_max(struct latency *latency, uint64_t ns)
{
	double value = (double)(int64_t)ns;

	latency->count++;
	latency->sum_ns += ns;
	latency->sum_squares += value * value;
	if (unlikely(~ns > latency->inverted_min_ns))
		latency->inverted_min_ns = ~ns;
}

/* Several equal values in one step. */
static ALWAYS_INLINE void latency_add_equal(struct latency *latency, uint64_t ns, unsigned count)
{
	double value = (double)(int64_t)ns;

	latency->count += count;
	latency->sum_ns += ns * count;
	latency->sum_squares += value * value * count;
	latency->max_ns = max_u64(latency->max_ns, ns);
	latency->inverted_min_ns = max_u64(latency->inverted_min_ns, ~ns);
}

static ALWAYS_INLINE void latency_add(struct latency *latency, uint64_t ns)
{
	if (unlikely(ns > latency->max_ns))
		latency->max_ns = ns;
	latency_add_within_max(latency, ns);
}

/* These three are 0 when nothing was measured. */
uint64_t latency_min_ns(const struct latency *latency);
double latency_mean_ns(const struct latency *latency);
double latency_stddev_ns(const struct latency *latency);

void latency_merge(struct latency *into, const struct latency *from);

/* A bucket holds the values from its floor up to the next bucket's floor. */
uint64_t histogram_floor_ns(unsigned index);
/* The value that stands for a bucket in reports: its middle. */
uint64_t histogram_value_ns(unsigned index);

void histogram_merge(struct histogram *into, const struct histogram *from);

/* How many values are below the limit; the bucket that it cuts is shared out evenly. */
double histogram_count_below(const struct histogram *histogram, uint64_t limit_ns);

/* The value at or below which this percentage of the samples lie. Never outside [min, max]. */
uint64_t latency_percentile_ns(const struct latency *latency, const struct histogram *histogram,
			       double percent);

#endif
