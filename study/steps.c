/* Turns a command into steps. A plain run, quick, a sweep, --repeat and compare differ only here.
 */
#include "study/study.h"

/* Every result stays in memory until the report. */
#define MOST_STUDY_RUNS 20000

static struct variant variant_of(struct pool *pool, const struct command_side *side,
				 setting_list overrides)
{
	struct variant v = { .sections = &side->script,
			     .part = PART_SWEPT,
			     .overrides = overrides };

	vec_for_each(setting, &overrides)
		v.point = pool_printf(pool, "%s%s%s=%s", v.point ? v.point : "", v.point ? " " : "",
				      setting->row->name, setting->value);
	v.label = side->name && v.point ? pool_printf(pool, "%s, %s", side->name, v.point)
		  : v.point		? v.point
					: side->name;
	return v;
}

/* The sections around the swept one are checked with its first point, or its last. */
static struct variant part_around(const struct study *study, enum part_of_job part, size_t side)
{
	const struct command_side *of = &study->command->sides[side];
	const size_t point = part == PART_BEFORE ? 0 : study->point_count - 1;

	return (struct variant){
		.sections = &of->script,
		.part = part,
		.overrides = study->variants[point * study->side_count].overrides,
		.label =
			pool_printf(study->pool, "%s%s%s the sweep", of->name ?: "",
				    of->name ? ", " : "", part == PART_BEFORE ? "before" : "after"),
	};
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
	const enum plan_purpose purpose = lays_out ? PLAN_TO_RUN_AND_KEEP : PLAN_TO_RUN;
	/* Only the hosts may know whether these parts have sections, so both always have a step. */
	const size_t around = command->sweep.section ? sides : 0;
	struct variant *before, *after;

	study->point_count = points;
	study->side_count = sides;
	study->variant_count = points * sides + 2 * around;
	study->variants = pool_new(study->pool, struct variant, study->variant_count);
	for (size_t i = 0; i < points * sides; i++)
		study->variants[i] =
			variant_of(study->pool, &command->sides[i % sides],
				   sweep_point(study->pool, &command->sweep, i / sides));
	before = study->variants + points * sides;
	after = before + around;
	for (size_t i = 0; i < around; i++) {
		before[i] = part_around(study, PART_BEFORE, i);
		after[i] = part_around(study, PART_AFTER, i);
	}
	if (around)
		add_step(study, (struct step){ before, 1, sides, 1, purpose, .is_reported = true });
	if (lays_out)
		add_step(study, (struct step){ study->variants, points * sides, 1, 1,
					       PLAN_TO_LAY_OUT, .label = "laying out files" });
	add_step(study, (struct step){ study->variants, points, sides,
				       sides > 1 ? command->pairs : command->repeat, purpose,
				       .is_reported = true });
	if (around)
		add_step(study, (struct step){ after, 1, sides, 1, purpose, .is_reported = true });
	if (study->run_count > MOST_STUDY_RUNS)
		return fail(err, EINVAL, "this makes %zu runs, and one command may make at most %d",
			    study->run_count, MOST_STUDY_RUNS);
	return 0;
}

int study_check_steps(struct study *study, struct error *err)
{
	const char *name = swept_creation_option(study->command);

	/* Not set before now, so that a fatal error in planning removes no file. */
	study->shares_files = study_is_sweep(study) && !name;
	if (!name || study->command->parse_only || study->command->showcmd)
		return 0;
	for_each_variant(v, study) {
		const struct plan_set own = variant_own_plans(v);

		vec_for_each(plan, &own.plans)
			if (v->part == PART_SWEPT && !plan->file.unlink)
				return fail(err, EINVAL,
					    "--sweep=%s acts only on new files; add unlink=1",
					    name);
	}
	return 0;
}
