/* The steadystate option, during a run. */
#ifndef BRIO_RUN_SUPERVISOR_STEADY_H
#define BRIO_RUN_SUPERVISOR_STEADY_H

#include "run/supervisor/run_state.h"

void steady_prepare(struct run_state *run);
uint64_t steady_tend(const struct job *job, uint64_t now_ns);
/* NULL if the job has no such goal. */
const struct steady_result *steady_result_of(const struct job *job);

#endif
