/* Pairs the subjects of two sides, measures each change, and gives the verdict. doc/ci.md. */
#include "report/runs/comparison.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>

#include "lib/table.h"
#include "report/runs/judge.h"

#define DEFAULT_THRESHOLD 0.9

typedef VEC(const struct rule *) rule_refs;

static rule_refs rules_covering(const struct judge *j, const struct subject *subject)
{
	rule_refs rules = { 0 };

	vec_for_each(rule, &j->request->rules)
		if (rule_covers(rule, subject->job, subject->direction))
			*vec_push(j->pool, &rules) = rule;
	return rules;
}

static enum gate beyond(const struct rule *rule, double value)
{
	return (rule->fails_above ? value > rule->limit : value < rule->limit) ? GATE_REGRESSION
									       : GATE_PASS;
}

static enum gate verdict_of(const struct judge *j, const struct change *change)
{
	const struct rule *rule = change->rule;

	if (!rule)
		return GATE_UNJUDGED;
	if (j->is_partial)
		return GATE_INCONCLUSIVE;
	if (!rule->is_relative)
		return beyond(rule, change->new.quoted);
	if (j->is_unlike)
		return GATE_INCONCLUSIVE;
	if (change->shift.bounded)
		return shift_judge(&change->shift, rule->limit);
	return j->request->trusts_few_runs ? beyond(rule, change->shift.ratio) : GATE_INCONCLUSIVE;
}

/*
 * A paced job's latency counts from its schedule, or a stall would show in one I/O and not in all
 * that it held up. fio records no schedule, and two sides must count from the same moment.
 */
static void choose_origin(struct judge *j, const struct subject **base, const struct subject **new,
			  const struct rule *rule)
{
	const bool base_is_paced = *base && (*base)->from_schedule;

	if (!(*new)->from_schedule && !base_is_paced)
		return;
	if (*base && base_is_paced != !!(*new)->from_schedule) {
		if (!rule || rule->is_relative) {
			j->lacks_schedule = true;
			return;
		}
		*base = NULL;
	}
	if (!(*new)->from_schedule)
		return;
	j->uses_schedule = true;
	*base = *base ? (*base)->from_schedule : NULL;
	*new = (*new)->from_schedule;
}

/* Returns false if a side lacks the figure. */
static bool add_change(struct judge *j, const struct subject *base, const struct subject *new,
		       struct metric metric, const struct rule *rule)
{
	const size_t runs = j->request->new.runs.count;
	struct change change = { .subject = new, .metric = metric, .rule = rule };

	change.base_subject = base;
	if (metric.kind > METRIC_BANDWIDTH && metric.kind != METRIC_MAX_LATENCY)
		choose_origin(j, &base, &new, rule);
	change.new = spread_of(j->pool, new, metric);
	if (base)
		change.base = spread_of(j->pool, base, metric);
	if (!change.new.count || (!change.base.count && (!rule || rule->is_relative)))
		return false;
	/* A change is that of the usual run. */
	if (!rule || rule->is_relative) {
		change.base.quoted = change.base.median;
		change.new.quoted = change.new.median;
	}
	if (!change.base.count) {
		change.base_subject = NULL;
	} else {
		change.paired = j->request->paired && change.base.count == change.new.count &&
				(change.new.count == runs || j->is_partial);
		change.shift = change.paired
				       ? shift_of_pairs(change.base.values, change.new.values,
							change.new.count)
				       : shift_of_samples(change.base.values, change.base.count,
							  change.new.values, change.new.count);
	}
	change.verdict = verdict_of(j, &change);
	*vec_push(j->pool, &j->c->changes) = change;
	return true;
}

