/* --intervals: takes each period's own figures from a job's counters. */
#include <errno.h>
#include <stdlib.h>

#include "result/fields.h"
#include "run/supervisor/series_rows.h"
#include "sys/line_stream.h"

/* The middle of the highest bucket in use. The last has no upper edge, so the job's maximum. */
static uint64_t highest_ns(const struct histogram *histogram, const struct latency *so_far)
{
	unsigned top = HISTOGRAM_BUCKETS - 1;

	while (top && !histogram->buckets[top])
		top--;
	return top == HISTOGRAM_BUCKETS - 1 ? so_far->max_ns
					    : min_u64(histogram_value_ns(top), so_far->max_ns);
}

static void take_clat(struct series *series, unsigned op, const struct latency *now,
		      const struct histogram *now_histogram, struct histogram *added,
		      struct interval_ddir *taken)
{
	taken->clat = latency_take(&series->seen[op].clat, now);
	taken->histogram = added;
	taken->ranked.count = histogram_take(&series->seen_clat[op], now_histogram, added);
	taken->ranked.inverted_min_ns = NEVER;
	taken->ranked.max_ns = highest_ns(added, now);
}

static struct interval_ddir take_ddir(const struct job *job, struct series *series, unsigned ddir,
				      struct histogram *histogram)
{
	const struct counters *all = &job->slot->counters;
	const struct ddir_counters *now = &all->ddir[ddir];
	struct ddir_counters *seen = &series->seen[ddir];
	struct interval_ddir taken = {
		.ios = count_take(&seen->ios, now->ios),
		.bytes = count_take(&seen->bytes, now->bytes),
	};

	if (job->plan->measure.lat)
		taken.lat = latency_take(&seen->lat, series_total_latency(job, ddir));
	if (job->plan->measure.clat && now->ios)
		take_clat(series, ddir, &now->clat, &all->histograms[ddir].clat, histogram, &taken);
	return taken;
}

/* A sync has one latency, which stands for both. */
static struct interval_ddir take_syncs(const struct job *job, struct series *series,
				       struct histogram *histogram)
{
	const struct counters *all = &job->slot->counters;
	struct interval_ddir taken = { .ios = count_take(&series->seen[SYNC_OPS].ios,
							 all->sync_ios) };

	if (all->sync.count)
		take_clat(series, SYNC_OPS, &all->sync, &all->sync_histogram, histogram, &taken);
	taken.lat = taken.clat;
	return taken;
}

static void put_line(const struct series *series, const struct interval *interval)
{
	char *text = NULL;
	size_t bytes = 0;
	FILE *out = open_memstream(&text, &bytes);

	if (out)
		report_interval(out, interval);
	if (!out || fclose(out))
		fatal(ENOMEM, "out of memory");
	if (series->sink->stream)
		line_stream_put(series->sink->stream, text, bytes);
	else
		log_set_put(series->log_set, INTERVALS_FILE, text, bytes);
	free(text);
}

void series_put_interval(const struct job *job, struct series *series, const struct span *span)
{
	struct histogram histograms[COUNTED_OPS];
	struct interval interval = {
		.name = job->plan->name,
		.number = job->plan->index + 1,
		.group = job->plan->group,
		.style = &job->plan->style,
		.time_ms = span->last_end_ns / NS_PER_MS,
		.epoch_ms = job->slot->start_epoch_ms + span->last_end_ns / NS_PER_MS,
		.duration_ns = span->length_ns,
		.run = series->sink->name,
	};
	const struct system_load load =
		monitor_load_since(series->sink->run->monitor, job, series->seen_load);
	struct pool pool = { 0 };
	uint64_t ios = 0;

	for (unsigned op = 0; op < COUNTED_OPS; op++) {
		interval.ops[op] = op == SYNC_OPS ? take_syncs(job, series, &histograms[op])
						  : take_ddir(job, series, op, &histograms[op]);
		ios += interval.ops[op].ios;
	}
	interval.system = load_facts(&pool, &load);
	if (ios || !span->is_sliver)
		put_line(series, &interval);
	pool_free(&pool);
}
