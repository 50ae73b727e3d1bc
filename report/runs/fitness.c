/* The verdict of `brio check`, and its sentence. doc/check.md. */
#include <ctype.h>
#include <inttypes.h>

#include "report/runs/judge.h"

#define MEMORY_FINDINGS "memory-backed page-cache metadata-cache unsynced-writes unwritten-extents"

static struct result with_host_as_point(struct pool *pool, struct result run)
{
	run.jobs = pool_copy(pool, run.jobs, run.job_count * sizeof(*run.jobs));
	vec_unshare(pool, &run.swept);
	*vec_push(pool, &run.swept) = "host";
	for (struct job_result *job = run.jobs; job < run.jobs + run.job_count; job++) {
		struct option_text *options =
			pool_new(pool, struct option_text, job->options.count + 1);

		for (size_t i = 0; i < job->options.count; i++)
			options[i] = job->options.items[i];
		options[job->options.count] =
			(struct option_text){ "host", job->host ? job->host : "" };
		job->options = (struct option_texts){ options, job->options.count + 1 };
	}
	return run;
}

result_list runs_by_host(struct pool *pool, result_list runs)
{
	result_list apart = { 0 };

	vec_for_each(run, &runs)
		*vec_push(pool, &apart) = run->hosts.count ? with_host_as_point(pool, *run) : *run;
	return apart;
}

static const char *null_engine_in(const struct environment *environment)
{
	vec_for_each(facts, &environment->engines)
		vec_for_each(fact, facts)
			if (fact->kind == EVIDENCE_TEXT && !strcmp(fact->name, "engine") &&
			    !strcmp(fact->text, "null"))
				return "ioengine=null does no I/O";
	return NULL;
}

/* Why these figures are not the storage's; NULL if nothing says so. */
static const char *why_not_storage(const struct judge *j)
{
	vec_for_each(run, &j->request->new.runs) {
		if (run->environment && null_engine_in(run->environment))
			return null_engine_in(run->environment);
		vec_for_each(finding, &run->findings) {
			/* On many hosts the message starts "On node1: ". */
			const char *end = run->hosts.count ? strstr(finding->message, ": ") : NULL;

			if (text_has_word(MEMORY_FINDINGS, finding->id))
				return pool_printf(
					j->pool, "memory answered, not a disk (%s in job %s%s)",
					finding->id, finding->job,
					end ? pool_printf(j->pool, ", o%.*s",
							  (int)(end - finding->message - 1),
							  finding->message + 1)
					    : "");
		}
	}
	return NULL;
}

static const char *name_of(const struct judge *j, const struct subject *subject,
			   struct metric metric)
{
	const char *name = NULL;

	vec_for_each(figure, &j->request->profile.figures)
		if (is_same_metric(figure->metric, metric) &&
		    rule_covers(figure, subject->job, subject->direction))
			name = figure->words;
	if (name)
		return name;
	return pool_printf(j->pool, "%s %s %s", subject->job, direction_name(subject->direction),
			   metric.kind == METRIC_IOPS	     ? rate_unit(subject)
			   : metric.kind == METRIC_BANDWIDTH ? "bandwidth"
			   : metric.kind == METRIC_MEAN_LATENCY
				   ? "mean latency"
				   : pool_printf(j->pool, "%s latency", metric_name(metric).text));
}

static struct profile_figure figure_of(const struct judge *j, const struct subject *subject,
				       struct metric metric, const struct rule *rule)
{
	const bool is_paced = metric.kind > METRIC_BANDWIDTH && metric.kind != METRIC_MAX_LATENCY &&
			      subject->from_schedule;

	return (struct profile_figure){
		subject, metric, name_of(j, subject, metric),
		spread_of(j->pool, is_paced ? subject->from_schedule : subject, metric).quoted, rule
	};
}

/* "412 commits a second", or "commit latency of 2.10 ms on node1". */
static const char *figure_words(struct pool *pool, const struct profile_figure *figure)
{
	const struct label value = label_metric(figure->metric.kind, figure->value);
	const char *host = figure->subject->readings.items->job->host;
	const char *on = host ? pool_printf(pool, " on %s", host) : "";

	if (!figure->value)
		return pool_printf(pool, "%s%s", figure->name, on);
	if (figure->metric.kind == METRIC_IOPS)
		return pool_printf(pool, "%s %s%s", value.text, figure->name, on);
	return pool_printf(pool, "%s of %s%s", figure->name, value.text, on);
}

/* The limit keeps the digits that its author gave it. */
static const char *limit_words(struct pool *pool, const struct rule *rule)
{
	const char *limit = text_trim(pool_strdup(pool, rule->condition + 1));
	const int digits = (int)strspn(limit, "0123456789.");
	const bool has_unit =
		rule->metric.kind != METRIC_IOPS && isalpha((unsigned char)limit[digits]);

	return pool_printf(pool, "a limit of at %s %.*s%s%s (source: %s)",
			   rule->fails_above ? "most" : "least", digits, limit, has_unit ? " " : "",
			   limit + digits, rule_source(rule));
}

