/* Pairs the subjects of two sides, measures each change, and gives the verdict. doc/ci.md. */
#include "report/runs/comparison.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>

#include "lib/table.h"
#include "report/runs/differences.h"

#define DEFAULT_THRESHOLD 0.9

typedef VEC(const struct rule *) rule_refs;

struct judge {
	struct pool *pool;
	struct comparison *c;
	const struct comparison_request *request;
	struct summary base, new;
	rule_refs general_rules; /* those that name no job */
	struct table job_rules;	 /* the rule_refs of each job that is named */
	bool *rule_used;
	bool is_partial;  /* a run failed or was cut short, so nothing can be judged */
	bool is_unlike;	  /* the machines differ, so no change can be */
	bool has_gap;	  /* something that should be judged is missing on one side */
	bool has_too_few; /* runs, for a rule */
};

static const struct metric shown[] = {
	{ METRIC_IOPS, 0 },
	{ METRIC_BANDWIDTH, 0 },
	{ METRIC_MEAN_LATENCY, 0 },
	{ METRIC_PERCENTILE, 99 },
};

static const struct rule defaults[] = {
	[METRIC_IOPS] = { "iops<-10%",
			  "<-10%",
			  NULL,
			  ANY_DIRECTION,
			  { METRIC_IOPS, 0 },
			  false,
			  true,
			  DEFAULT_THRESHOLD },
	[METRIC_BANDWIDTH] = { "bw<-10%",
			       "<-10%",
			       NULL,
			       ANY_DIRECTION,
			       { METRIC_BANDWIDTH, 0 },
			       false,
			       true,
			       DEFAULT_THRESHOLD },
};

#define note(j, ...) (*vec_push((j)->pool, &(j)->c->notes) = pool_printf((j)->pool, __VA_ARGS__))

static bool is_same_metric(struct metric a, struct metric b)
{
	return a.kind == b.kind && a.percent == b.percent;
}

static void index_rules(struct judge *j)
{
	vec_for_each(rule, &j->request->rules) {
		rule_refs *list = &j->general_rules;

		if (rule->job) {
			void **place = table_place(&j->job_rules, j->pool, rule->job);

			list = *place = *place ? *place : pool_new(j->pool, rule_refs, 1);
		}
		*vec_push(j->pool, list) = rule;
	}
}

static int by_address(const void *a, const void *b)
{
	const struct rule *x = *(const struct rule *const *)a, *y = *(const struct rule *const *)b;

	return (x > y) - (x < y);
}

/* In the order in which they were given. */
static rule_refs rules_covering(const struct judge *j, const struct subject *subject)
{
	const rule_refs *lists[] = { &j->general_rules, table_find(&j->job_rules, subject->job) };
	rule_refs rules = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(lists) && lists[i]; i++)
		vec_for_each(rule, lists[i])
			if (rule_covers(*rule, subject->job, subject->direction))
				*vec_push(j->pool, &rules) = *rule;
	if (rules.count)
		qsort(rules.items, rules.count, sizeof(const struct rule *), by_address);
	return rules;
}

static enum gate beyond(const struct rule *rule, double value)
{
	return (rule->fails_above ? value > rule->limit : value < rule->limit) ? GATE_REGRESSION
									       : GATE_PASS;
}

static enum gate verdict_of(struct judge *j, const struct change *change)
{
	const struct rule *rule = change->rule;

	if (!rule)
		return GATE_UNJUDGED;
	if (j->is_partial)
		return GATE_INCONCLUSIVE;
	if (!rule->is_relative)
		return beyond(rule, change->new.median);
	if (j->is_unlike)
		return GATE_INCONCLUSIVE;
	if (change->shift.bounded)
		return shift_judge(&change->shift, rule->limit);
	j->has_too_few = true;
	return j->request->trusts_few_runs ? beyond(rule, change->shift.ratio) : GATE_INCONCLUSIVE;
}

/* Returns false if a side lacks the figure. */
static bool add_change(struct judge *j, const struct subject *base, const struct subject *new,
		       struct metric metric, const struct rule *rule)
{
	const size_t runs = j->request->new.runs.count;
	struct change change = { .subject = new, .metric = metric, .rule = rule };

	change.new = spread_of(j->pool, new, metric);
	if (base)
		change.base = spread_of(j->pool, base, metric);
	if (!change.new.count || (!change.base.count && (!rule || rule->is_relative)))
		return false;
	if (change.base.count) {
		change.base_subject = base;
		change.shift = j->request->paired && change.base.count == change.new.count &&
					       (change.new.count == runs || j->is_partial)
				       ? shift_of_pairs(change.base.values, change.new.values,
							change.new.count)
				       : shift_of_samples(change.base.values, change.base.count,
							  change.new.values, change.new.count);
	}
	change.verdict = verdict_of(j, &change);
	*vec_push(j->pool, &j->c->changes) = change;
	return true;
}

static double bytes_per_io(const struct subject *subject)
{
	return subject->readings.items->bytes_per_sec / subject->readings.items->ios_per_sec;
}

