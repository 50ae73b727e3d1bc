/* The utilisation of the disks under the jobs. */
#ifndef BRIO_RUN_SUPERVISOR_DISK_UTIL_H
#define BRIO_RUN_SUPERVISOR_DISK_UTIL_H

#include "run/supervisor/run_state.h"

struct run_disks {
	struct run_state *run;
	disk_list disks;
	VEC(struct disk_watch *) watches; /* by disk */
};

void disk_util_prepare(struct run_disks *util);
/* Keeps track of the counters that wrap. */
void disk_util_sample(const struct run_disks *util);
void collect_disks(const struct run_disks *util, struct pool *pool, struct result *result);

#endif
