/* Plans the report and steady state. */
#include "job/plan/planner.h"

#define MOST_STEADY_SAMPLES 1000000
#define SHORTEST_STEADY_INTERVAL_NS (10 * NS_PER_MS)

static int check_steady_goal(const struct options *o, struct error *err)
{
	const struct steady_goal *goal = &o->steady;

	if ((goal->criterion & STEADY_LATENCY) && o->disable_clat)
		return fail_option(
			o, &o->steady, err,
			"this needs completion latency, which disable_clat and gtod_reduce turn off");
	if (goal->interval_ns < SHORTEST_STEADY_INTERVAL_NS)
		return fail_option(o, &o->steady.interval_ns, err, "the least allowed is 10ms");
	if (goal->duration_ns % goal->interval_ns || goal->duration_ns == goal->interval_ns)
		return fail_option(o, &o->steady.duration_ns, err,
				   "this must be a multiple of ss_interval, and at least twice it");
	if (goal->duration_ns / goal->interval_ns > MOST_STEADY_SAMPLES)
		return fail_option(o, &o->steady.duration_ns, err,
				   "this is more than %d samples; raise ss_interval",
				   MOST_STEADY_SAMPLES);
	return 0;
}

static bool is_same_goal(const struct steady_goal *a, const struct steady_goal *b)
{
	return a->criterion == b->criterion && a->is_percent == b->is_percent &&
	       a->limit == b->limit && a->duration_ns == b->duration_ns &&
	       a->ramp_ns == b->ramp_ns && a->interval_ns == b->interval_ns;
}

int plan_reporting(struct planner *planner, struct plan *plan)
{
	const struct options *o = planner->options;
	const struct plan *previous = plan->index ? plan - 1 : NULL;

	plan->style = (struct report_style){
		.kb_base = (unsigned)o->kb_base,
		.significant_figures = (unsigned)o->significant_figures,
		.percentile_count = o->percentile_list.count,
		.directions = o->unified_rw_reporting,
		.in_bits = o->unit_base,
	};
	memcpy(plan->style.percentiles, o->percentile_list.values, sizeof(plan->style.percentiles));
	plan->reporting.hidden = !o->stats;
	if (o->steady.duration_ns) {
		if (check_steady_goal(o, planner->err))
			return -1;
		plan->reporting.steady = o->steady;
	} else if (options_setting(o, &o->steady)) {
		planner_warn(planner, &o->steady, "this has no effect without ss_dur");
	}
	if (previous && plan->group_reporting && previous->group == plan->group &&
	    !is_same_goal(&previous->reporting.steady, &plan->reporting.steady))
		return planner_fail(
			planner, &o->group_reporting,
			"jobs %s and %s are reported as one, so their steadystate options must be the same",
			previous->name, plan->name);
	return 0;
}