/* Between I/Os of different sizes, fewer IOPS may well be more throughput. */
static const struct rule *default_rule(const struct judge *j, const struct subject *base,
				       const struct subject *new, struct metric metric)
{
	struct rule rule = {
		.condition = "<-10%",
		.direction = ANY_DIRECTION,
		.metric = metric,
		.is_relative = true,
		.limit = DEFAULT_THRESHOLD,
	};

	if (j->request->rules.count || metric.kind > METRIC_BANDWIDTH ||
	    new->direction == DIRECTION_SYNC)
		return NULL;
	if (metric.kind == METRIC_IOPS && mean_block_bytes(base) && mean_block_bytes(new) &&
	    fabs(mean_block_bytes(new) / mean_block_bytes(base) - 1) > 1 - DEFAULT_THRESHOLD)
		return NULL;
	rule.text = pool_printf(j->pool, "%s%s", metric_name(metric).text, rule.condition);
	return pool_copy(j->pool, &rule, sizeof(rule));
}

/* A job that syncs now and then need not wait for a percentile, if none of its syncs broke the
 * limit. */
static bool are_unnamed_syncs_within(const struct subject *subject, const struct rule *rule)
{
	if (subject->direction != DIRECTION_SYNC || rule->direction != ANY_DIRECTION ||
	    rule->is_relative || !rule->fails_above)
		return false;
	vec_for_each(reading, &subject->readings)
		if (beyond(rule, (double)reading->latency.max_ns) != GATE_PASS)
			return false;
	return true;
}

/* Returns whether the rule's percentile lacks the samples in some run. */
static bool note_few_samples(struct judge *j, const struct subject *base, const struct subject *new,
			     const struct rule *rule)
{
	const uint64_t samples = min_u64(fewest_samples(new),
					 base && rule->is_relative ? fewest_samples(base) : NEVER);

	if (rule->metric.kind != METRIC_PERCENTILE || !samples ||
	    samples >= samples_for_percentile(rule->metric.percent))
		return false;
	note(j,
	     "%s has %" PRIu64 " sample%s in some run and %s takes %" PRIu64
	     ", so %s cannot judge it.",
	     subject_key(j->pool, new), samples, samples == 1 ? "" : "s",
	     metric_name(rule->metric).text, samples_for_percentile(rule->metric.percent),
	     rule->text);
	return true;
}

static void leave_unjudged(struct judge *j, const struct subject *subject)
{
	j->has_gap = true;
	rule_out_point(j, subject);
}

static void apply_rule(struct judge *j, const struct subject *base, const struct subject *new,
		       const struct rule *rule)
{
	bool *is_used = &j->rule_used[rule - j->request->rules.items];

	if (rule->metric.kind == METRIC_BANDWIDTH && new->readings.items->job->moves_no_data &&
	    (!base || base->readings.items->job->moves_no_data))
		return;
	if (add_change(j, base, new, rule->metric, rule)) {
		*is_used = true;
	} else if (!base && rule->is_relative) {
		return;
	} else if (note_few_samples(j, base, new, rule)) {
		*is_used = true;
		if (!are_unnamed_syncs_within(new, rule))
			leave_unjudged(j, new);
	} else {
		note(j, "%s has no %s in some run, so %s cannot judge it.",
		     subject_key(j->pool, new), metric_name(rule->metric).text, rule->text);
		leave_unjudged(j, new);
	}
}

