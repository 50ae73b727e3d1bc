/* Reads only the buckets between a job's least and greatest latency, since jobs may be many. */
#include "run/supervisor/job_progress.h"

#include "stats/windows.h"

struct op_counters {
	uint64_t ios, bytes;
	const struct latency *latency;
	const struct histogram *histogram;
};

static struct op_counters counters_of(const struct job *job, unsigned op)
{
	const struct counters *all = &job->slot->counters;

	if (op == SYNC_OPS)
		return (struct op_counters){ all->sync_ios, 0, &all->sync, &all->sync_histogram };
	return (struct op_counters){ all->ddir[op].ios, all->ddir[op].bytes, &all->ddir[op].clat,
				     &all->histograms[op].clat };
}

static uint64_t longest_ns(const struct job *job, unsigned op, const struct op_counters *now)
{
	/* A queued engine may wait in the submit call, which completion latency leaves out. */
	return max_u64(now->latency->max_ns,
		       op == SYNC_OPS ? 0 : job->slot->counters.ddir[op].lat.max_ns);
}

static bool is_timed(const struct job *job, unsigned op, const struct op_counters *now)
{
	return now->latency->count && (op == SYNC_OPS || job->plan->measure.clat);
}

/* "bands" may be NULL. */
static void add_buckets(const struct op_counters *now, struct histogram *sum, uint64_t *bands)
{
	const unsigned last = histogram_index(now->latency->max_ns);
	uint64_t bound_ns = metric_band_bound_ns(0);
	unsigned band = 0;

	for (unsigned i = histogram_index(latency_min_ns(now->latency)); i <= last; i++) {
		const uint64_t count = now->histogram->buckets[i];

		sum->buckets[i] += count;
		if (!bands || !count)
			continue;
		while (histogram_value_ns(i) > bound_ns)
			bound_ns = metric_band_bound_ns(++band);
		bands[band] += count;
	}
}

void job_add_latencies(const struct job *job, struct histogram *sum)
{
	for_each_ddir(d) {
		const struct op_counters now = counters_of(job, d);

		if (is_timed(job, d, &now))
			add_buckets(&now, sum, NULL);
	}
}

/* Turns the histogram of everything so far into that of the time since "seen". */
static void keep_recent(struct pool *pool, struct histogram **seen, struct histogram *histogram)
{
	if (!*seen)
		*seen = pool_new(pool, struct histogram, 1);
	histogram_take(*seen, histogram, histogram);
}

void job_take_progress(struct pool *pool, const struct job *job, struct job_seen *seen,
		       uint64_t span_ns, struct histogram *sum, struct job_progress *progress)
{
	const struct slot *slot = job->slot;
	const bool is_measured = slot->state >= JOB_RUNNING;
	struct histogram clat = { 0 }, sync = { 0 };

	progress->name = job->plan->name;
	progress->errors = slot->total_errors + slot->failed;
	for_each_ddir(d)
		progress->ops[d].is_used = workload_has(&job->plan->workload, d);
	for (unsigned op = 0; is_measured && op < COUNTED_OPS; op++) {
		const struct op_counters now = counters_of(job, op);
		struct op_progress *own = &progress->ops[op];

		own->is_used |= now.ios != 0;
		own->ios = now.ios;
		own->bytes = now.bytes;
		own->ios_per_sec = per_second(count_take(&seen->ios[op], now.ios), span_ns);
		own->bytes_per_sec = per_second(count_take(&seen->bytes[op], now.bytes), span_ns);
		if (!is_timed(job, op, &now))
			continue;
		own->sum_ns = now.latency->sum_ns;
		own->max_ns = longest_ns(job, op, &now);
		add_buckets(&now, op == SYNC_OPS ? &sync : &clat, own->bands);
		if (op != SYNC_OPS)
			progress->max_ns = max_u64(progress->max_ns, own->max_ns);
	}
	if (progress->max_ns) {
		histogram_merge(sum, &clat);
		keep_recent(pool, &seen->clat, &clat);
		progress->p50_ns = min_u64(progress_percentile_ns(&clat, 50), progress->max_ns);
		progress->p99_ns = min_u64(progress_percentile_ns(&clat, 99), progress->max_ns);
	}
	if (progress->ops[SYNC_OPS].max_ns) {
		keep_recent(pool, &seen->sync, &sync);
		progress->sync_p99_ns = progress_percentile_ns(&sync, 99);
	}
}
