/* Plans the variants of a study, and runs its steps. */
#include "study/study.h"

#include "lib/clock.h"
#include "run/worker/layout.h"
#include "study/capacity.h"
#include "study/progress.h"

/* The suffix that gives each run's logs names of their own, as in "-b-point3-run2". */
static const char *tag_of(const struct study *study, const struct variant *v)
{
	const size_t index = (size_t)(v - study->variants);

	return pool_printf(
		study->pool, "%s%s%s",
		study->side_count == 1 ? ""
		: index % 2	       ? "-b"
				       : "-a",
		study_is_sweep(study) && v->part == PART_SWEPT
			? pool_printf(study->pool, "-point%zu", index / study->side_count + 1)
			: "",
		v->pass_count > 1 ? pool_printf(study->pool, "-run%zu", v->runs_begun + 1) : "");
}

static unsigned jobs_before(const struct variant *v)
{
	const struct plan_set own = variant_own_plans(v);

	return own.plans.count ? own.plans.items->index : 0;
}

int study_plan_script(const struct study *study, const struct variant *v,
		      const struct script *script, enum plan_purpose purpose, struct plan_set *set,
		      struct error *err)
{
	const struct command *command = study->command;
	const struct plan_request request = {
		.readonly = command->readonly,
		.resumes = command->resume,
		.resume_point = study->resume_point,
		.aux_path = command->aux_path,
		.scratch_prefix = command->scratch_prefix,
		.skip_files = command->parse_only || command->showcmd,
		.ceiling = study->ceiling,
		.purpose = purpose,
		.nonce = study->nonce,
		.open_traces = study->open_traces,
		.log_tag = tag_of(study, v),
		.jobs_before = script == &v->own_script ? jobs_before(v) : 0,
	};
	int status;

	pool_share(study->pool, true);
	status = plans_make(study->pool, script, &request, set, err);
	pool_share(study->pool, false);
	if (!status)
		return 0;
	return v->label ? fail_within(err, "%s: ", v->label) : -1;
}

void study_close(const struct study *study)
{
	vec_for_each(trace, &study->open_traces->list)
		close((*trace)->fd);
	if (study->hosts)
		hosts_close(study->hosts);
}

static int plan_variants(struct study *study, struct error *err)
{
	struct table warned = { 0 };

	for_each_variant(v, study) {
		int status;

		pool_share(study->pool, true);
		status = variant_make_scripts(study, v, err);
		pool_share(study->pool, false);
		if (status)
			return -1;
		if (!study->hosts &&
		    study_plan_script(study, v, &v->script, PLAN_TO_RUN, &v->set, err))
			return -1;
		vec_for_each(warning, &v->set.warnings)
			if (table_add(&warned, study->pool, *warning))
				*vec_push(study->pool, &study->warnings) = *warning;
	}
	return 0;
}

int study_plan(struct pool *pool, const struct command *command, struct hosts *hosts,
	       uint64_t nonce, const struct resume_point *resume_point, struct study *study,
	       struct error *err)
{
	bool failed;

	*study = (struct study){
		.pool = pool,
		.command = command,
		.runner = hosts ? &cluster_runner : &local_runner,
		.hosts = hosts,
		.nonce = nonce,
		.resume_point = resume_point,
		.ceiling = host_memory_ceiling(),
		.open_traces = pool_new(pool, struct open_traces, 1),
	};
	capacity_limit_pool(pool, study->ceiling);
	failed = study_add_steps(study, err) || (!hosts && capacity_check_counts(study, err)) ||
		 plan_variants(study, err) || study_check_sections(study, err);
	/* Once the runs begin, a limit could only lose their results. */
	pool->limit_bytes = 0;
	return failed ? -1 : study_check_steps(study, err);
}

static void show_progress(void *context, const struct progress *progress)
{
	progress_bar_show(context, progress->left_ns);
}

/* Returns whether the study goes on. */
static bool run_variant(struct study *study, const struct step *step, struct variant *v,
			const struct run_request *request, struct progress_bar *bar)
{
	struct run_outcome outcome;
	bool is_needed;

	bar->run_start_ns = monotonic_ns();
	if (study->runner->plan(study, v, step->purpose, request, &is_needed, &study->error))
		return false;
	if (!is_needed) {
		bar->progress.total -= step->is_reported;
		return true;
	}
	bar->running = step->is_reported ? v : NULL;
	bar->progress.label = step->label ? step->label : v->label;
	if (bar->screen)
		progress_bar_show(bar, NEVER);
	if (study->runner->run(study, request, &outcome, &study->error))
		return false;
	study->last = outcome;
	study->last_label = v->label;
	/* An interrupted run would look like a whole one beside others, so only a first is kept. */
	if (outcome.failed_jobs ||
	    (outcome.result.signal ? !bar->progress.done : step->is_reported)) {
		*vec_push(study->pool, &v->runs) =
			pool_copy(study->pool, &outcome.result, sizeof(outcome.result));
		bar->progress.done++;
	}
	return !outcome.failed_jobs && !outcome.error.code && !outcome.result.signal;
}

/* A machine's speed drifts over time, so the order of the runs must favour no point and no side. */
static bool run_pass(struct study *study, const struct step *step,
		     const struct run_request *request, struct progress_bar *bar)
{
	size_t *order = pool_new(study->pool, size_t, step->point_count);
	struct rng rng = { fresh_seed() };

	for (size_t i = 0; i < step->point_count; i++) {
		const size_t place = step->pass_count > 1 ? rng_below(&rng, i + 1) : i;

		order[i] = order[place];
		order[place] = i;
	}
	for (size_t i = 0; i < step->point_count; i++) {
		struct variant *sides = &step->variants[order[i] * step->side_count];
		const size_t first = rng_below(&rng, step->side_count);

		for (size_t k = 0; k < step->side_count; k++)
			if (!run_variant(study, step, &sides[(first + k) % step->side_count],
					 request, bar))
				return false;
	}
	return true;
}

void study_remove_files(void *context, const struct error *cause)
{
	struct study *study = context;

	(void)cause;
	if (!study->shares_files)
		return;
	for_each_variant(v, study) {
		const struct plan_set own = variant_own_plans(v);

		vec_for_each(plan, &own.plans)
			if (plan->file.unlink)
				layout_unlink(plan, v->runs_begun, &study->error);
	}
}

int study_run(struct study *study, const struct run_request *request, struct error *err)
{
	struct progress_bar bar = { .study = study, .progress.total = study->run_count };
	struct fatal_handler handler = { .run = study_remove_files, .context = study };
	struct run_request each = *request;
	bool goes_on = true;

	if (study->run_count > 1 || request->report.is_brief) {
		bar.screen = request->progress;
		each.report.formats = 0;
		each.show_progress = show_progress;
		each.progress_context = &bar;
	}
	fatal_push(&handler);
	vec_for_each(step, &study->steps) {
		if (!bar.progress.done)
			bar.start_ns = monotonic_ns();
		for (size_t pass = 0; goes_on && pass < step->pass_count; pass++)
			goes_on = run_pass(study, step, &each, &bar);
	}
	study->is_complete = goes_on;
	if (bar.width)
		fprintf(bar.screen, "%*s\r", bar.width, "");
	fatal_pop();
	study_remove_files(study, NULL);
	if (bar.progress.done)
		return 0;
	*err = study->error.code ? study->error : study->last.error;
	return -1;
}
