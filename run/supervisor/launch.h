/* Starts each job when it may start, and acts on its end. */
#ifndef BRIO_RUN_SUPERVISOR_LAUNCH_H
#define BRIO_RUN_SUPERVISOR_LAUNCH_H

#include "run/supervisor/series.h"

struct launcher {
	struct run_state *run;
	struct run_series *series;
	struct launch_state *states; /* by job */
	struct {
		size_t unready, unended, unended_with_io;
	} left;		       /* of the current stage's jobs */
	bool any_with_io;      /* in the stages so far; the others only burn CPU */
	struct job *processes; /* the jobs whose processes are yet to be reaped */
	uint64_t next_reaping_ns;
	bool a_child_ended, has_lost_thread;
};

void launcher_init(struct launcher *l, struct run_state *run, struct run_series *series);
/* Starts the stage's processes that wait for no job. Its threads start when they are tended. */
void stage_begin(struct launcher *l, unsigned stage);
/* For a job of the stage: starts it if it may start, and acts on how far it has come. */
void job_advance(struct launcher *l, struct job *job);
void job_end(struct launcher *l, struct job *job);
void apply_exit_on_io_done(struct launcher *l);
void reap_processes(struct launcher *l);

#endif
