/* Turns a window into rows of the bandwidth, IOPS, latency and histogram logs. */
#include <math.h>

#include "run/supervisor/series_rows.h"

/* One file's rows for a span, by direction. */
struct figures {
	bool shown[DDIR_COUNT];
	uint64_t average[DDIR_COUNT], maximum[DDIR_COUNT];
};

static void set_rate(struct figures *figures, unsigned ddir, double count, const struct span *span)
{
	figures->shown[ddir] = !span->is_sliver;
	figures->average[ddir] = figures->maximum[ddir] =
		(uint64_t)llround(count * NS_PER_SEC / (double)max_u64(span->length_ns, 1));
}

/* The maximum is read apart from the sums, so it may lack an I/O that they have. */
static void set_latency(struct figures *figures, unsigned ddir, struct latency added,
			_Atomic uint64_t *maximum_ns, const struct span *span)
{
	figures->shown[ddir] = added.count || !span->is_sliver;
	if (!added.count)
		return;
	figures->average[ddir] = (uint64_t)llround(latency_mean_ns(&added));
	figures->maximum[ddir] = max_u64(atomic_exchange(maximum_ns, 0), figures->average[ddir]);
}

/* Where one reading spans several windows, each shows the figures of them all. */
static void put_rows(struct log_set *log_set, unsigned file, const struct grid *grid,
		     const struct span *span, const struct figures *figures)
{
	const struct log_policy *policy = log_set->policy;
	const uint64_t *values =
		policy->window_value == WINDOW_MAXIMUM ? figures->maximum : figures->average;
	char text[LOG_ROW_BYTES];

	for (uint64_t i = 0; i < span->windows; i++)
		for_each_ddir(d) {
			const struct log_row row = {
				.time_ms = log_set_origin_ms(log_set) +
					   span_end_ns(span, grid, i) / NS_PER_MS,
				.value = values[d],
				.maximum = figures->maximum[d],
				.columns = policy->columns,
				.ddir = (uint8_t)d,
			};

			if (figures->shown[d])
				log_set_put(
					log_set, file, text,
					(size_t)(log_set_encode(log_set, text, &row, 1) - text));
		}
}

void series_put_averages(const struct job *job, struct series *series, const struct span *span)
{
	struct figures figures[LOG_HIST] = { 0 };

	for_each_ddir(d) {
		const struct ddir_counters *now = &job->slot->counters.ddir[d];
		_Atomic uint64_t *maxima_ns = job->slot->logs.maxima_ns[d];
		struct ddir_counters *seen = &series->seen[d];

		if (!series_shows(job, d))
			continue;
		set_rate(&figures[LOG_BW], d, (double)count_take(&seen->bytes, now->bytes) / KIB,
			 span);
		set_rate(&figures[LOG_IOPS], d, (double)count_take(&seen->ios, now->ios), span);
		if (job->plan->measure.slat)
			set_latency(&figures[LOG_SLAT], d, latency_take(&seen->slat, &now->slat),
				    &maxima_ns[LOG_SLAT], span);
		set_latency(&figures[LOG_CLAT], d, latency_take(&seen->clat, &now->clat),
			    &maxima_ns[LOG_CLAT], span);
		set_latency(&figures[LOG_LAT], d,
			    latency_take(&seen->lat, series_total_latency(job, d)),
			    &maxima_ns[LOG_LAT], span);
	}
	for (unsigned k = 0; k < LOG_HIST; k++)
		if (job->plan->logs.paths[k])
			put_rows(series->log_set, k, &series->grid, span, &figures[k]);
}

void series_put_histograms(const struct job *job, struct series *series, const struct span *span)
{
	const struct counters *now = &job->slot->counters;
	const unsigned merged = 1U << job->plan->logs.hist_coarseness;
	char text[(3 + HISTOGRAM_BUCKETS) * LOG_NUMBER_BYTES], *to;
	struct histogram added;

	for_each_ddir(d) {
		uint64_t ios = count_take(&series->seen[d].ios, now->ddir[d].ios);
		uint64_t bytes = count_take(&series->seen[d].bytes, now->ddir[d].bytes);

		if (!series_shows(job, d) ||
		    (!histogram_take(&series->seen_clat[d], &now->histograms[d].clat, &added) &&
		     span->is_sliver))
			continue;
		to = log_print_number(text, log_set_origin_ms(series->log_set) +
						    span->last_end_ns / NS_PER_MS);
		to = log_print_number(to, d);
		to = log_print_number(to, ios ? bytes / ios : 0);
		for (unsigned i = 0; i < HISTOGRAM_BUCKETS; i += merged) {
			uint64_t count = 0;

			for (unsigned j = i; j < i + merged; j++)
				count += added.buckets[j];
			to = log_print_number(to, count);
		}
		log_set_put(series->log_set, LOG_HIST, text, (size_t)(log_end_line(to) - text));
	}
}

void series_put_bandwidth(const struct run_state *run, struct series *series,
			  const struct span *span)
{
	for_each_ddir(d) {
		struct figures figures = { 0 };
		uint64_t bytes = 0;

		for (const struct job *job = run->jobs; job < run->stage_end; job++)
			if (job->slot->state >= JOB_RUNNING)
				bytes += job->slot->counters.ddir[d].bytes;
		set_rate(&figures, d, (double)count_take(&series->seen[d].bytes, bytes) / KIB,
			 span);
		put_rows(series->log_set, d, &series->grid, span, &figures);
	}
}
