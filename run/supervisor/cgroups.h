/* The cgroups that the jobs of a run ask for. */
#ifndef BRIO_RUN_SUPERVISOR_CGROUPS_H
#define BRIO_RUN_SUPERVISOR_CGROUPS_H

#include "job/plan.h"

struct made_cgroup;

/* Lists those that it makes in *last, even if it fails. */
int cgroups_create(struct pool *pool, const struct plan_set *set, struct made_cgroup **last,
		   struct error *err);
void cgroups_remove(const struct made_cgroup *last);

#endif