/* Between I/Os of different sizes, fewer IOPS may well be more throughput. */
static const struct rule *default_rule(const struct judge *j, const struct subject *base,
				       const struct subject *new, struct metric metric)
{
	if (j->request->rules.count || metric.kind > METRIC_BANDWIDTH ||
	    new->direction == DIRECTION_SYNC)
		return NULL;
	if (metric.kind == METRIC_IOPS && bytes_per_io(base) && bytes_per_io(new) &&
	    fabs(bytes_per_io(new) / bytes_per_io(base) - 1) > 1 - DEFAULT_THRESHOLD)
		return NULL;
	return &defaults[metric.kind];
}

static void apply_rule(struct judge *j, const struct subject *base, const struct subject *new,
		       const struct rule *rule)
{
	if (add_change(j, base, new, rule->metric, rule)) {
		j->rule_used[rule - j->request->rules.items] = true;
	} else if (base || !rule->is_relative) {
		note(j, "%s has no %s in some run, so %s cannot judge it.",
		     subject_key(j->pool, new), metric_name(rule->metric).text, rule->text);
		j->has_gap = true;
	}
}

/* The figures that are always shown, each under its rules if it has any, and then the others. */
static void compare_subject(struct judge *j, const struct subject *base, const struct subject *new)
{
	const rule_refs rules = rules_covering(j, new);
	bool *applied = pool_new(j->pool, bool, rules.count);

	for (size_t m = 0; m <= ARRAY_SIZE(shown); m++) {
		const bool is_rest = m == ARRAY_SIZE(shown);
		bool has_rule = false;

		for (size_t r = 0; r < rules.count; r++) {
			const struct rule *rule = rules.items[r];

			if (applied[r] || !(is_rest || is_same_metric(rule->metric, shown[m])))
				continue;
			apply_rule(j, base, new, rule);
			has_rule = applied[r] = true;
		}
		if (base && !is_rest && !has_rule)
			add_change(j, base, new, shown[m], default_rule(j, base, new, shown[m]));
	}
}

/* Two job files often name one workload differently. */
static bool matches_by_position(const struct summary *base, const struct summary *new,
				const struct table *unmatched, struct pool *pool)
{
	if (base->subjects.count != new->subjects.count)
		return false;
	for (size_t i = 0; i < new->subjects.count; i++)
		if (table_find(unmatched, subject_key(pool, &new->subjects.items[i])) ||
		    base->subjects.items[i].direction != new->subjects.items[i].direction)
			return false;
	return true;
}

static void compare_sides(struct judge *j)
{
	const struct summary base = j->base, new = j->new;
	struct table unmatched = { 0 };

	vec_for_each(subject, &base.subjects)
		*table_place(&unmatched, j->pool, subject_key(j->pool, subject)) = subject;
	if (new.subjects.count && matches_by_position(&base, &new, &unmatched, j->pool)) {
		note(j, "The jobs have different names, and were matched in order.");
		for (size_t i = 0; i < new.subjects.count; i++)
			compare_subject(j, &base.subjects.items[i], &new.subjects.items[i]);
		return;
	}
	vec_for_each(subject, &new.subjects) {
		void **place = table_place(&unmatched, j->pool, subject_key(j->pool, subject));

		if (!*place && j->request->base.name)
			note(j, "Only the new side has %s.", subject_key(j->pool, subject));
		compare_subject(j, *place, subject);
		*place = NULL;
	}
	vec_for_each(subject, &base.subjects) {
		if (!table_find(&unmatched, subject_key(j->pool, subject)))
			continue;
		note(j, "Only the base has %s.", subject_key(j->pool, subject));
		j->has_gap |= !j->request->rules.count || rules_covering(j, subject).count;
	}
}

static bool is_idle(const struct job_result *job)
{
	uint64_t ios = 0;

	for (unsigned d = 0; d < RESULT_DDIRS; d++)
		ios += job->ddir[d].ios;
	return !ios && !option_text_of(&job->options, "create_only");
}

/* A run without I/O has no figures, and must not pass for want of them. */
static void find_idle_jobs(struct judge *j)
{
	vec_for_each(run, &j->request->new.runs) {
		for (const struct job_result *job = run->jobs; job < run->jobs + run->job_count;
		     job++) {
			const bool is_judged = !j->request->rules.count || j->general_rules.count ||
					       table_find(&j->job_rules, job->name);

			if (is_judged && is_idle(job)) {
				note(j, "Job %s did no I/O.", job->name);
				j->has_gap = true;
				return;
			}
		}
	}
}

static bool is_whole(const struct side *side)
{
	vec_for_each(run, &side->runs)
		if (run->signal || result_failure(run))
			return false;
	return true;
}

static const char *method_of(struct pool *pool, const struct comparison_request *request)
{
	const size_t base = request->base.runs.count, new = request->new.runs.count;

	if (!request->base.name)
		return new == 1 ? "one run" : pool_printf(pool, "the median of %zu runs", new);
	if (request->paired)
		return pool_printf(pool, "%zu interleaved pair%s", new, new == 1 ? "" : "s");
	return pool_printf(pool, "%zu saved run%s against %zu", base, base == 1 ? "" : "s", new);
}

