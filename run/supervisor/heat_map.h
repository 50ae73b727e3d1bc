/* Counts each section's operations by time and by latency. The copies of a job share one map. */
#ifndef BRIO_RUN_SUPERVISOR_HEAT_MAP_H
#define BRIO_RUN_SUPERVISOR_HEAT_MAP_H

#include "run/supervisor/monitor.h"

/* Gives a map to each of the first sections. */
void heat_maps_prepare(struct run_state *run);
/* Adds what the job has completed since the last call. Copies that pass one time share a column. */
void heat_map_take(struct pool *pool, struct job *job, uint64_t now_ns);

/* For the first copy of a section. False if it has no map, or ran too briefly for two columns. */
bool heat_map_of(struct pool *pool, const struct job *job, const struct monitor *monitor,
		 struct heat_map *map);

#endif
