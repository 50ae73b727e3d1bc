/* The samples behind bw_min, iops_max and the like. */
#ifndef BRIO_RUN_SUPERVISOR_SAMPLING_H
#define BRIO_RUN_SUPERVISOR_SAMPLING_H

#include "run/supervisor/run_state.h"

/* Turns readings of a growing counter into samples of its rate. last_ns begins at the start. */
struct sampler {
	uint64_t last_ns, last_value;
	double squared_deviations;
	struct sampled_rate rate;
};

struct samples {
	uint64_t next_bw_ns, next_iops_ns;
	struct sampler bytes[DDIR_COUNT], ios[DDIR_COUNT];
};

uint64_t sampling_tend(struct pool *pool, struct job *job, uint64_t now_ns);
/* Takes the last sample, if the job all but finished its window. */
void sampling_job_ended(struct pool *pool, struct job *job);

/* NEVER for a period of 0. */
uint64_t after_period(uint64_t now_ns, uint64_t period_ns);
/* The next point of a fixed grid that lies at least half a step ahead. */
uint64_t next_on_grid(uint64_t point_ns, uint64_t step_ns, uint64_t now_ns);

#endif
