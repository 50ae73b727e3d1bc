/* The progress line of a local run. */
#ifndef BRIO_RUN_SUPERVISOR_PROGRESS_H
#define BRIO_RUN_SUPERVISOR_PROGRESS_H

#include "run/supervisor/job_progress.h"
#include "run/supervisor/run.h"

struct progress_state {
	uint64_t next_ns, last_ns;
	uint64_t bytes[DDIR_COUNT], ios[DDIR_COUNT]; /* at last_ns */
	struct histogram clat;
	struct job_seen *jobs; /* NULL unless each job is sampled */
	struct progress_line line;
};

void progress_tick(struct progress_state *state, const struct run_state *run,
		   const struct run_request *request, uint64_t now_ns);
/* When the jobs have ended. Those who follow each job get the totals. */
void progress_finish(struct progress_state *state, const struct run_state *run,
		     const struct run_request *request);
/* NEVER if it cannot be told. */
uint64_t job_time_left_ns(const struct job *job, uint64_t now_ns);

#endif
