/* The cgroups that the jobs of a run ask for. */
#ifndef BRIO_RUN_SUPERVISOR_CGROUPS_H
#define BRIO_RUN_SUPERVISOR_CGROUPS_H

#include "job/plan.h"

struct made_cgroup {
	struct cgroup cgroup;
	bool is_to_remove; /* the run created it, and no job keeps it */
};

typedef VEC(struct made_cgroup) cgroup_list;

/* Lists them in *made, even if it fails. */
int cgroups_create(struct pool *pool, const struct plan_set *set, cgroup_list *made,
		   struct error *err);
void cgroups_remove(const cgroup_list *made);

#endif
