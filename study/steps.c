/* Turns a command into steps. A plain run, quick, a sweep, --repeat and compare differ only here.
 */
#include "study/study.h"

/* Every result stays in memory until the report. */
#define MOST_STUDY_RUNS 20000

static struct variant variant_of(struct pool *pool, const struct command_side *side,
				 setting_list overrides)
{
	struct variant v = { .sections = &side->script, .overrides = overrides };

	vec_for_each(setting, &overrides)
		v.point = pool_printf(pool, "%s%s%s=%s", v.point ? v.point : "", v.point ? " " : "",
				      setting->row->name, setting->value);
	v.label = side->name && v.point ? pool_printf(pool, "%s, %s", side->name, v.point)
		  : v.point		? v.point
					: side->name;
	return v;
}

static void add_step(struct study *study, struct step step)
{
	*vec_push(study->pool, &study->steps) = step;
	for (size_t i = 0; step.is_reported && i < step.point_count * step.side_count; i++) {
		step.variants[i].pass_count += step.pass_count;
		study->run_count += step.pass_count;
	}
}

/* A swept option that changes how files are created, so that the points cannot share them. */
static const char *swept_creation_option(const struct command *command)
{
	vec_for_each(axis, &command->sweep.axes)
		if (text_has_word(
			    "overwrite fallocate create_fsync create_on_open create_serialize",
			    axis->items->row->name))
			return axis->items->row->name;
	return NULL;
}

int study_add_steps(struct study *study, struct error *err)
{
	const struct command *command = study->command;
	const size_t sides = command->side_count, points = sweep_points(&command->sweep);
	const bool lays_out = study_is_sweep(study) && !swept_creation_option(command);

	study->point_count = points;
	study->side_count = sides;
	study->variant_count = points * sides;
	study->variants = pool_new(study->pool, struct variant, study->variant_count);
	for (size_t i = 0; i < study->variant_count; i++)
		study->variants[i] =
			variant_of(study->pool, &command->sides[i % sides],
				   sweep_point(study->pool, &command->sweep, i / sides));
	if (lays_out)
		add_step(study, (struct step){ study->variants, study->variant_count, 1, 1,
					       PLAN_TO_LAY_OUT, .label = "laying out files" });
	add_step(study, (struct step){ study->variants, points, sides,
				       sides > 1 ? command->pairs : command->repeat,
				       lays_out ? PLAN_TO_RUN_AND_KEEP : PLAN_TO_RUN,
				       .is_reported = true });
	if (study->run_count > MOST_STUDY_RUNS)
		return fail(err, EINVAL, "this makes %zu runs, and one command may make at most %d",
			    study->run_count, MOST_STUDY_RUNS);
	return 0;
}

int study_check_steps(struct study *study, struct error *err)
{
	const char *name = swept_creation_option(study->command);

	/* Not set before now, so that a fatal error in planning removes no file. */
	study->shares_files = study->steps.items->purpose == PLAN_TO_LAY_OUT;
	if (!name || study->command->parse_only || study->command->showcmd)
		return 0;
	for_each_variant(v, study)
		vec_for_each(plan, &v->set.plans)
			if (!plan->file.unlink)
				return fail(err, EINVAL,
					    "--sweep=%s acts only on new files; add unlink=1",
					    name);
	return 0;
}
