/* Plans and runs the trials that the search names, and adds its account to the final run. */
#include "study/peak/run.h"

#include <fcntl.h>
#include <inttypes.h>

#include "job/check/guard.h"
#include "lib/clock.h"
#include "study/peak/jobs.h"
#include "study/peak/measure.h"
#include "sys/signals.h"

#define SHORTEST_TRIAL_NS NS_PER_MS

struct runs {
	struct study *base; /* the job, before the search has changed it */
	const struct plan *plan;
	rule_list rules;
	struct run_request request;
	struct peak_space space;
	peak_trials trials;
	struct peak_result account;
	struct table refusals; /* that the account has */
	struct study final;
	int signal_fd;

	struct study_progress progress;
	uint64_t start_ns, after_ns; /* the most that may follow the running trial */
	int bar_width;
};

static uint64_t time_of(const struct runs *r, unsigned units)
{
	return mul_div(r->plan->runtime_ns, units, PEAK_FINAL_UNITS);
}

static uint64_t runtime_of(const struct runs *r, const struct peak_trial *trial)
{
	return max_u64(SHORTEST_TRIAL_NS, time_of(r, trial->units));
}

static void show_bar(struct runs *r, uint64_t run_left_ns)
{
	if (!r->request.progress)
		return;
	r->progress.spent_ns = monotonic_ns() - r->start_ns;
	r->progress.left_ns = add_saturating(run_left_ns, r->after_ns);
	r->bar_width = report_study_progress(r->request.progress, &r->progress, r->bar_width);
}

static void show_progress(void *context, const struct progress *progress)
{
	show_bar(context, progress->left_ns);
}

static void begin_bar(struct runs *r, const struct peak_trial *trial, const char *label)
{
	r->progress.label = label;
	r->after_ns =
		trial->stage == PEAK_FINAL
			? 0
			: time_of(r, peak_units_left(r->trials, trial->stage) + PEAK_FINAL_UNITS);
	show_bar(r, runtime_of(r, trial));
}

/* Otherwise the trials would fill the cache, and each would be faster than the one before. */
static bool needs_pre_read(const struct runs *r, const struct script *script)
{
	const struct plan *plan = r->plan;

	return !(plan->file.open_flags & O_DIRECT) && !plan->file.invalidate &&
	       engine_opens_local_files(plan->engine) && !peak_setting(script, "pre_read") &&
	       workload_region_bytes(&plan->workload) <= host_resident_ceiling().bytes / 2;
}

/* Returns the words for the point. */
static const char *make_script(const struct runs *r, struct pool *pool,
			       const struct peak_trial *trial, struct script *script)
{
	script->pool = pool;
	*script = script_copy(script);
	if ((!r->trials.count || trial->stage == PEAK_FINAL) && needs_pre_read(r, script))
		peak_set(script, "pre_read", "1");
	if (trial->stage != PEAK_FINAL) {
		peak_set(script, "runtime",
			 pool_printf(pool, "%" PRIu64 "us", runtime_of(r, trial) / NS_PER_US));
		/* If one job is refused, the others do not start. */
		peak_set(script, "exitall_on_error", "1");
	}
	return peak_apply(script, &r->space, trial->point);
}

/* Refusals of one kind differ only in a number, such as the depth. */
static int note_refusal(struct runs *r, struct peak_trial *trial, const char *words,
			const char *reason)
{
	struct pool *pool = r->base->pool;

	trial->is_refused = true;
	if (table_add(&r->refusals, pool,
		      pool_strndup(pool, reason, strcspn(reason, "0123456789"))))
		*vec_push(pool, &r->account.skipped) = pool_printf(pool, "%s: %s", words, reason);
	return 0;
}

static int fail_interrupted(struct runs *r, int signal, struct error *err)
{
	r->base->last.result.signal = signal;
	return fail(err, EINTR, "the search was interrupted, so there is no result");
}

/* A run takes its own signals. This finds one that came between two runs. */
static int check_signals(struct runs *r, struct error *err)
{
	for (int number; (number = signals_next(r->signal_fd));)
		if (number != SIGCHLD && number != SIGUSR1)
			return fail_interrupted(r, number, err);
	return 0;
}

