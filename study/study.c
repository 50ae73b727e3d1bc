/* Plans the variants of a study, and runs them in a fair order. */
#include "study/study.h"

#include "job/check/footprint.h"
#include "job/check/guard.h"
#include "lib/clock.h"
#include "lib/fatal.h"
#include "run/worker/layout.h"
#include "stats/join.h"
#include "study/capacity.h"

/* Every result stays in memory until the report. */
#define MOST_STUDY_RUNS 20000
/* An estimate of the time left looks at every variant, so it stands this long for each. */
#define ESTIMATE_LIFE_NS 10000

struct sequence {
	struct study *study;
	struct run_request request;
	struct rng rng;
	struct study_progress progress;
	uint64_t start_ns, run_start_ns, next_estimate_ns;
	const struct variant *running; /* NULL during the layout */
	FILE *screen;		       /* NULL for no progress */
	int width;		       /* of the bar that is showing */
};

static bool is_one_run(const struct study *study)
{
	return study->variant_count * study->pass_count == 1;
}

static uint64_t layout_bytes(const struct plan_set *set)
{
	uint64_t bytes = 0;
	size_t files;

	vec_for_each(plan, &set->plans)
		bytes += plan_layout_bytes(plan, &files);
	return bytes;
}

static void make_variant(const struct study *study, size_t point, const struct command_side *side,
			 struct variant *v)
{
	const setting_list settings = sweep_point(study->pool, &study->command->sweep, point);

	pool_share(study->pool, true);
	v->script = script_copy(&side->script);
	script_override_all(&v->script, &settings);
	pool_share(study->pool, false);
	vec_for_each(setting, &settings)
		v->point = pool_printf(study->pool, "%s%s%s=%s", v->point ? v->point : "",
				       v->point ? " " : "", setting->row->name, setting->value);
	v->label = side->name && v->point ? pool_printf(study->pool, "%s, %s", side->name, v->point)
		   : v->point		  ? v->point
					  : side->name;
}

/* What tells this run's logs from those of the others. */
static const char *tag_of(const struct study *study, const struct variant *v)
{
	const size_t index = (size_t)(v - study->variants);

	return pool_printf(
		study->pool, "%s%s%s",
		study->side_count == 1 ? ""
		: index % 2	       ? "-b"
				       : "-a",
		study_is_sweep(study)
			? pool_printf(study->pool, "-point%zu", index / study->side_count + 1)
			: "",
		study->pass_count > 1 ? pool_printf(study->pool, "-run%zu", v->runs_begun + 1)
				      : "");
}

static int plan_variant(const struct study *study, const struct variant *v,
			enum plan_purpose purpose, struct plan_set *set, struct error *err)
{
	const struct command *command = study->command;
	const struct plan_request request = {
		.readonly = command->readonly,
		.resumes = command->resume,
		.resume_point = study->resume_point,
		.aux_path = command->aux_path,
		.skip_files = command->parse_only || command->showcmd,
		.ceiling = study->ceiling,
		.purpose = purpose,
		.nonce = study->nonce,
		.open_traces = study->open_traces,
		.log_tag = tag_of(study, v),
	};
	int status;

	pool_share(study->pool, true);
	status = plans_make(study->pool, &v->script, &request, set, err);
	pool_share(study->pool, false);
	if (!status)
		return 0;
	return v->label ? fail_within(err, "%s: ", v->label) : -1;
}

/* Points that differ in how their files are made cannot share them. */
static int choose_layout(struct study *study, struct error *err)
{
	study->shares_files = study_is_sweep(study);
	vec_for_each(axis, &study->command->sweep.axes) {
		const char *name = axis->items->row->name;

		if (!text_has_word(
			    "overwrite fallocate create_fsync create_on_open create_serialize",
			    name))
			continue;
		study->shares_files = false;
		for_each_variant(v, study)
			vec_for_each(plan, &v->set.plans)
				if (!plan->file.unlink && !study->command->parse_only &&
				    !study->command->showcmd)
					return fail(
						err, EINVAL,
						"--sweep=%s acts only on new files; add unlink=1",
						name);
	}
	return 0;
}

void study_close(const struct study *study)
{
	vec_for_each(trace, &study->open_traces->list)
		close((*trace)->fd);
	if (study->hosts)
		hosts_close(study->hosts);
}

uint64_t study_fill_bytes(const struct study *study, const struct variant *v)
{
	struct plan_set set;
	struct error err;

	return study->shares_files && !plan_variant(study, v, PLAN_TO_LAY_OUT, &set, &err)
		       ? layout_bytes(&set)
		       : 0;
}

