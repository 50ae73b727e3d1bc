/*
 * The time series of a run. The supervisor reads the counters on a fixed grid, whatever the jobs
 * are doing, and hands rows to the log process.
 *
 *   series.c       which series there are, and when each is due
 *   series_rows.c  a window as rows of fio's logs
 *   intervals.c    a window as a line of --intervals
 */
#ifndef BRIO_RUN_SUPERVISOR_SERIES_H
#define BRIO_RUN_SUPERVISOR_SERIES_H

#include "run/logs/log_process.h"
#include "run/supervisor/supervisor.h"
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

struct job_series {
	struct log_set *log_set; /* NULL if the job has no logs of its own */
	struct series series[SERIES_KINDS];
};

struct run_series {
	void *rings; /* of all the jobs that log each I/O */
	size_t ring_bytes;
	struct log_policy policy;
	struct log_set *log_set; /* NULL if the run has no logs of its own */
	uint64_t timeout_ns;	 /* for those: the longest io_timeout of any job */
	struct log_process log_process;
	struct grid bandwidth;
	uint64_t seen_bytes[DDIR_COUNT];
	struct job_series jobs[];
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
void series_put_bandwidth(const struct supervisor *s, const struct span *span);

#endif
