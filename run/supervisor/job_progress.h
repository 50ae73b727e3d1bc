/* Reads a job's counters once for the progress line, --live and --metrics. */
#ifndef BRIO_RUN_SUPERVISOR_JOB_PROGRESS_H
#define BRIO_RUN_SUPERVISOR_JOB_PROGRESS_H

#include "report/report.h"
#include "run/supervisor/run_state.h"

/* A job's counters at the last moment. */
struct job_seen {
	uint64_t ios[COUNTED_OPS], bytes[COUNTED_OPS];
	struct histogram *clat, *sync; /* NULL until it has timed one */
};

/* Adds the latencies of all the job's I/O so far. */
void job_add_latencies(const struct job *job, struct histogram *sum);

/* The same, and describes the job but for its state. "seen" was taken "span_ns" ago. */
void job_take_progress(struct pool *pool, const struct job *job, struct job_seen *seen,
		       uint64_t span_ns, struct histogram *sum, struct job_progress *progress);

#endif
