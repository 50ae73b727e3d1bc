/* A saved latency: its sums, and its histogram or else the percentiles that it states. */
#include <math.h>
#include <stdlib.h>

#include "result/figures.h"
#include "result/import/import.h"

/* Early releases of fio 3 give no "N". */
static struct latency read_sums(struct reader *r, const struct node *node, uint64_t ios)
{
	const uint64_t min_ns = get_count(r, node, "min"), max_ns = get_count(r, node, "max");
	const uint64_t count = member(node, "N") ? get_count(r, node, "N") : max_ns ? ios : 0;
	const double mean = get_figure(r, node, "mean"), stddev = get_figure(r, node, "stddev");
	struct latency sums = { .count = count,
				.max_ns = max_ns,
				.inverted_min_ns = ~min_u64(min_ns, max_ns) };

	if (!count)
		return (struct latency){ 0 };
	latency_set_total(&sums, whole_sum(mean * (double)count));
	sums.sum_squares = stddev * stddev * (double)(count - 1) +
			   latency_mean_ns(&sums) * (double)latency_total_ns(&sums);
	return sums;
}

static double key_as_figure(struct reader *r, const struct node *item, double most)
{
	char *end;
	double figure = strtod(item->key, &end);

	if (end != item->key && !*end && figure >= 0 && figure <= most)
		return figure;
	reject(r, "\"%s\" stands where a number from 0 to %g should", item->key, most);
	return 0;
}

/*
 * NULL unless it holds as many samples as the sums. A report that was made during a run reads the
 * two at different moments.
 */
static const struct histogram *read_histogram(struct reader *r, const struct node *pairs,
					      const struct node *bins, uint64_t samples)
{
	struct histogram histogram;
	uint64_t total = 0;

	if (!samples || (!pairs && !bins))
		return NULL;
	histogram = (struct histogram){ 0 };
	if (pairs && pairs->count % 2)
		reject(r, "\"%s\" has a latency with no count", pairs->key);
	for (size_t i = 0; i < (pairs ? pairs->count / 2 : bins->count); i++) {
		uint64_t ns = pairs ? as_count(r, &pairs->items[2 * i])
				    : whole_figure(key_as_figure(r, &bins->items[i], 0x1p64));
		uint64_t count = as_count(r, pairs ? &pairs->items[2 * i + 1] : &bins->items[i]);

		histogram.buckets[histogram_index(ns)] += count;
		if (__builtin_add_overflow(total, count, &total))
			return NULL;
	}
	return total == samples || (total && r->is_from_a_host)
		       ? pool_copy(r->pool, &histogram, sizeof(histogram))
		       : NULL;
}

static int by_percent(const void *a, const void *b)
{
	const struct percentile *x = a, *y = b;

	return (x->percent > y->percent) - (x->percent < y->percent);
}

/* Keys come in any order from a tool that sorts them. A value below the one before is no figure. */
static void read_stated(struct reader *r, const struct node *object, struct latency_result *latency)
{
	struct percentile all[MAX_PERCENTILES];
	struct percentile last = { 0 };
	size_t count = 0;

	if (count_of(object) > MAX_PERCENTILES) {
		reject(r, "\"percentile\" has more than %d members", MAX_PERCENTILES);
		return;
	}
	for_each_node(item, object)
		all[count++] =
			(struct percentile){ key_as_figure(r, item, 100), as_count(r, item) };
	qsort(all, count, sizeof(*all), by_percent);
	for (size_t i = 0; i < count; i++)
		if (all[i].percent > last.percent + 1e-12 && all[i].ns >= last.ns)
			*vec_push(r->pool, &latency->stated) = last = all[i];
}

struct latency_result read_latency(struct reader *r, const struct node *node,
				   const struct node *histogram, uint64_t ios,
				   struct report_style *style)
{
	const struct node *percentiles = get_object(r, node, "percentile");
	struct latency_result latency = { .sums = read_sums(r, node, ios),
					  .show_percentiles = percentiles };

	if (!latency.sums.count)
		return latency;
	read_stated(r, percentiles, &latency);
	if (!style->percentile_count)
		vec_for_each(stated, &latency.stated)
			style->percentiles[style->percentile_count++] = stated->percent;
	latency.histogram = read_histogram(r, as_kind(r, histogram, NODE_ARRAY),
					   get_object(r, node, "bins"), latency.sums.count);
	if (latency.histogram)
		latency.stated.count = 0;
	return latency;
}
