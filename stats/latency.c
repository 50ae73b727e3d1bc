/* What reports derive from latency sums and histograms. */
#include "stats/latency.h"

#include <math.h>

uint64_t latency_min_ns(const struct latency *latency)
{
	return latency->count ? ~latency->inverted_min_ns : 0;
}

double latency_mean_ns(const struct latency *latency)
{
	return latency->count ? (double)latency_total_ns(latency) / (double)latency->count : 0;
}

double latency_stddev_ns(const struct latency *latency)
{
	double spread =
		latency->sum_squares - latency_mean_ns(latency) * (double)latency_total_ns(latency);

	return latency->count > 1 && spread > 0 ? sqrt(spread / (double)(latency->count - 1)) : 0;
}

void latency_merge(struct latency *into, const struct latency *from)
{
	into->count = add_saturating(into->count, from->count);
	latency_set_total(into, latency_total_ns(into) + latency_total_ns(from));
	into->sum_squares += from->sum_squares;
	into->max_ns = max_u64(into->max_ns, from->max_ns);
	into->inverted_min_ns = max_u64(into->inverted_min_ns, from->inverted_min_ns);
}

uint64_t histogram_floor_ns(unsigned index)
{
	return index < 128 ? index : (uint64_t)(64 + index % 64) << (index / 64 - 1);
}

uint64_t histogram_value_ns(unsigned index)
{
	return (histogram_floor_ns(index) + histogram_floor_ns(index + 1)) / 2;
}

void histogram_merge(struct histogram *into, const struct histogram *from)
{
	for (unsigned i = 0; i < HISTOGRAM_BUCKETS; i++)
		into->buckets[i] += from->buckets[i];
}

double histogram_count_below(const struct histogram *histogram, uint64_t limit_ns)
{
	unsigned cut = histogram_index(limit_ns);
	uint64_t floor_ns = histogram_floor_ns(cut);
	double share =
		(double)(limit_ns - floor_ns) / (double)(histogram_floor_ns(cut + 1) - floor_ns);
	uint64_t below = 0;

	for (unsigned i = 0; i < cut; i++)
		below += histogram->buckets[i];
	return (double)below + fmin(share, 1) * (double)histogram->buckets[cut];
}

uint64_t latency_percentile_ns(const struct latency *latency, const struct histogram *histogram,
			       double percent)
{
	/* The margin keeps 99.9% of 1000 at rank 999, whichever way the product rounds. */
	double rank = fmax(1, percent / 100 * (double)latency->count * (1 - 1e-14));
	uint64_t seen = 0;

	if (percent >= 100)
		return latency->max_ns;
	/* The last bucket has no upper edge, so only the maximum can speak for it. */
	for (unsigned i = 0; i < HISTOGRAM_BUCKETS - 1; i++) {
		seen += histogram->buckets[i];
		if ((double)seen >= rank)
			return min_u64(max_u64(histogram_value_ns(i), latency_min_ns(latency)),
				       latency->max_ns);
	}
	return latency->max_ns;
}
