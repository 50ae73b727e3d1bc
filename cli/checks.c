/* Checks a study before any I/O. */
#include "cli/checks.h"

#include "cli/help.h"
#include "job/check/consent.h"
#include "job/check/guard.h"
#include "job/check/outputs.h"
#include "job/check/ownership.h"
#include "job/parse/no_effect.h"
#include "study/capacity.h"

/* A script may make its trigger file with echo, before brio has looked. */
#define LONGEST_TRIGGER_NOTE 64

static unsigned ddirs_of(const struct plan_set *set)
{
	unsigned ddirs = 0;

	vec_for_each(plan, &set->plans)
		ddirs |= plan->workload.ddirs;
	return ddirs;
}

/* The rules of --fail-if apply to the new side, which is the last. */
static int check_rules(const struct study *study, const struct comparison_request *gate,
		       struct error *err)
{
	if (!(ddirs_of(&study->variants[0].set) &
	      ddirs_of(&study->variants[study->side_count - 1].set)) &&
	    study->side_count > 1)
		return fail(
			err, EINVAL,
			"the two sides have no direction in common, so nothing can be compared");
	vec_for_each(rule, &gate->rules) {
		bool applies = false;

		for (size_t i = study->side_count - 1; i < study->variant_count;
		     i += study->side_count)
			applies |= gate_rule_applies(rule, &study->variants[i].set);
		if (!applies && rule_check_direction(study->pool, rule, err))
			return -1;
		if (!applies)
			return fail(
				err, EINVAL, "%s: no job%s%s measures that metric%s",
				rule_location(study->pool, rule), rule->job ? " named " : "",
				rule->job ? rule->job : "",
				rule->job || rule->origin
					? "; under group_reporting, name the group's first job, and in a comparison, a job of the new side"
					: "");
	}
	return 0;
}

/*
 * Compares "count" pairs, "stride" apart. If all differ only in options with no effect, names
 * those.
 */
static const char *same_work(const struct study *study, const struct variant *one,
			     const struct variant *other, size_t count, size_t stride)
{
	const char *phrase = NULL;

	for (size_t i = 0; i < count && (phrase || !i); i++)
		phrase = difference_without_effect(study->pool, &one[i * stride].script,
						   &other[i * stride].script);
	return phrase;
}

/* Refuses variants that do the same work: their noise would look like the option's effect. */
static int check_variants_differ(const struct study *study, struct error *err)
{
	const struct variant *variants = study->variants;
	const size_t sides = study->side_count;
	const char *phrase =
		sides > 1 ? same_work(study, variants, variants + 1, study->point_count, sides)
			  : NULL;
	size_t period = study->point_count;

	if (phrase)
		return fail(err, EINVAL, "the two sides differ only in %s", phrase);
	vec_for_each(axis, &study->command->sweep.axes) {
		period /= axis->count;
		for (size_t point = period; period && point < study->point_count; point++) {
			const struct variant *v = &variants[point * sides],
					     *before = v - period * sides;

			if (point / period % axis->count &&
			    (phrase = same_work(study, before, v, sides, 1)))
				return fail(err, EINVAL,
					    "--sweep: the points %s and %s differ only in %s",
					    before->point, v->point, phrase);
		}
	}
	return 0;
}

/* brio removes the trigger file when the trigger fires, so the file must hold no data. */
static int check_trigger_file(const struct command *command, const struct variant *v,
			      struct error *err)
{
	const char *path = command->trigger_file;
	struct target target;

	if (target_probe(path, &target, err) || plans_check_output(&v->set, &v->script, path, err))
		return -1;
	if (target.kind != TARGET_MISSING &&
	    (target.bytes > (command->readonly ? 0 : LONGEST_TRIGGER_NOTE) || !target.inode))
		return fail(err, EPERM, "%s would be removed, and it holds data%s", path,
			    command->readonly ? ", which --readonly protects" : "");
	return 0;
}

/* A host's logs are for the controller to check, since that is where they go. */
static int check_variant(const struct study *study, const struct variant *v,
			 const struct outputs *outputs, struct error *err)
{
	if (!v->set.plans.count)
		return fail(
			err, EINVAL,
			"no job was given: name a job file, or start one with --name; see --help");
	if (profile_claim_files(study->command, &v->set, err) ||
	    outputs_check_jobs(outputs, &v->set, &v->script, err))
		return -1;
	if (study->command->trigger_file && check_trigger_file(study->command, v, err))
		return fail_within(err, "--trigger-file: ");
	return v->script.expansion->host.name ? 0 : logs_check_paths(&v->set, study->command, err);
}

static int check_here(struct study *study, const struct outputs *outputs,
		      const struct comparison_request *gate, FILE *out, struct error *err)
{
	const struct command *command = study->command;
	text_list questions = { 0 };
	int status = 0;

	if (command->warnings_fatal && study->warnings.count)
		return fail(err, EINVAL, "%s (--warnings-fatal)", study->warnings.items[0]);
	for_each_variant(v, study)
		if (command->showcmd && v->own_script.sections.count)
			help_show_command(out, &v->own_script);
	if (command->showcmd || command->parse_only)
		return 0;
	for_each_variant(v, study)
		if (check_variant(study, v, outputs, err))
			return -1;
	if (check_rules(study, gate, err) || capacity_check_runs(study, err) ||
	    check_variants_differ(study, err))
		return -1;
	for_each_variant(v, study) {
		if (!status && (guard_plans(study->pool, &v->set, command->signature_answer, err) ||
				ownership_check(&v->set, err)))
			status = -1;
		vec_for_each(question, &v->set.questions)
			text_list_add(study->pool, &questions, *question);
	}
	for (enum part_of_job part = PART_BEFORE; command->dry_run && part <= PART_AFTER; part++)
		for_each_variant(v, study)
			if (v->part == part)
				dry_run_print(out, study, v);
	/* On a host, the controller asks the user for consent. */
	if (status || command->script.expansion->host.name)
		return status;
	return consent_ask(&questions, command->dry_run, err);
}

int study_check(struct study *study, const struct outputs *outputs,
		const struct comparison_request *gate, FILE *out, struct error *err)
{
	if (!study->hosts)
		return check_here(study, outputs, gate, out, err);
	vec_for_each(host_group, &study->command->clients.host_groups)
		vec_for_each(file, &host_group->files.list)
			if (outputs_check_input(outputs, input_path(file->name), err))
				return -1;
	return hosts_check(study->hosts, out, &study->warnings, err);
}
