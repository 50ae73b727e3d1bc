/* Finds a rate that fell to a lower level and stayed there, as when a cache or a credit runs out.
 */
#include "run/findings/findings.h"
#include "stats/ranks.h"

/* Of the earlier level. The speed of a shared machine drifts by less. */
#define HIGHEST_LOW 0.6
/* Each level must last for this many windows, and the later this long and for a fifth of the run.
 */
#define LEAST_WINDOWS 3
#define LEAST_LOW_NS NS_PER_SEC
/* Of each level's windows, this share may lie on the wrong side of the middle. */
#define MOST_STRAYS 0.1

/* The rates of the job's windows, in bytes or, for whole files, in operations a second. Its
 * directions share their moments. */
struct rates {
	double *values;
	const struct timeline_point *points;
	size_t count;
};

static struct rates rates_of(struct pool *pool, const struct job_result *job)
{
	struct rates rates = { 0 };

	for_each_ddir(d) {
		const timeline *points = &job->ddir[d].timeline;
		struct timeline_point last = { 0 };

		if (!rates.count)
			rates = (struct rates){ pool_new(pool, double, points->count),
						points->items, points->count };
		for (size_t i = 0; points->count == rates.count && i < rates.count;
		     last = points->items[i++])
			rates.values[i] += per_second(job->named_file_ops
							      ? points->items[i].ios - last.ios
							      : points->items[i].bytes - last.bytes,
						      points->items[i].time_ns - last.time_ns);
	}
	/* A last flush completes no I/O. */
	while (rates.count && !rates.values[rates.count - 1])
		rates.count--;
	return rates;
}

/* The first window of the later level, by least squares. 0 if the run is too short for two. */
static size_t best_split(const struct rates *rates)
{
	const size_t count = rates->count;
	double total = 0, before = 0, most = 0;
	size_t best = 0;

	for (size_t i = 0; i < count; i++)
		total += rates->values[i];
	for (size_t split = 1; split + LEAST_WINDOWS <= count; split++) {
		const uint64_t end_ns = rates->points[count - 1].time_ns;
		double gain;

		before += rates->values[split - 1];
		gain = (before - total * (double)split / (double)count) /
		       sqrt((double)(split * (count - split)));
		if (split < LEAST_WINDOWS || gain <= most ||
		    end_ns - rates->points[split - 1].time_ns < max_u64(LEAST_LOW_NS, end_ns / 5))
			continue;
		most = gain;
		best = split;
	}
	return best;
}

static bool levels_hold(const struct rates *rates, size_t split, double middle)
{
	size_t early = 0, late = 0;

	for (size_t i = 0; i < rates->count; i++) {
		early += i < split && rates->values[i] < middle;
		late += i >= split && rates->values[i] > middle;
	}
	return (double)early <= MOST_STRAYS * (double)split &&
	       (double)late <= MOST_STRAYS * (double)(rates->count - split) &&
	       median_of(rates->values + rates->count - LEAST_WINDOWS, LEAST_WINDOWS) < middle;
}

static const char *rate_words(struct pool *pool, const struct plan *plan, double rate)
{
	return plan->workload.tree ? pool_printf(pool, "%.0f files", rate)
				   : size_in_words(pool, (uint64_t)rate);
}

/* A trace, a search for a depth, a new layout and verify's reading change the rate by design. */
void find_rate_drop(struct finder *f, const struct job_evidence *e)
{
	const struct plan *plan = e->plan;
	const struct rates rates = rates_of(f->pool, e->result);
	const size_t split = best_split(&rates);
	double high, low;
	uint64_t at_ns;

	if (!split || plan->workload.trace || plan->latency.target_ns || plan->verify.reads_back ||
	    e->unmeasured_ns)
		return;
	high = median_of(rates.values, split);
	low = median_of(rates.values + split, rates.count - split);
	at_ns = rates.points[split - 1].time_ns;
	if (!low || low > HIGHEST_LOW * high || !levels_hold(&rates, split, sqrt(high * low)))
		return;
	finding_add(
		f,
		"The rate fell from %s/s to %s/s after %.1f s, and stayed there, so the result mixes two levels. That happens when a cache fills or a burst credit runs out, or when other work begins. To measure the lower level alone, use a longer ramp_time.",
		rate_words(f->pool, plan, high), rate_words(f->pool, plan, low),
		(double)at_ns / NS_PER_SEC);
	finding_count(f, "time_ms", at_ns / NS_PER_MS);
	finding_count(f, "timestamp_ms", e->start_epoch_ms + at_ns / NS_PER_MS);
	finding_count(f, plan->workload.tree ? "ops_per_sec_before" : "bytes_per_sec_before",
		      (uint64_t)high);
	finding_count(f, plan->workload.tree ? "ops_per_sec_after" : "bytes_per_sec_after",
		      (uint64_t)low);
}