/* The figures that are always shown, each under its rules if it has any, and then the others. */
static void compare_subject(struct judge *j, const struct subject *base, const struct subject *new)
{
	const rule_refs rules = rules_covering(j, new);
	bool *applied = pool_new(j->pool, bool, rules.count);

	/* One run on each side shows no change, so only limits judge it. */
	if (new->runs_once)
		base = NULL;
	for (size_t m = 0; m <= ARRAY_SIZE(main_metrics); m++) {
		const bool is_rest = m == ARRAY_SIZE(main_metrics);
		bool has_rule = false;

		for (size_t r = 0; r < rules.count; r++) {
			const struct rule *rule = rules.items[r];

			if (applied[r] ||
			    !(is_rest || is_same_metric(rule->metric, main_metrics[m])))
				continue;
			apply_rule(j, base, new, rule);
			has_rule = applied[r] = true;
		}
		if (base && !is_rest && !has_rule)
			add_change(j, base, new, main_metrics[m],
				   default_rule(j, base, new, main_metrics[m]));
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

static bool is_judged(const rule_list *rules, const char *job)
{
	vec_for_each(rule, rules)
		if (rule_covers_job(rule, job))
			return true;
	return !rules->count;
}

/* A run without I/O has no figures, and must not pass for want of them. */
static void find_idle_jobs(struct judge *j)
{
	vec_for_each(run, &j->request->new.runs) {
		for (const struct job_result *job = run->jobs; job < run->jobs + run->job_count;
		     job++) {
			if (is_idle(job) && is_judged(&j->request->rules, job->name)) {
				note(j, "Job %s did no I/O.", job->name);
				j->has_gap = true;
				return;
			}
		}
	}
}

static bool is_interrupted(const struct side *side)
{
	vec_for_each(run, &side->runs)
		if (run->signal)
			return true;
	return false;
}

static const char *side_error(struct pool *pool, const struct side *side, const char *role)
{
	vec_for_each(run, &side->runs) {
		const char *error = io_error_words(pool, run);

		if (error)
			return pool_printf(pool, "%s%s", role, error);
	}
	return NULL;
}

static int check_side(struct pool *pool, const struct side *side, const struct summary *summary,
		      struct error *err)
{
	if (side->runs.count > MOST_RUNS)
		return fail(err, EINVAL, "a side may have at most %d runs", MOST_RUNS);
	if (!check_runs_alike(pool, summary, err))
		return 0;
	return side->name ? fail_within(err, "%s: ", side->name) : -1;
}

/* A gate that has nothing to look at would never close. */
static int check_coverage(struct judge *j, struct error *err)
{
	const struct comparison_request *request = j->request;
	bool shared = !request->base.name;

	vec_for_each(change, &j->c->changes)
		shared |= change->base_subject != NULL;
	if (!shared)
		return fail(err, EINVAL, "%s and %s have no job and direction in common",
			    request->base.name, request->new.name);
	for (size_t r = 0; r < request->rules.count; r++)
		if (!j->rule_used[r] && request->profile.name)
			j->has_gap = true;
		else if (!j->rule_used[r] &&
			 rule_check_direction(j->pool, &request->rules.items[r], err))
			return -1;
		else if (!j->rule_used[r])
			return fail(
				err, EINVAL, "%s: no job has that metric%s",
				rule_location(j->pool, &request->rules.items[r]),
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
		.new = summarise(pool, request->profile.name ? runs_by_host(pool, request->new.runs)
							     : request->new.runs),
		.request = &c->request,
		.rule_used = pool_new(pool, bool, request->rules.count),
		.is_partial = request->is_cut_short || is_interrupted(&request->base) ||
			      is_interrupted(&request->new),
	};
	int status;

	*c = (struct comparison){
		.request = *request,
		.error = side_error(pool, &request->new,
				    request->base.name ? "on the new side, " : ""),
	};
	c->error = c->error ? c->error : side_error(pool, &request->base, "on the base, ");
	j.is_partial |= c->error != NULL;
	if (has_both && !request->paired)
		j.is_unlike = note_environments(&j) && !request->trusts_environments;
	status = check_side(pool, &request->base, &j.base, err) ||
		 check_side(pool, &request->new, &j.new, err);
	if (!status) {
		compare_sides(&j);
		check_significance(&j);
		find_idle_jobs(&j);
		status = !j.is_partial && check_coverage(&j, err);
	}
	if (!status)
		find_best_points(&j);
	if (status)
		note(&j, "Error: %s.", err->text);
	j.is_refused = status;
	if (has_both)
		note_options(&j);
	conclude(&j);
	return status ? -1 : 0;
}
