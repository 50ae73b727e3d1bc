/* Plans the I/O priorities of a job and of its commands. */
#include <inttypes.h>

#include "job/plan/planner.h"

static uint16_t job_ioprio(const struct options *o)
{
	if (!o->prioclass && !o->priority.priohint && !options_setting(o, &o->prio))
		return 0;
	return ioprio_of(o->prioclass, o->prio, o->priority.priohint);
}

static int add_share(struct planner *planner, struct plan *plan, unsigned ddir,
		     struct priority_share share)
{
	const struct priority_options *asked = &planner->options->priority;
	struct priority_rule *rule = &plan->priority.rules[ddir];

	if (!share.percent)
		return 0;
	if (!share.ioprio)
		share.ioprio =
			ioprio_make(asked->class[ddir], asked -> level[ddir], asked -> hint[ddir]);
	*vec_push(planner->pool, &rule->shares) = share;
	plan->priority.per_command = true;
	if (!rule->ioprio_count)
		rule->ioprios[rule->ioprio_count++] = plan->process.ioprio;
	for (unsigned i = 0; i < rule->ioprio_count; i++)
		if (rule->ioprios[i] == share.ioprio)
			return 0;
	if (rule->ioprio_count == MAX_PRIORITIES)
		return planner_fail(planner, &planner->options->priority.bssplit,
				    "a direction may have at most %d priorities besides the job's",
				    MAX_PRIORITIES - 1);
	rule->ioprios[rule->ioprio_count++] = share.ioprio;
	return 0;
}

int plan_priorities(struct planner *planner, struct plan *plan)
{
	const struct options *o = planner->options;
	const struct priority_options *asked = &o->priority;

	plan->process.ioprio = job_ioprio(o);
	plan->priority.seed = derive_seed(planner->seed, SEED_PRIORITIES);
	if ((asked->percentage[DDIR_READ] || asked->percentage[DDIR_WRITE]) &&
	    (asked->bssplit[DDIR_READ].count || asked->bssplit[DDIR_WRITE].count))
		return planner_fail(planner, &o->priority.bssplit,
				    "this cannot be combined with cmdprio_percentage");
	for (unsigned d = DDIR_READ; d <= DDIR_WRITE; d++) {
		if (add_share(planner, plan, d,
			      (struct priority_share){ .percent = (unsigned)asked->percentage[d] }))
			return -1;
		vec_for_each(share, &asked->bssplit[d])
			if (add_share(planner, plan, d, *share))
				return -1;
	}
	return 0;
}
