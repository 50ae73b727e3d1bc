/* Plans when a job's I/Os may start, its ramp, and the limits that end it. */
#include "job/plan/planner.h"

#define DEFAULT_LATENCY_WINDOW_NS (100 * NS_PER_MS)
/* A ramp of this length ends only when something ends it. */
#define OPEN_RAMP_NS (UINT64_C(1) << 62)

/* The nearest earlier job that does I/O and is reported as one with this, or NULL. */
static const struct plan *previous_in_report(const struct plan *plan)
{
	const struct plan *other = plan;

	while (other->index && other->group_reporting && other[-1].group == plan->group)
		if (!((--other)->engine->flags & ENGINE_BURNS_CPU))
			return other;
	return NULL;
}

static int plan_ramp(struct planner *planner, struct plan *plan)
{
	const struct options *o = planner->options;
	const struct plan *previous =
		plan->engine->flags & ENGINE_BURNS_CPU ? NULL : previous_in_report(plan);

	if (o->ramp_size && o->ramp_time_ns)
		return planner_fail(planner, &o->ramp_size,
				    "a job has one ramp; set either this or ramp_time to 0");
	if (o->ramp_size && o->latency_target_ns && !o->latency_run)
		return planner_fail(
			planner, &o->ramp_size,
			"the search for latency_target is timed; use ramp_time, or set latency_run=1");
	if (previous && previous->ramp_bytes != o->ramp_size)
		return planner_fail(
			planner, &o->group_reporting,
			"jobs %s and %s are reported as one, so their ramp_size must be the same",
			previous->name, plan->name);
	plan->ramp_ns = o->ramp_size ? NEVER : o->ramp_time_ns;
	plan->ramp_bytes = o->ramp_size;
	plan->ramp_leader = previous ? previous->ramp_leader : plan->index;
	return 0;
}

static void plan_rates(const struct options *o, struct plan *plan)
{
	struct pace_policy *pace = &plan->pace;
	struct workload *w = &plan->workload;

	for_each_ddir(d) {
		if (workload_has(w, d)) {
			pace->least_bytes_per_sec[d] = o->rate_min[d];
			pace->least_ios_per_sec[d] = o->rate_iops_min[d];
			pace->has_minimum |= o->rate_min[d] || o->rate_iops_min[d];
		} else if (d != DDIR_READ || !plan->verify.replays) {
			continue;
		}
		pace->bytes_per_sec[d] = o->rate[d];
		pace->ios_per_sec[d] = o->rate_iops[d];
		pace->has_rate |= o->rate[d] || o->rate_iops[d];
	}
	/* Verify replays the stream, so timing must have no say in it. */
	w->steered = pace->has_rate && workload_is_mixed(w) && !plan->verify.enabled;
	pace->poisson = o->rate_process;
	pace->cycle_ns = (o->rate_cycle ? o->rate_cycle : 1000) * NS_PER_MS;
	pace->seed = derive_seed(plan->workload.seed, SEED_PACE);
}

static void plan_thinking(const struct options *o, struct pace_policy *pace)
{
	const bool counts_blocks =
		!o->thinktime_iotime_ns ||
		(options_setting(o, &o->thinktime_blocks) && o->thinktime_blocks);

	pace->think_ns = o->thinktime_ns;
	pace->think_spin_ns = min_u64(o->thinktime_spin_ns, o->thinktime_ns);
	pace->think_cycles = o->thinkcycles;
	pace->think_period = o->thinktime_ns && counts_blocks ? max_u64(o->thinktime_blocks, 1) : 0;
	pace->think_after_ns = o->thinktime_ns ? o->thinktime_iotime_ns : 0;
	pace->thinks_at_issue = o->thinktime_blocks_type;
	pace->thinking_moves_schedule = o->rate_ignore_thinktime;
}

/* Unless it is to run on, the search is a ramp, and one window at the depth found is measured. */
static void plan_latency(const struct options *o, struct plan *plan)
{
	struct latency_policy *latency = &plan->latency;

	for_each_ddir(d) {
		latency->max_ns[d] = o->max_latency_ns[d] ? o->max_latency_ns[d] : NEVER;
		latency->watched |= o->max_latency_ns[d] != 0;
	}
	latency->target_ns = o->latency_target_ns;
	latency->window_ns = o->latency_window_ns;
	latency->percentile = o->latency_percentile;
	/* A job that ended with its search would leave its writes unread. */
	latency->keeps_running = o->latency_run || plan->verify.stamps;
	if (!latency->target_ns)
		return;
	latency->watched = true;
	latency->window_ns = latency->window_ns ? latency->window_ns : DEFAULT_LATENCY_WINDOW_NS;
	if (latency->keeps_running)
		return;
	plan->ramp_spends_budget = true;
	latency->search_delay_ns = plan->ramp_ns;
	plan->ramp_ns += min_u64(max_u64(sub_saturating(plan->runtime_ns, latency->window_ns), 1),
				 OPEN_RAMP_NS);
	plan->runtime_ns = min_u64(plan->runtime_ns, latency->window_ns);
}

int plan_pace(struct planner *planner, struct plan *plan)
{
	const struct options *o = planner->options;
	const struct range delay = o->startdelay_ns;
	struct pace_policy *pace = &plan->pace;

	plan->start_delay_ns = delay.low + scale_below(derive_seed(planner->seed, SEED_START_DELAY),
						       delay.high - delay.low + 1);
	plan->runtime_ns = o->runtime_ns ? o->runtime_ns : NEVER;
	if (plan_ramp(planner, plan))
		return -1;
	for_each_ddir(d) {
		if (o->rate[d] && o->rate[d] < o->rate_min[d])
			return planner_fail(planner, &o->rate_min, "this is above rate");
		if (o->rate_iops[d] && o->rate_iops[d] < o->rate_iops_min[d])
			return planner_fail(planner, &o->rate_iops_min, "this is above rate_iops");
	}
	plan_rates(o, plan);
	plan_thinking(o, pace);
	plan->ramp_spends_budget = o->fill_device || (plan->engine->flags & ENGINE_ON_PATHS);
	plan_latency(o, plan);
	pace->flow_weight = o->flow;
	pace->flow_id = o->flow_id;
	pace->flow_sleep_ns = o->flow_sleep_ns;
	pace->active = pace->has_rate || pace->has_minimum || pace->think_period ||
		       pace->think_after_ns || pace->think_cycles || pace->flow_weight ||
		       plan->latency.watched;
	return 0;
}