static int judge_run(struct runs *r, const struct study *study, struct peak_trial *trial,
		     const char *words, struct error *err)
{
	static const char *const stage_names[] = { [PEAK_EXPLORE] = "explore",
						   [PEAK_CONFIRM] = "confirm",
						   [PEAK_SIMPLIFY] = "simplify",
						   [PEAK_FINAL] = "final" };
	const struct result *result = &study->last.result;
	const struct job_result *failed = result_failure(result);
	const char *refusal = study->last.stuck ? NULL : peak_refusal(result, trial->point);
	struct pool *pool = r->base->pool;

	if (result->signal)
		return fail_interrupted(r, result->signal, err);
	if (refusal)
		return note_refusal(r, trial, words, refusal);
	if (failed)
		return fail(err, failed->error, "%s: %s", words, failed->error_text);
	if (!study->is_complete) {
		*err = study->last.error.code ? study->last.error : study->error;
		return -1;
	}
	if (trial->stage == PEAK_PROBE)
		return 0;
	peak_measure(study->pool, result, r->rules, trial);
	*vec_push(pool, &r->account.trials) =
		(struct peak_trial_result){ stage_names[trial->stage], pool_strdup(pool, words),
					    trial->ios_per_sec, trial->excess <= 1 };
	return 0;
}

/* The user gave any consent before the first trial, but a device may have come into use since. */
static int run_trial(struct runs *r, struct pool *pool, struct peak_trial *trial,
		     struct study *study, struct error *err)
{
	struct command *command = pool_copy(pool, r->base->command, sizeof(*command));
	const char *words = make_script(r, pool, trial, &command->sides->script);
	int status;

	begin_bar(r, trial, r->trials.count ? words : "preparing");
	if (study_plan(pool, command, NULL, 0, NULL, study, err))
		status = note_refusal(r, trial, words, err->text);
	else if (guard_plans(pool, &study->variants->set, SIGNATURES_ALWAYS, err) ||
		 study_run(study, &r->request, err))
		status = -1;
	else
		status = judge_run(r, study, trial, words, err);
	r->base->last.stuck = study->last.stuck;
	study_close(study);
	return status;
}

static int run_trials(struct runs *r, struct error *err)
{
	struct peak_trial trial;
	bool has_final = false;

	while (peak_next(&r->space, r->trials, &trial)) {
		const bool is_final = trial.stage == PEAK_FINAL;
		struct pool scratch = { 0 };
		struct study study;
		const bool failed = check_signals(r, err) ||
				    run_trial(r, is_final ? r->base->pool : &scratch, &trial,
					      is_final ? &r->final : &study, err);

		if (!r->base->last.stuck)
			pool_free(&scratch);
		if (failed)
			return -1;
		*vec_push(r->base->pool, &r->trials) = trial;
		has_final = is_final && !trial.is_refused;
	}
	if (has_final)
		return 0;
	return fail(err, EINVAL, "no setting can run: %s",
		    text_join(r->base->pool, &r->account.skipped, "; "));
}

static void complete_result(struct runs *r)
{
	struct pool *pool = r->base->pool;
	const struct variant *v = r->final.variants;
	struct result *result = pool_copy(pool, &r->final.last.result, sizeof(*result));
	const struct peak_evidence evidence = peak_evidence_of(result, v->set.plans.items);
	const struct peak_limit limit = peak_find_limit(pool, &r->space, r->trials, &evidence);

	result->peak = r->account;
	result->peak.limit = limit.name;
	result->peak.reason = limit.reason;
	if (r->trials.items[r->trials.count - 1].excess <= 1)
		result->peak.job_file = peak_job_file(r->final.command, v->sections);
	/* The trials have done that by now, so the final run's guard may have seen nothing. */
	vec_for_each(finding, &r->plan->findings) {
		bool is_missing = !strcmp(finding->id, "overwrote-signature");

		vec_for_each(other, &result->findings)
			is_missing &= strcmp(other->id, finding->id) != 0;
		if (is_missing)
			*vec_push(pool, &result->findings) =
				(struct finding){ finding->id, r->plan->name, finding->message,
						  finding->evidence };
	}
	v->runs.items[0] = result;
}

int peak_run(struct study *study, rule_list rules, const struct run_request *request,
	     struct error *err)
{
	struct runs r = {
		.base = study,
		.plan = study->variants->set.plans.items,
		.rules = rules,
		.request = *request,
		.start_ns = monotonic_ns(),
	};
	int status;

	r.space = peak_space_of(study->variants->sections, r.plan);
	r.space.has_rules = rules.count;
	r.space.unit_seconds = (double)time_of(&r, 1) / NS_PER_SEC;
	r.request.report = (struct report_request){ 0 };
	r.request.show_progress = show_progress;
	r.request.progress_context = &r;
	r.signal_fd = signals_open(err);
	if (r.signal_fd < 0)
		return -1;
	status = run_trials(&r, err);
	close(r.signal_fd);
	if (r.bar_width)
		fprintf(request->progress, "%*s\r", r.bar_width, "");
	if (status)
		return -1;
	complete_result(&r);
	*study = r.final;
	return 0;
}
