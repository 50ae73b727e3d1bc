/* Puts the jobs' slowest operations, and their heat maps with the stalls, into a result. */
#ifndef BRIO_RUN_SUPERVISOR_SLOWEST_H
#define BRIO_RUN_SUPERVISOR_SLOWEST_H

#include "run/supervisor/monitor.h"

struct slow_collector {
	struct pool *pool;
	const struct monitor *monitor;
	struct result *result;
	size_t first;	      /* in result->slowest, of the latest job or of its group of copies */
	struct heat_map *map; /* of the latest section, or NULL */
};

/* For each job in turn. */
void collect_slow_ops(struct slow_collector *collector, const struct job *job,
		      const struct job_evidence *evidence);

#endif
