/*
 * Turns --fail-if and its related flags into a comparison request, and the verdict into an exit
 * status.
 */

#include "cli/subcommands.h"
#include "workload/tree.h"

int gate_request(struct pool *pool, const struct command *command,
		 struct comparison_request *request, struct error *err)
{
	const bool compares = command->mode == MODE_COMPARE ||
			      command->mode == MODE_COMPARE_SAVED || command->mode == MODE_TREND;

	*request = (struct comparison_request){
		.trusts_few_runs = command->trust_single_runs,
		.trusts_environments = command->trust_environments,
		.inconclusive_is = command->on_inconclusive,
	};
	vec_for_each(text, &command->fail_if)
		if (rule_parse(pool, *text, vec_push(pool, &request->rules), err))
			return fail_within(err, "--fail-if=%s: ", *text);
	if (job_rules_gather(pool, command, request, err))
		return -1;
	/* A controller has checked this, with the rules of all its hosts. */
	if (command->on_inconclusive && !compares && !has_limits(request) &&
	    !command->script.expansion->host.name)
		return fail(err, EINVAL,
			    "--on-inconclusive needs something to judge: compare, or --fail-if");
	vec_for_each(rule, &request->rules) {
		if (rule->is_relative && !compares)
			return fail(err, EINVAL,
				    "%s: a change needs a base: use brio compare, or give a limit",
				    rule_location(pool, rule));
	}
	return 0;
}

static bool plan_has_direction(const struct plan *plan, unsigned direction)
{
	const enum shown_directions shown = plan->style.directions;
	const struct tree *tree = plan->workload.tree;

	if (direction == DIRECTION_SYNC)
		return plan_writes(plan) && !tree;
	if (direction == DDIR_MIXED)
		return shown != DIRECTIONS_APART;
	if (tree || direction >= FIRST_FILE_OP)
		return tree && shown != DIRECTIONS_MIXED && direction_is_op(direction, tree->ops);
	return shown != DIRECTIONS_MIXED && (workload_has(&plan->workload, direction) ||
					     (direction == DDIR_READ && plan->verify.enabled));
}

static bool plan_moves_data(const struct plan *plan)
{
	const struct tree *tree = plan->workload.tree;

	if (tree)
		return (tree->ops & FILE_OPS_WITH_DATA) && (tree->sizes.max || tree_is_real(tree));
	return !(plan->engine->flags & ENGINE_NO_DATA);
}

bool gate_rule_applies(const struct rule *rule, const struct plan_set *set)
{
	const char *reported_name = "";

	vec_for_each(plan, &set->plans) {
		const struct measure_policy *m = &plan->measure;

		if (!plan->index || !plan->group_reporting || plan[-1].group != plan->group)
			reported_name = plan->name;
		if (plan->reporting.hidden ||
		    (rule->metric.kind > METRIC_BANDWIDTH && !m->clat && !m->lat) ||
		    (rule->metric.kind == METRIC_BANDWIDTH && !plan_moves_data(plan)))
			continue;
		for (unsigned direction = 0; direction < DIRECTION_COUNT; direction++)
			if (rule_covers(rule, reported_name, direction) &&
			    plan_has_direction(plan, direction))
				return true;
	}
	return false;
}

int gate_conclude(const struct command *command, const struct comparison *comparison)
{
	const enum gate verdict = gate_outcome(comparison, comparison->verdict);

	if (comparison->error) {
		report_verdict(stderr, comparison);
		return EXIT_ERROR;
	}
	if (verdict > GATE_PASS && (command->output || !(command->output_formats & REPORT_NORMAL)))
		report_verdict(stderr, comparison);
	return verdict == GATE_REGRESSION     ? EXIT_REGRESSION
	       : verdict == GATE_INCONCLUSIVE ? EXIT_INCONCLUSIVE
					      : 0;
}
