/* What a saved report holds around its run: repetitions, and a comparison. */
#include "report/saved/saved.h"
#include "result/import/import.h"
#include "result/qualification.h"

static result_list read_runs(struct reader *r, const struct node *array)
{
	result_list runs = { 0 };

	if (count_of(array) > MOST_RUNS)
		reject(r, "\"%s\" has more than %d runs", array->key, MOST_RUNS);
	for (size_t i = 0; i < count_of(array) && !r->failed; i++) {
		const struct node *report = as_kind(r, item_at(array, i), NODE_OBJECT);
		const struct node *brio = member(report, "brio");

		if (member(brio, "repetitions") || member(brio, "comparison"))
			reject(r, "it has runs of its own");
		read_run(r, report, vec_push(r->pool, &runs));
		if (r->failed)
			error_prepend(r->err, "item %zu of \"%s\": ", i + 1, array->key);
	}
	return runs;
}

static struct side read_side(struct reader *r, const struct node *node)
{
	return (struct side){ member(node, "name") ? get_text(r, node, "name") : NULL,
			      read_runs(r, get_array(r, node, "runs")) };
}

static enum gate read_gate(struct reader *r, const struct node *node, const char *key)
{
	const char *name = get_text(r, node, key);

	for (unsigned gate = GATE_UNJUDGED; gate <= GATE_REGRESSION; gate++)
		if (!strcmp(name, gate_name(gate)))
			return gate;
	reject(r, "\"%s\" has \"%s\", which is no verdict", key, name);
	return GATE_UNJUDGED;
}

static void read_details(struct reader *r, const struct node *node, struct rule *rule)
{
	const struct node *jobs = get_array(r, node, "jobs");

	rule->words = member(node, "words") ? get_text(r, node, "words") : NULL;
	for_each_node(job, jobs)
		rule_add_job(r->pool, rule, as_text(r, job));
}

static struct profile read_profile(struct reader *r, const struct node *check,
				   const struct node *names)
{
	struct profile profile = { .name = get_text(r, check, "profile"),
				   .is_built_in = get_bool(r, check, "built_in") };

	for_each_node(item, names) {
		const char *text = get_text(r, item, "text");
		struct rule *figure = vec_push(r->pool, &profile.figures);

		if (!r->failed && rule_parse_figure(r->pool, text, figure, r->err))
			r->failed = fail_within(r->err, "its figure \"%s\": ", text);
		read_details(r, item, figure);
	}
	return profile;
}

/* Only the request: the verdict is worked out again from the runs. */
static const struct comparison_request *read_comparison(struct reader *r, const struct node *node,
							const struct node *check,
							const struct result *result)
{
	const struct node *rules = get_array(r, node, "rules");
	const struct node *details = get_array(r, node, "rule_details");
	struct comparison_request request = {
		.base = read_side(r, get_object(r, node, "base")),
		.new = read_side(r, get_object(r, node, "new")),
		.paired = get_bool(r, node, "paired"),
		.is_cut_short = get_bool(r, node, "cut_short"),
		.trusts_few_runs = get_bool(r, node, "trusts_few_runs"),
		.trusts_environments = get_bool(r, node, "trusts_environments"),
		.inconclusive_is = read_gate(r, node, "inconclusive_is"),
	};

	for_each_node(item, rules) {
		const char *text = as_text(r, item);

		if (!r->failed &&
		    rule_parse(r->pool, text, vec_push(r->pool, &request.rules), r->err))
			r->failed = fail_within(r->err, "its rule \"%s\": ", text);
	}
	for (size_t i = 0; i < count_of(details) && i < request.rules.count; i++)
		read_details(r, item_at(details, i), &request.rules.items[i]);
	if (check && !request.base.name)
		request.profile = read_profile(r, check, get_array(r, node, "figure_names"));
	if (result && !request.base.name && !request.new.runs.count)
		request.new.runs = runs_of(result);
	if (!request.new.runs.count || !request.base.name != !request.base.runs.count ||
	    (request.base.name && !request.new.name))
		reject(r, "a side of its comparison has no name or no runs");
	if (request.paired && request.base.runs.count != request.new.runs.count)
		reject(r, "its comparison is paired, but the sides differ in their number of runs");
	return pool_copy(r->pool, &request, sizeof(request));
}

void read_saved(struct reader *r, const struct node *report, struct saved *saved)
{
	const struct node *brio, *comparison;

	check_version(r, report);
	brio = get_object(r, report, "brio");
	comparison = get_object(r, brio, "comparison");
	if (member(brio, "trend"))
		reject(r, "it holds a trend, not a result");
	if (member(brio, "qualification")) {
		saved->qualification = qualification_read(r, brio);
		return;
	}
	if (jobs_of(report) || !comparison) {
		struct result *result = pool_new(r->pool, struct result, 1);
		result_list repetitions;

		read_run(r, report, result);
		repetitions = read_runs(r, get_array(r, brio, "repetitions"));
		result->repetitions.items = repetitions.items;
		result->repetitions.count = result->repetitions.room = repetitions.count;
		saved->result = result;
	}
	if (comparison)
		saved->comparison =
			read_comparison(r, comparison, get_object(r, brio, "check"), saved->result);
}
