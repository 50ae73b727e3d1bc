/* The cgroups of a run exist before its first I/O, and those that it made go when it ends. */
#include "run/supervisor/cgroups.h"

#include "lib/clock.h"

#define LEAVING_NS NS_PER_SEC

int cgroups_create(struct pool *pool, const struct plan_set *set, cgroup_list *made,
		   struct error *err)
{
	vec_for_each(plan, &set->plans) {
		const struct control_policy *c = &plan->control;
		struct made_cgroup *group;

		if (plan->clone || !c->cgroup.folder)
			continue;
		/* Listed first, so that no cgroup is made that could not be listed. */
		group = vec_push(pool, made);
		group->cgroup = c->cgroup;
		if (cgroup_create(&c->cgroup, &group->is_to_remove, err))
			return fail_within(err, "job %s: cgroup: ", plan->name);
		if (c->cgroup_weight && cgroup_check_weight(&c->cgroup, err))
			return fail_within(err, "job %s: cgroup_weight=%u: ", plan->name,
					   c->cgroup_weight);
		for (size_t i = 0; c->keeps_cgroup && i < made->count; i++)
			if (!strcmp(made->items[i].cgroup.folder, c->cgroup.folder))
				made->items[i].is_to_remove = false;
	}
	return 0;
}

void cgroups_remove(const cgroup_list *made)
{
	const uint64_t deadline_ns = monotonic_ns() + LEAVING_NS;

	for (size_t i = made->count; i--;)
		if (made->items[i].is_to_remove)
			cgroup_remove(&made->items[i].cgroup, deadline_ns);
}
