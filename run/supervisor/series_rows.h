/* One window of a series, as rows of fio's logs (series_rows.c) or of --intervals (intervals.c). */
#ifndef BRIO_RUN_SUPERVISOR_SERIES_ROWS_H
#define BRIO_RUN_SUPERVISOR_SERIES_ROWS_H

#include "report/report.h"
#include "run/logs/log_process.h"
#include "run/supervisor/monitor.h"
#include "stats/windows.h"

/* Among the run's files, after one for each direction's bandwidth. */
#define INTERVALS_FILE DDIR_COUNT

enum series_kind {
	SERIES_AVERAGES,
	SERIES_HISTOGRAMS,
	SERIES_INTERVALS,
	SERIES_KINDS
};

/* What the jobs' lines of --intervals have in common. */
struct interval_sink {
	const struct run_state *run;
	const struct run_name *name;
	uint64_t step_ns;	    /* 0 for no lines */
	struct line_stream *stream; /* NULL if they go to the log set */
};

/* A job's counters as they were at the end of the last window. */
struct series {
	struct grid grid;
	struct log_set *log_set; /* NULL for intervals that go to a stream */
	struct ddir_counters seen[COUNTED_OPS];
	struct histogram *seen_clat; /* likewise; NULL for the averages */
	const struct interval_sink *sink;
	struct load_sample *seen_load; /* NULL but for the intervals */
};

/* Whether a direction has a row in every window. Verify's reads have, once they have begun. */
static inline bool series_shows(const struct job *job, unsigned ddir)
{
	return workload_has(&job->plan->workload, ddir) || job->slot->counters.ddir[ddir].ios;
}

/* A blocking engine keeps one latency, as clat. */
static inline const struct latency *series_total_latency(const struct job *job, unsigned ddir)
{
	const struct ddir_counters *counters = &job->slot->counters.ddir[ddir];

	return job->plan->queue.blocking ? &counters->clat : &counters->lat;
}

void series_put_averages(const struct job *job, struct series *series, const struct span *span);
void series_put_histograms(const struct job *job, struct series *series, const struct span *span);
void series_put_interval(const struct job *job, struct series *series, const struct span *span);
void series_put_bandwidth(const struct run_state *run, struct series *series,
			  const struct span *span);

#endif
