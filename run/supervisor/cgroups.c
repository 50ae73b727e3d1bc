/* The cgroups of a run exist before its first I/O, and those that it made go when it ends. */
#include "run/supervisor/cgroups.h"

#include "lib/clock.h"
#include "lib/table.h"

#define LEAVING_NS NS_PER_SEC

struct made_cgroup {
	struct cgroup cgroup;
	bool kept;
	struct made_cgroup *previous;
};

static int prepare(struct pool *pool, struct made_cgroup **last, struct table *made,
		   const struct control_policy *c, struct error *err)
{
	void **place = table_place(made, pool, c->cgroup.folder);
	/* Allocated first, so that no cgroup is made that could not be listed. */
	struct made_cgroup *group = pool_new(pool, struct made_cgroup, 1);
	bool created;

	if (cgroup_create(&c->cgroup, &created, err))
		return fail_within(err, "cgroup: ");
	if (created) {
		*place = group;
		*group = (struct made_cgroup){ .cgroup = c->cgroup, .previous = *last };
		*last = group;
	}
	group = *place;
	if (c->cgroup_weight && cgroup_check_weight(&c->cgroup, err))
		return fail_within(err, "cgroup_weight=%u: ", c->cgroup_weight);
	if (group)
		group->kept |= c->keeps_cgroup;
	return 0;
}

int cgroups_create(struct pool *pool, const struct plan_set *set, struct made_cgroup **last,
		   struct error *err)
{
	struct table made = { 0 };

	vec_for_each(plan, &set->plans)
		if (!plan->clone && plan->control.cgroup.folder &&
		    prepare(pool, last, &made, &plan->control, err))
			return fail_within(err, "job %s: ", plan->name);
	return 0;
}

void cgroups_remove(const struct made_cgroup *last)
{
	const uint64_t deadline_ns = monotonic_ns() + LEAVING_NS;

	for (const struct made_cgroup *group = last; group; group = group->previous)
		if (!group->kept)
			cgroup_remove(&group->cgroup, deadline_ns);
}
