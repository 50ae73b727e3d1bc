/* The two runners: for this machine, and for the hosts of a cluster. */
#include "job/check/guard.h"
#include "result/join.h"
#include "study/study.h"

static uint64_t layout_bytes(const struct plan_set *set)
{
	uint64_t bytes = 0;
	size_t files;

	vec_for_each(plan, &set->plans)
		bytes += plan_layout_bytes(plan, &files);
	return bytes;
}

uint64_t study_fill_bytes(const struct study *study, const struct variant *v)
{
	struct plan_set set;
	struct error err;

	return study->shares_files && v->part == PART_SWEPT &&
			       !study_plan_script(study, v, &v->own_script, PLAN_TO_LAY_OUT, &set,
						  &err)
		       ? layout_bytes(&set)
		       : 0;
}

/* Files come and go between runs, so each run is planned again. Consent was given before the first.
 */
static int plan_locally(struct study *study, struct variant *v, enum plan_purpose purpose,
			const struct run_request *request, bool *is_needed, struct error *err)
{
	struct plan_set *set = study->run_count == 1 && study->steps.count == 1
				       ? &v->set
				       : pool_new(study->pool, struct plan_set, 1);

	(void)request;
	if (set != &v->set && (study_plan_script(study, v, &v->own_script, purpose, set, err) ||
			       guard_plans(study->pool, set, SIGNATURES_ALWAYS, err)))
		return -1;
	study->next = (struct planned_run){ v, purpose, set };
	*is_needed = purpose == PLAN_TO_LAY_OUT ? layout_bytes(set) : set->plans.count;
	return 0;
}

/* A layout measures nothing, so nothing watches it. */
static struct run_request request_for_next(struct study *study, const struct run_request *request)
{
	const struct variant *v = study->next.variant;
	struct run_request own = *request;

	own.name = (struct run_name){
		.point = v->point,
		.side = study->command->sides[(size_t)(v - study->variants) % study->side_count]
				.name,
		.number = v->runs_begun + 1,
	};
	own.logs.appends = study->has_run;
	study->has_run = true;
	if (study->next.purpose == PLAN_TO_LAY_OUT) {
		own.logs.interval_ns = 0;
		own.watcher = NULL;
		own.samples_each_job = false;
	}
	return own;
}

static int run_locally(struct study *study, const struct run_request *request,
		       struct run_outcome *outcome, struct error *err)
{
	const struct planned_run *run = &study->next;
	const struct run_request own = request_for_next(study, request);

	if (!run->set->plans.count)
		return fail(err, EINVAL, "--sweep: only some hosts have jobs %s %s",
			    run->variant->part == PART_BEFORE ? "before" : "after",
			    study->command->sweep.section);
	if (run_plans(study->pool, run->set, &own, outcome, err))
		return -1;
	run->variant->runs_begun += run->purpose != PLAN_TO_LAY_OUT;
	if (study->command->scratch_path)
		result_rename(study->pool, &outcome->result, study->command->scratch_path,
			      study->command->scratch_name);
	return 0;
}

static int plan_on_hosts(struct study *study, struct variant *v, enum plan_purpose purpose,
			 const struct run_request *request, bool *is_needed, struct error *err)
{
	study->next = (struct planned_run){ .variant = v, .purpose = purpose };
	return hosts_plan_run(study->hosts, (size_t)(v - study->variants), purpose, request,
			      is_needed, err);
}

static int run_on_hosts(struct study *study, const struct run_request *request,
			struct run_outcome *outcome, struct error *err)
{
	const struct run_request own = request_for_next(study, request);

	study->next.variant->runs_begun += study->next.purpose != PLAN_TO_LAY_OUT;
	return hosts_make_run(study->hosts, &own, outcome, err);
}

const struct runner local_runner = { plan_locally, run_locally };
const struct runner cluster_runner = { plan_on_hosts, run_on_hosts };
