/* --intervals: takes each second's own figures from a job's counters. */
#include <errno.h>
#include <stdlib.h>

#include "report/report.h"
#include "run/supervisor/series_rows.h"

/* The middle of the highest bucket in use. The last has no upper edge, so the job's maximum. */
static uint64_t highest_ns(const struct histogram *histogram, const struct latency *so_far)
{
	unsigned top = HISTOGRAM_BUCKETS - 1;

	while (top && !histogram->buckets[top])
		top--;
	return top == HISTOGRAM_BUCKETS - 1 ? so_far->max_ns
					    : min_u64(histogram_value_ns(top), so_far->max_ns);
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
		.histogram = histogram,
	};

	if (job->plan->measure.lat)
		taken.lat = latency_take(&seen->lat, series_total_latency(job, ddir));
	if (job->plan->measure.clat && now->ios) {
		taken.clat = latency_take(&seen->clat, &now->clat);
		taken.ranked.count = histogram_take(&series->seen_clat[ddir],
						    &all->histograms[ddir].clat, histogram);
		taken.ranked.inverted_min_ns = NEVER;
		taken.ranked.max_ns = highest_ns(histogram, &now->clat);
	}
	return taken;
}

static void put_line(struct log_set *log_set, const struct interval *interval)
{
	char *text = NULL;
	size_t bytes = 0;
	FILE *out = open_memstream(&text, &bytes);

	if (out)
		report_interval(out, interval);
	if (!out || fclose(out))
		log_set_fail_file(log_set, INTERVALS_FILE, ENOMEM);
	else
		log_set_put(log_set, INTERVALS_FILE, text, bytes);
	free(text);
}

void series_put_interval(const struct job *job, struct series *series, const struct span *span)
{
	struct histogram histograms[DDIR_COUNT];
	struct interval interval = {
		.name = job->plan->name,
		.number = job->plan->index + 1,
		.group = job->plan->group,
		.style = &job->plan->style,
		.time_ms = span->last_end_ns / NS_PER_MS,
		.epoch_ms = job->slot->start_epoch_ms + span->last_end_ns / NS_PER_MS,
		.duration_ns = span->length_ns,
	};
	uint64_t ios = 0;

	for_each_ddir(d) {
		interval.ddir[d] = take_ddir(job, series, d, &histograms[d]);
		ios += interval.ddir[d].ios;
	}
	if (ios || !span->is_sliver)
		put_line(series->log_set, &interval);
}
