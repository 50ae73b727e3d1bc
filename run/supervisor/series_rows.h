/* One window of a series, as rows of fio's logs (series_rows.c) or of --intervals (intervals.c). */
#ifndef BRIO_RUN_SUPERVISOR_SERIES_ROWS_H
#define BRIO_RUN_SUPERVISOR_SERIES_ROWS_H

#include "run/logs/log_process.h"
#include "run/supervisor/run_state.h"
#include "stats/windows.h"

/* Among the run's files, after one for each direction's bandwidth. */
#define INTERVALS_FILE DDIR_COUNT

enum series_kind {
	SERIES_AVERAGES,
	SERIES_HISTOGRAMS,
	SERIES_INTERVALS,
	SERIES_KINDS
};

/* A job's counters as they were at the end of the last window. */
struct series {
	struct grid grid;
	struct log_set *log_set;
	struct ddir_counters seen[DDIR_COUNT];
	struct histogram *seen_clat; /* by direction; NULL for the averages */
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
