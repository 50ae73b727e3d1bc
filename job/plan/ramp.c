/* Plans a job's ramp: ramp_time or ramp_size. */
#include "job/plan/planner.h"

/* The nearest earlier job that does I/O and is reported as one with this, or NULL. */
static const struct plan *previous_in_report(const struct plan *plan)
{
	const struct plan *other = plan;

	while (other->index && other->group_reporting && other[-1].group == plan->group)
		if (!((--other)->engine->flags & ENGINE_BURNS_CPU))
			return other;
	return NULL;
}

int plan_ramp(struct planner *planner, struct plan *plan)
{
	const struct options *o = planner->options;
	const struct plan *previous =
		plan->engine->flags & ENGINE_BURNS_CPU ? NULL : previous_in_report(plan);

	if (o->ramp_size && o->ramp_time_ns)
		return fail_option(o, &o->ramp_size, planner->err,
				   "a job has one ramp; set either this or ramp_time to 0");
	if (o->ramp_size && o->latency_target_ns && !o->latency_run)
		return fail_option(
			o, &o->ramp_size, planner->err,
			"the search for latency_target is timed; use ramp_time, or set latency_run=1");
	if (previous && previous->ramp_bytes != o->ramp_size)
		return fail_option(
			o, &o->group_reporting, planner->err,
			"jobs %s and %s are reported as one, so their ramp_size must be the same",
			previous->name, plan->name);
	plan->ramp_ns = o->ramp_size ? NEVER : o->ramp_time_ns;
	plan->ramp_bytes = o->ramp_size;
	plan->ramp_leader = previous ? previous->ramp_leader : plan->index;
	return 0;
}
