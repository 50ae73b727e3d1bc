/* Each job's totals over time, for the charts. */
#ifndef BRIO_RUN_SUPERVISOR_TIMELINE_H
#define BRIO_RUN_SUPERVISOR_TIMELINE_H

#include "run/supervisor/run_state.h"

struct timeline_grid {
	const struct run_state *run;
	bool *is_member; /* by job: it is measuring */
	size_t member_count;
	uint64_t next_ns, step_ns; /* while there are any */
};

void timeline_note_state(struct timeline_grid *grid, struct job *job);
uint64_t timeline_tick(struct timeline_grid *grid, uint64_t now_ns);
/* The last point holds the totals of the result, which are this job's alone. */
timeline timeline_of(struct pool *pool, const struct job *job, const struct job_result *result,
		     unsigned ddir);

#endif