int study_plan(struct pool *pool, const struct command *command, struct hosts *hosts,
	       uint64_t nonce, const struct resume_point *resume_point, struct study *study,
	       struct error *err)
{
	struct table warned = { 0 };

	*study = (struct study){
		.pool = pool,
		.command = command,
		.hosts = hosts,
		.nonce = nonce,
		.resume_point = resume_point,
		.ceiling = footprint_ceiling(),
		.open_traces = pool_new(pool, struct open_traces, 1),
		.point_count = sweep_points(&command->sweep),
		.side_count = command->side_count,
		.pass_count = command->side_count > 1 ? command->pairs : command->repeat,
	};
	study->variant_count = study->point_count * study->side_count;
	if (study->variant_count * study->pass_count > MOST_STUDY_RUNS)
		return fail(err, EINVAL, "this makes %zu runs, and one command may make at most %d",
			    study->variant_count * study->pass_count, MOST_STUDY_RUNS);
	if (!hosts && capacity_check_plans(study, err))
		return -1;
	study->variants = pool_new(pool, struct variant, study->variant_count);
	for_each_variant(v, study) {
		const size_t index = (size_t)(v - study->variants);

		make_variant(study, index / study->side_count,
			     &command->sides[index % study->side_count], v);
		if (!hosts && plan_variant(study, v, PLAN_TO_RUN, &v->set, err))
			return -1;
		vec_for_each(warning, &v->set.warnings)
			if (table_add(&warned, pool, *warning))
				*vec_push(pool, &study->warnings) = *warning;
	}
	return choose_layout(study, err);
}

/* By the jobs' runtimes, or NEVER if one has none. */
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

/* A variant's last run tells best, then its plans, then the other runs. */
static uint64_t expected_ns(const struct variant *v, uint64_t usual_ns)
{
	if (v->runs.count)
		return v->runs.items[v->runs.count - 1]->elapsed_ns;
	return !v->set.plans.count || planned_ns(&v->set) == NEVER ? usual_ns : planned_ns(&v->set);
}

static void estimate_time_left(struct sequence *s, uint64_t now_ns, uint64_t run_left_ns)
{
	const size_t done = s->progress.done;
	const uint64_t in_run_ns = now_ns - s->run_start_ns;
	const uint64_t usual_ns = done ? (s->run_start_ns - s->start_ns) / done
				       : add_saturating(in_run_ns, run_left_ns);

	s->next_estimate_ns = now_ns + s->study->variant_count * ESTIMATE_LIFE_NS;
	s->progress.left_ns = 0;
	for_each_variant(v, s->study) {
		const uint64_t each_ns = expected_ns(v, usual_ns);
		uint64_t left_ns = mul_div(
			each_ns, s->study->pass_count - v->runs.count - (v == s->running), 1);

		if (v == s->running)
			left_ns = add_saturating(
				left_ns, run_left_ns != NEVER ? run_left_ns
					 : each_ns == NEVER   ? NEVER
							      : sub_saturating(each_ns, in_run_ns));
		s->progress.left_ns = add_saturating(s->progress.left_ns, left_ns);
	}
}

static void show_bar(struct sequence *s, uint64_t run_left_ns)
{
	const uint64_t now_ns = monotonic_ns();

	s->progress.spent_ns = now_ns - s->start_ns;
	if (now_ns >= s->next_estimate_ns)
		estimate_time_left(s, now_ns, run_left_ns);
	s->width = report_study_progress(s->screen, &s->progress, s->width);
}

static void show_progress(void *context, const struct progress *progress)
{
	show_bar(context, progress->left_ns);
}

/* Files come and go between runs, so each is planned afresh. Consent was given before the first. */
int study_plan_run(struct study *study, struct variant *v, enum plan_purpose purpose,
		   struct planned_run *run, struct error *err)
{
	struct plan_set *set = is_one_run(study) && purpose == PLAN_TO_RUN
				       ? &v->set
				       : pool_new(study->pool, struct plan_set, 1);

	if (set != &v->set && (plan_variant(study, v, purpose, set, err) ||
			       guard_plans(study->pool, set, SIGNATURES_ALWAYS, err)))
		return -1;
	*run = (struct planned_run){ v, purpose, set,
				     purpose != PLAN_TO_LAY_OUT || layout_bytes(set) };
	return 0;
}