/* Above 1 if the limit is missed. */
static double share_of_limit(const struct change *change)
{
	const double ratio = change->new.quoted / change->rule->limit;

	return change->rule->fails_above ? ratio : 1 / ratio;
}

/* The figure that is furthest beyond its limit, or else nearest to it. */
static void find_deciding(const struct judge *j)
{
	const struct change *worst = NULL;

	vec_for_each(change, &j->c->changes)
		if (!worst || share_of_limit(change) > share_of_limit(worst))
			worst = change;
	if (worst)
		j->c->fitness.deciding = figure_of(j, worst->subject, worst->metric, worst->rule);
}

/* Says which rule had too little to judge. */
static const char *gap_words(const struct judge *j)
{
	struct profile_figure *deciding = &j->c->fitness.deciding;

	*deciding = (struct profile_figure){ 0 };
	vec_for_each(rule, &j->request->rules) {
		vec_for_each(subject, &j->new.subjects) {
			if (rule->metric.kind != METRIC_PERCENTILE ||
			    !rule_covers(rule, subject->job, subject->direction) ||
			    fewest_samples(subject) >= samples_for_percentile(rule->metric.percent))
				continue;
			*deciding = figure_of(j, subject, rule->metric, rule);
			return pool_printf(j->pool,
					   "%s has %" PRIu64 " of the %" PRIu64
					   " samples that it takes to judge %s, so run longer",
					   figure_words(j->pool, deciding), fewest_samples(subject),
					   samples_for_percentile(rule->metric.percent),
					   limit_words(j->pool, rule));
		}
		if (!j->rule_used[rule - j->request->rules.items])
			return pool_printf(j->pool, "no job measured the figure of %s, %s",
					   rule->text, limit_words(j->pool, rule));
	}
	return "a job did no I/O, or lacks a figure that a rule judges";
}

/* Of many hosts, the worst stands for all. */
static void add_figure(const struct judge *j, struct profile_figure figure)
{
	vec_for_each(known, &j->c->fitness.figures) {
		if (strcmp(known->subject->job, figure.subject->job) != 0 ||
		    known->subject->direction != figure.subject->direction ||
		    !is_same_metric(known->metric, figure.metric))
			continue;
		if ((figure.value > known->value) == (figure.metric.kind > METRIC_BANDWIDTH))
			*known = figure;
		return;
	}
	*vec_push(j->pool, &j->c->fitness.figures) = figure;
}

/* Those that the profile names or, if it names none that was measured, each job's IOPS. */
static void find_figures(const struct judge *j)
{
	vec_for_each(named, &j->request->profile.figures) {
		vec_for_each(subject, &j->new.subjects) {
			const struct profile_figure figure =
				figure_of(j, subject, named->metric, NULL);

			if (figure.value && rule_covers(named, subject->job, subject->direction))
				add_figure(j, figure);
		}
	}
	if (j->c->fitness.figures.count)
		return;
	vec_for_each(subject, &j->new.subjects)
		if (subject->direction != DIRECTION_SYNC)
			add_figure(j, figure_of(j, subject, main_metrics[METRIC_IOPS], NULL));
}

static const char *evidence_words(const struct judge *j)
{
	const struct fitness *fitness = &j->c->fitness;
	text_list words = { 0 };

	if (fitness->deciding.rule)
		return pool_printf(j->pool, "%s, against %s",
				   figure_words(j->pool, &fitness->deciding),
				   limit_words(j->pool, fitness->deciding.rule));
	vec_for_each(figure, &fitness->figures)
		*vec_push(j->pool, &words) = (char *)figure_words(j->pool, figure);
	return text_join(j->pool, &words, ", ");
}

static void withhold_passes(struct comparison *c)
{
	c->verdict = GATE_INCONCLUSIVE;
	vec_for_each(change, &c->changes)
		change->verdict = GATE_INCONCLUSIVE;
	if (c->request.inconclusive_is == GATE_PASS)
		c->request.inconclusive_is = GATE_UNJUDGED;
}

void judge_fitness(struct judge *j)
{
	const struct profile *profile = &j->request->profile;
	const char *not_storage = why_not_storage(j), *start, *words;
	struct comparison *c = j->c;

	if (j->is_partial || j->is_refused)
		return;
	find_figures(j);
	find_deciding(j);
	words = evidence_words(j);
	if (c->verdict == GATE_REGRESSION) {
		start = "Not fit";
	} else if (not_storage) {
		withhold_passes(c);
		start = "Inconclusive";
		words = pool_printf(j->pool, "%s, so these are not the storage's figures: %s",
				    not_storage, words);
	} else if (c->verdict == GATE_INCONCLUSIVE) {
		start = "Inconclusive";
		words = gap_words(j);
	} else if (j->request->rules.count) {
		start = "Fit";
	} else {
		c->verdict = GATE_UNJUDGED;
		start = "Figures";
		words = pool_printf(j->pool, "%s; %s", words,
				    profile->is_built_in ? "no published limit exists"
							 : "the profile sets no limit");
	}
	c->headline = pool_printf(j->pool, "%s for %s: %s.", start, profile->name, words);
}
