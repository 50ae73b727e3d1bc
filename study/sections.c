/*
 * A sweep that is limited to one section. Each variant is checked as the whole job file, in which a
 * section finds the files that earlier ones make, and then runs only its own sections.
 */
#include <inttypes.h>

#include "study/study.h"

static const char *own_value(const struct section *section, const char *name)
{
	const char *value = NULL;

	vec_for_each(setting, &section->settings)
		if (!strcmp(setting->row->name, name))
			value = setting->value;
	return value;
}

static const char *name_of(const struct section *section)
{
	return own_value(section, "name") ?: section->title;
}

/* Shares the sections with the script. */
static struct script slice(const struct script *script, size_t first, size_t end)
{
	struct script part = *script;

	part.sections.items = vec_from(&script->sections, first);
	part.sections.count = part.sections.room = end - first;
	return part;
}

static int find_swept(const struct script *script, const char *name, size_t *first, size_t *end,
		      struct error *err)
{
	text_list names = { 0 };

	*first = *end = 0;
	for (size_t i = 0; i < script->sections.count; i++) {
		const char *own = name_of(&script->sections.items[i]);

		text_list_add(script->pool, &names, pool_strdup(script->pool, own));
		if (strcmp(own, name) != 0)
			continue;
		if (*end && *end != i)
			return fail(
				err, EINVAL,
				"--sweep: other jobs lie between those named %s; give each its own name",
				name);
		*first = *end ? *first : i;
		*end = i + 1;
	}
	return *end ? 0
		    : fail(err, EINVAL, "--sweep: no section is named %s; the sections are: %s",
			   name, names.count ? text_join(script->pool, &names, ", ") : "none");
}

/* A job of an earlier run has ended, so nothing need wait for it. */
static void drop_finished_waitees(const struct script *part)
{
	struct table names = { 0 };

	for (size_t i = 0; i < part->sections.count; i++) {
		const char *waitee = own_value(&part->sections.items[i], "wait_for");
		struct script one = slice(part, i, i + 1);

		if (waitee && !table_find(&names, waitee))
			script_override(&one, &(struct setting){ option_find("wait_for"), "",
								 .origin = "--sweep" });
		table_add(&names, part->pool, name_of(&part->sections.items[i]));
	}
}

int variant_make_scripts(const struct study *study, struct variant *v, struct error *err)
{
	const char *name = study->command->sweep.section;
	size_t first = 0, end = v->sections->sections.count;
	struct script swept;

	v->script = script_copy(v->sections);
	if (name && !study->hosts && find_swept(&v->script, name, &first, &end, err))
		return -1;
	swept = slice(&v->script, first, end);
	script_override_all(&swept, &v->overrides);
	v->first_section = v->part == PART_BEFORE ? 0 : v->part == PART_SWEPT ? first : end;
	swept = slice(&v->script, v->first_section,
		      v->part == PART_BEFORE  ? first
		      : v->part == PART_SWEPT ? end
					      : v->script.sections.count);
	v->own_script = name ? script_copy(&swept) : swept;
	if (name)
		drop_finished_waitees(&v->own_script);
	return 0;
}

struct plan_set variant_own_plans(const struct variant *v)
{
	struct plan_set own = v->set;

	own.plans.count = 0;
	vec_for_each(plan, &v->set.plans) {
		const size_t section = (size_t)(plan->section - v->script.sections.items);

		if (section < v->first_section)
			own.plans.items++;
		else if (section < v->first_section + v->own_script.sections.count)
			own.plans.count++;
	}
	return own;
}

static bool waits_for(const struct plan_set *set, const struct plan *plan, const struct plan *other)
{
	while (plan->control.waits && plan->section != other->section)
		plan = &set->plans.items[plan->control.waitee];
	return plan->section == other->section;
}

/*
 * A job that the job file runs beside the swept one now runs apart from it. That suits one with an
 * amount of work or a steady state to reach, such as preconditioning with no stonewall after it.
 * Any other time_based one may be a load that the measurement is about.
 */
static int check_neighbours(struct study *study, struct variant *v, struct error *err)
{
	const struct plan_set own = variant_own_plans(v);
	const struct plan *first = own.plans.items, *last = first + own.plans.count - 1;

	vec_for_each(plan, &v->set.plans) {
		const bool is_before = plan < first;
		const struct plan *earlier = is_before ? plan : last,
				  *later = is_before ? first : plan;
		char *warning;

		if ((!is_before && plan <= last) || earlier->stage != later->stage ||
		    waits_for(&v->set, later, earlier))
			continue;
		if (plan->workload.endless && !plan->reporting.steady.duration_ns)
			return fail(
				err, EINVAL,
				"--sweep: job %s is time_based and runs beside %s, so it cannot run once; add stonewall to job %s to run them in turn, or sweep with no section's name",
				plan->name, first->name, later->name);
		warning = pool_printf(
			study->pool,
			"--sweep: job %s runs once, %s the points, and not beside %s; add stonewall to job %s to say so",
			plan->name, is_before ? "before" : "after", first->name, later->name);
		text_list_add(study->pool, &study->warnings, warning);
		text_list_add(study->pool, &v->set.warnings, warning);
	}
	return 0;
}

/* In one run, a writer takes a verify_interval that suits its readers. In separate runs it cannot.
 */
static int check_verify_intervals(const struct study *study, const struct variant *v, size_t end,
				  struct error *err)
{
	const struct script start = slice(&v->script, 0, end);
	struct plan_set set;
	bool has_readers = false;

	vec_for_each(plan, &v->set.plans)
		has_readers |= plan->verify.has_sources;
	if (!has_readers)
		return 0;
	if (study_plan_script(study, v, &start, PLAN_TO_RUN, &set, err))
		return -1;
	vec_for_each(plan, &set.plans) {
		const uint64_t needed = v->set.plans.items[plan->index].verify.format.cell_bytes;

		if (plan->verify.stamps && plan->verify.format.cell_bytes != needed)
			return fail(
				err, EINVAL,
				"--sweep: at %s, a later job cannot verify the blocks of job %s; give that job verify_interval=%" PRIu64,
				v->point, plan->name, needed);
	}
	return 0;
}

int study_check_sections(struct study *study, struct error *err)
{
	if (!study->command->sweep.section || study->hosts)
		return 0;
	for_each_variant(v, study)
		if (v->part == PART_SWEPT &&
		    (check_neighbours(study, v, err) ||
		     check_verify_intervals(study, v, v->first_section, err) ||
		     check_verify_intervals(study, v,
					    v->first_section + v->own_script.sections.count, err)))
			return -1;
	return 0;
}
