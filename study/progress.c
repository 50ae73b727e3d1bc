/* Estimates the time that a study has left, and shows its progress bar. */
#include "study/progress.h"

#include "lib/clock.h"

/* An estimate reads every variant, so it is reused for this long times their number. */
#define ESTIMATE_LIFE_NS 10000

/* How long a run takes by its jobs' runtimes, or NEVER if a job has none. */
static uint64_t planned_ns(const struct plan_set *set)
{
	uint64_t total_ns = 0, stage_ns = 0;

	vec_for_each(plan, &set->plans) {
		if (plan->index && plan[-1].stage != plan->stage) {
			total_ns = add_saturating(total_ns, stage_ns);
			stage_ns = 0;
		}
		stage_ns =
			max_u64(stage_ns,
				add_saturating(add_saturating(plan->start_delay_ns, plan->ramp_ns),
					       plan->runtime_ns));
	}
	return add_saturating(total_ns, stage_ns);
}

/* The length of the variant's last run; failing that, its planned length; failing that, usual_ns.
 */
static uint64_t expected_ns(const struct variant *v, uint64_t usual_ns)
{
	const struct plan_set own = variant_own_plans(v);

	if (v->runs.count)
		return v->runs.items[v->runs.count - 1]->elapsed_ns;
	return !v->set.plans.count || planned_ns(&own) == NEVER ? usual_ns : planned_ns(&own);
}

static void estimate_time_left(struct progress_bar *bar, uint64_t now_ns, uint64_t run_left_ns)
{
	const size_t done = bar->progress.done;
	const uint64_t in_run_ns = now_ns - bar->run_start_ns;
	const uint64_t usual_ns = done ? (bar->run_start_ns - bar->start_ns) / done
				       : add_saturating(in_run_ns, run_left_ns);

	bar->next_estimate_ns = now_ns + bar->study->variant_count * ESTIMATE_LIFE_NS;
	bar->progress.left_ns = 0;
	for_each_variant(v, bar->study) {
		const uint64_t each_ns = expected_ns(v, usual_ns);
		uint64_t left_ns =
			mul_div(each_ns, v->pass_count - v->runs.count - (v == bar->running), 1);

		if (v == bar->running)
			left_ns = add_saturating(
				left_ns, run_left_ns != NEVER ? run_left_ns
					 : each_ns == NEVER   ? NEVER
							      : sub_saturating(each_ns, in_run_ns));
		bar->progress.left_ns = add_saturating(bar->progress.left_ns, left_ns);
	}
}

void progress_bar_show(struct progress_bar *bar, uint64_t run_left_ns)
{
	const uint64_t now_ns = monotonic_ns();

	bar->progress.spent_ns = now_ns - bar->start_ns;
	if (now_ns >= bar->next_estimate_ns)
		estimate_time_left(bar, now_ns, run_left_ns);
	bar->width = report_study_progress(bar->screen, &bar->progress, bar->width);
}