static void note_method(struct judge *j)
{
	const struct comparison_request *request = j->request;

	if (j->is_partial)
		note(j, "A run failed or was interrupted, so nothing is judged.");
	else if (j->has_too_few && request->trusts_few_runs)
		note(j,
		     "These runs are too few to tell a change from noise, and were judged as they stand.");
	else if (j->has_too_few && request->paired)
		note(j,
		     "Too few runs to tell a change from noise: it takes at least %d pairs, and 20 is better.",
		     FEWEST_PAIRS);
	else if (j->has_too_few)
		note(j,
		     "Too few runs to tell a change from noise: save at least 3 on each side with --repeat, or add --trust-single-runs.");
	else if (request->base.name && !request->paired)
		note(j,
		     "Saved runs were not interleaved, so any drift of the machine between them counts as a change.");
}

static void conclude(struct judge *j)
{
	struct comparison *c = j->c;
	const struct change *worst = NULL;
	size_t judged = 0, alike = 0;

	c->verdict = j->is_partial || j->has_gap ? GATE_INCONCLUSIVE : GATE_PASS;
	vec_for_each(change, &c->changes)
		c->verdict = change->verdict > c->verdict ? change->verdict : c->verdict;
	vec_for_each(change, &c->changes) {
		judged += change->rule != NULL;
		alike += change->verdict == c->verdict;
		worst = !worst && change->rule && change->verdict == c->verdict ? change : worst;
	}
	if (c->verdict == GATE_PASS)
		c->headline =
			pool_printf(j->pool, "Pass: %zu figure%s judged, and within the rules.",
				    judged, judged == 1 ? "" : "s");
	else if (worst && c->verdict == GATE_REGRESSION)
		c->headline = pool_printf(
			j->pool, "Regression in %zu of %zu judged figures: %s, which breaks %s.",
			alike, judged, change_words(j->pool, worst), worst->rule->text);
	else if (j->is_partial || !worst)
		c->headline = j->is_partial
				      ? "Inconclusive: the runs are not complete."
				      : "Inconclusive: a figure that should be judged is missing.";
	else if (j->is_unlike || !worst->shift.bounded)
		c->headline = j->is_unlike ? "Inconclusive: the environments differ."
					   : "Inconclusive: too few runs.";
	else
		c->headline = pool_printf(
			j->pool,
			"Inconclusive: %s, which is too noisy for %s. More or longer runs would tell.",
			change_words(j->pool, worst), worst->rule->text);
}

static int check_side(struct pool *pool, const struct side *side, const struct summary *summary,
		      struct error *err)
{
	if (side->runs.count > MOST_RUNS)
		return fail(err, EINVAL, "a side may have at most %d runs", MOST_RUNS);
	if (!check_runs_alike(pool, side, summary, err))
		return 0;
	return side->name ? fail_within(err, "%s: ", side->name) : -1;
}

/* A gate that has nothing to look at would never close. */
static int check_coverage(const struct judge *j, struct error *err)
{
	const struct comparison_request *request = j->request;
	bool shared = !request->base.name;

	vec_for_each(change, &j->c->changes)
		shared |= change->base_subject != NULL;
	if (!shared)
		return fail(err, EINVAL, "%s and %s have no job and direction in common",
			    request->base.name, request->new.name);
	for (size_t r = 0; r < request->rules.count; r++)
		if (!j->rule_used[r])
			return fail(
				err, EINVAL, "--fail-if=%s: no job has that figure%s",
				request->rules.items[r].text,
				request->rules.items[r].metric.kind == METRIC_PERCENTILE
					? "; fio saves only its percentile_list, unless the format is json+"
					: "");
	return 0;
}

int compare(struct pool *pool, const struct comparison_request *request, struct comparison *c,
	    struct error *err)
{
	const bool has_both = request->base.runs.count && request->new.runs.count;
	struct judge j = {
		.pool = pool,
		.c = c,
		.base = summarise(pool, request->base.runs),
		.new = summarise(pool, request->new.runs),
		.request = &c->request,
		.rule_used = pool_new(pool, bool, request->rules.count),
		.is_partial = request->is_cut_short || !is_whole(&request->base) ||
			      !is_whole(&request->new),
	};
	int status;

	*c = (struct comparison){ .request = *request, .method = method_of(pool, request) };
	if (has_both && !request->paired)
		j.is_unlike = note_environments(pool, c) && !request->trusts_environments;
	status = check_side(pool, &request->base, &j.base, err) ||
		 check_side(pool, &request->new, &j.new, err);
	if (!status) {
		index_rules(&j);
		compare_sides(&j);
		find_idle_jobs(&j);
		status = !j.is_partial && check_coverage(&j, err);
	}
	if (status)
		note(&j, "Error: %s.", err->text);
	j.has_gap |= status;
	if (has_both)
		note_options(pool, c);
	note_method(&j);
	conclude(&j);
	if (c->verdict == GATE_INCONCLUSIVE && request->inconclusive_is && !j.is_partial && !status)
		c->headline = pool_printf(
			pool, "%s It counts as a %s, by --on-inconclusive.", c->headline,
			request->inconclusive_is == GATE_PASS ? "pass" : "failure");
	return status ? -1 : 0;
}
