/* Plans the I/O priorities of a job and of its commands. */
#include <inttypes.h>

#include "job/plan/planner.h"

static int add_share(struct planner *planner, struct plan *plan, unsigned ddir,
		     struct priority_share share)
{
	const struct options *o = planner->options;
	struct priority_rule *rule = &plan->priority.rules[ddir];

	if (!share.percent)
		return 0;
	if (!share.ioprio)
		share.ioprio = ioprio_make(o->cmdprio_class[ddir], o->cmdprio[ddir],
					   o->cmdprio_hint[ddir]);
	*vec_push(planner->pool, &rule->shares) = share;
	plan->priority.per_command = true;
	if (!rule->ioprio_count)
		rule->ioprios[rule->ioprio_count++] = plan->process.ioprio;
	for (unsigned i = 0; i < rule->ioprio_count; i++)
		if (rule->ioprios[i] == share.ioprio)
			return 0;
	if (rule->ioprio_count == MAX_PRIORITIES)
		return planner_fail(planner, &planner->options->cmdprio_bssplit,
				    "a direction may have at most %d priorities besides the job's",
				    MAX_PRIORITIES - 1);
	rule->ioprios[rule->ioprio_count++] = share.ioprio;
	return 0;
}

int plan_priorities(struct planner *planner, struct plan *plan)
{
	const struct options *o = planner->options;

	if (o->prioclass || o->priohint || options_setting(o, &o->prio))
		plan->process.ioprio = ioprio_of(o->prioclass, o->prio, o->priohint);
	plan->priority.seed = derive_seed(planner->seed, SEED_PRIORITIES);
	if ((o->cmdprio_percentage[DDIR_READ] || o->cmdprio_percentage[DDIR_WRITE]) &&
	    (o->cmdprio_bssplit[DDIR_READ].count || o->cmdprio_bssplit[DDIR_WRITE].count))
		return planner_fail(planner, &o->cmdprio_bssplit,
				    "this cannot be combined with cmdprio_percentage");
	for (unsigned d = DDIR_READ; d <= DDIR_WRITE; d++) {
		if (add_share(planner, plan, d,
			      (struct priority_share){
				      .percent = (unsigned)o->cmdprio_percentage[d] }))
			return -1;
		vec_for_each(share, &o->cmdprio_bssplit[d])
			if (add_share(planner, plan, d, *share))
				return -1;
	}
	return 0;
}
