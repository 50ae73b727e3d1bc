/* The host, the storage and the engines of a run, for its result. */
#ifndef BRIO_RUN_SUPERVISOR_ENVIRONMENT_H
#define BRIO_RUN_SUPERVISOR_ENVIRONMENT_H

#include "run/supervisor/run_state.h"

void collect_environment(const struct run_state *run, struct cpu_times at_start, struct pool *pool,
			 struct result *result);

#endif
