/* The logs and intervals of a run: counters read on a fixed grid, and sent to the log process. */
#ifndef BRIO_RUN_SUPERVISOR_SERIES_H
#define BRIO_RUN_SUPERVISOR_SERIES_H

#include "run/supervisor/series_rows.h"

struct run_series {
	struct run_state *run; /* NULL until they are opened */
	void *rings;	       /* of all the jobs that log each I/O */
	size_t ring_bytes;
	struct log_policy policy;
	struct interval_sink intervals;
	struct log_set *log_set; /* NULL if the run has no logs of its own */
	uint64_t timeout_ns;	 /* for those: the longest io_timeout of any job */
	struct log_process log_process;
	struct series bandwidth;
	struct job_series *jobs;
};

/* Starts the log process, which creates the log files. They must be closed even if this fails. */
int series_open(struct run_series *all, struct run_state *run, const struct run_logs *logs,
		const struct run_name *name, struct error *err);
void series_abandon_opening(struct run_series *all);
int series_check_opened(const struct run_series *all, struct error *err);
void series_job_launched(const struct run_series *all, const struct job *job);
uint64_t series_tick(struct run_series *all, uint64_t now_ns);
uint64_t series_tend(struct run_series *all, const struct job *job, uint64_t now_ns);
/* Gives their reader the lines that it has room for. Returns its descriptor if some are left, or
 * -1. */
int series_send_intervals(const struct run_series *all);
/* A child has ended, which may be the log process. */
void series_reap(struct run_series *all);
void series_job_ended(struct run_series *all, const struct job *job);
/* No more rows will come. */
void series_finish(struct run_series *all);
/* A log that could not be written fails its job, or the run. */
void series_close(struct run_series *all, bool is_stuck, struct error *run_error);

#endif