int study_make_run(struct study *study, const struct planned_run *run,
		   const struct run_request *request, struct run_outcome *outcome,
		   struct error *err)
{
	if (run_plans(study->pool, run->set, request, outcome, err))
		return -1;
	run->variant->runs_begun += run->purpose != PLAN_TO_LAY_OUT;
	if (study->command->scratch_path)
		result_rename(study->pool, &outcome->result, study->command->scratch_path,
			      study->command->scratch_name);
	return 0;
}

/* Returns whether to go on. */
static bool run_variant(struct sequence *s, struct variant *v, enum plan_purpose purpose)
{
	struct study *study = s->study;
	struct error *err = &study->error;
	struct run_outcome outcome;
	struct planned_run run;
	bool keeps;

	s->run_start_ns = monotonic_ns();
	if (study->hosts ? hosts_plan_run(study->hosts, (size_t)(v - study->variants), purpose,
					  &s->request, &run.is_needed, err)
			 : study_plan_run(study, v, purpose, &run, err))
		return false;
	if (!run.is_needed)
		return true;
	s->running = purpose == PLAN_TO_LAY_OUT ? NULL : v;
	s->progress.label = purpose == PLAN_TO_LAY_OUT ? "laying out files" : v->label;
	if (s->screen)
		show_bar(s, NEVER);
	if (study->hosts ? hosts_make_run(study->hosts, &s->request, &outcome, err)
			 : study_make_run(study, &run, &s->request, &outcome, err))
		return false;
	study->last = outcome;
	study->last_label = v->label;
	/* A run that a signal cut short would pass for a whole one, so it is kept only alone. */
	keeps = outcome.failed_jobs ||
		(outcome.result.signal ? !s->progress.done : purpose != PLAN_TO_LAY_OUT);
	if (keeps) {
		*vec_push(study->pool, &v->runs) =
			pool_copy(study->pool, &outcome.result, sizeof(outcome.result));
		s->progress.done++;
	}
	return !outcome.failed_jobs && !outcome.error.code && !outcome.result.signal;
}

/* Neighbouring runs share the machine's moods, so the order must favour no point and no side. */
static bool run_pass(struct sequence *s)
{
	struct study *study = s->study;
	size_t *order = pool_new(study->pool, size_t, study->point_count);

	for (size_t i = 0; i < study->point_count; i++) {
		const size_t place = study->pass_count > 1 ? rng_below(&s->rng, i + 1) : i;

		order[i] = order[place];
		order[place] = i;
	}
	for (size_t i = 0; i < study->point_count; i++) {
		struct variant *sides = &study->variants[order[i] * study->side_count];
		const size_t first = rng_below(&s->rng, study->side_count);

		for (size_t k = 0; k < study->side_count; k++)
			if (!run_variant(s, &sides[(first + k) % study->side_count],
					 study->shares_files ? PLAN_TO_RUN_AND_KEEP : PLAN_TO_RUN))
				return false;
	}
	return true;
}

/* All the points of a sweep meet the same files: written once before, and removed once after. */
static bool lay_out_once(struct sequence *s)
{
	for_each_variant(v, s->study)
		if (!run_variant(s, v, PLAN_TO_LAY_OUT))
			return false;
	return true;
}

void study_remove_files(void *context, const struct error *cause)
{
	struct study *study = context;

	(void)cause;
	if (!study->shares_files)
		return;
	for_each_variant(v, study)
		vec_for_each(plan, &v->set.plans)
			if (plan->file.unlink)
				layout_unlink(plan, v->runs_begun, &study->error);
}

int study_run(struct study *study, const struct run_request *request, struct error *err)
{
	struct sequence s = {
		.study = study,
		.request = *request,
		.rng = { fresh_seed() },
		.progress.total = study->variant_count * study->pass_count,
		.start_ns = monotonic_ns(),
	};
	struct fatal_handler handler = { .run = study_remove_files, .context = study };
	bool goes_on;

	if (!is_one_run(study) || study_is_sweep(study) || study->command->mode == MODE_QUICK) {
		s.screen = request->progress;
		s.request.report.formats = 0;
		s.request.show_progress = show_progress;
		s.request.progress_context = &s;
	}
	fatal_push(&handler);
	goes_on = !study->shares_files || lay_out_once(&s);
	s.start_ns = monotonic_ns();
	for (size_t pass = 0; goes_on && pass < study->pass_count; pass++)
		goes_on = run_pass(&s);
	study->is_complete = goes_on;
	if (s.width)
		fprintf(s.screen, "%*s\r", s.width, "");
	fatal_pop();
	study_remove_files(study, NULL);
	if (s.progress.done)
		return 0;
	*err = study->error.code ? study->error : study->last.error;
	return -1;
}
