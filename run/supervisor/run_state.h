/* What all parts of the supervisor share: the jobs of the run, and how far each has come. */
#ifndef BRIO_RUN_SUPERVISOR_RUN_STATE_H
#define BRIO_RUN_SUPERVISOR_RUN_STATE_H

#include "lib/minima.h"
#include "run/task.h"

/* Their slots follow the jobs'. */
enum {
	FILE_TASK_SLOT,
	LOG_PROCESS_SLOT,
	DRIVE_TASK_SLOT,
	EXTRA_SLOTS
};

struct job {
	const struct plan *plan;
	struct slot *slot;
	struct task task;
	bool launched, ended, is_stalled;
	uint64_t ended_ns;
	/* Defined and written by sampling, steady, timeline and heat_map. NULL unless needed. */
	struct samples *samples;
	struct steady_watch *steady;
	struct history *history;
	struct heat_record *heat;
};

struct run_state {
	struct pool *pool;
	const struct plan_set *set;
	struct arena *arena;
	struct pool shared; /* freed with the arena, or each later run would fork its mappings */
	struct job *jobs;
	size_t job_count;
	struct job *stage, *stage_end; /* the jobs of the current stage */
	struct monitor *monitor;       /* NULL until the first stage has started */
	struct task file_task;	       /* lays files out, or removes them */
	struct minima due_ns;	       /* when each job is next tended */
	uint64_t io_start_ns;	       /* 0 until the first stage has started */
	bool all_stopped, output_stalled;
};

static inline void job_tend_soon(struct run_state *run, const struct job *job)
{
	minima_set(&run->due_ns, (size_t)(job - run->jobs), 0);
}

static inline void stop_all_jobs(struct run_state *run)
{
	for (size_t i = 0; i < run->job_count && !run->all_stopped; i++)
		slot_stop(run->jobs[i].slot);
	run->all_stopped = true;
}

#endif
