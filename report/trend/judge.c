/* Orders the results, finds the levels of each history, and judges the latest by the rules. */
#include <errno.h>
#include <math.h>
#include <stdlib.h>

#include "report/runs/formats.h"
#include "report/trend/trend.h"

#define DEFAULT_THRESHOLD 0.9
/* A smaller step is no change, unless a rule has a small threshold. */
#define LEAST_FACTOR 1.05
/* For all the judged figures together, and for all the others. t/unit/trend.c measures the sum. */
#define JUDGED_FALSE_ALARMS 0.012
#define OTHER_FALSE_ALARMS 0.001
/* Fewer figures are held to the same bar, so that one odd result among them is no step. */
#define FEWEST_TESTS 4
#define MOST_NAMES 4

#define note(trend, ...)                                                                           \
	(*vec_push((trend)->pool, &(trend)->notes) = pool_printf((trend)->pool, __VA_ARGS__))

static int order_of(uint64_t a, uint64_t b)
{
	return (a > b) - (a < b);
}

static int by_time(const void *one, const void *other)
{
	const struct trend_result *a = *(struct trend_result *const *)one;
	const struct trend_result *b = *(struct trend_result *const *)other;

	return a->epoch_ms != b->epoch_ms ? order_of(a->epoch_ms, b->epoch_ms)
					  : order_of(a->index, b->index);
}

static int by_result(const void *one, const void *other)
{
	const struct trend_sample *a = one, *b = other;

	return order_of(a->result->index, b->result->index);
}

/* Workloads may take turns in a folder, so a job has ended only if it has missed several turns. */
static bool has_ended(const struct trend *trend, const struct history *history)
{
	const struct trend_sample *samples = history->samples.items;
	const size_t count = history->samples.count;
	const size_t last = samples[count - 1].result->index;
	const size_t turn = (last - samples->result->index) / max_u64(count - 1, 1);

	return trend->results.count - 1 - last >= SHORTEST_LEVEL * max_u64(turn, 1);
}

/* Between I/Os of different sizes, fewer IOPS may well be more throughput. */
static bool has_default_rule(const struct history *history)
{
	const double first_bytes = history->samples.items->block_bytes;

	if (history->metric.kind > METRIC_BANDWIDTH || history->subject.direction == DIRECTION_SYNC)
		return false;
	vec_for_each(sample, &history->samples)
		if (history->metric.kind == METRIC_IOPS &&
		    fabs(sample->block_bytes - first_bytes) > (1 - DEFAULT_THRESHOLD) * first_bytes)
			return false;
	return true;
}

static bool applies(const struct rule *rule, const struct history *history)
{
	return rule->metric.kind == history->metric.kind &&
	       rule->metric.percent == history->metric.percent &&
	       rule_covers(rule, history->subject.job, history->subject.direction);
}

static void prepare(struct trend *trend, struct history *history)
{
	struct pool *pool = trend->pool;
	bool is_paced = true;

	qsort(history->samples.items, history->samples.count, sizeof(struct trend_sample),
	      by_result);
	mark_setup_changes(pool, history);
	/* All of a history must count from the same moment, and fio records no schedule. */
	vec_for_each(sample, &history->samples)
		is_paced &= sample->from_schedule > 0;
	vec_for_each(sample, &history->samples)
		sample->value = is_paced ? sample->from_schedule : sample->value;
	history->has_ended = has_ended(trend, history);
	vec_for_each(rule, &trend->rules)
		if (applies(rule, history))
			*vec_push(pool, &history->rules) = *rule;
	if (!trend->rules.count && has_default_rule(history))
		*vec_push(pool, &history->rules) = (struct rule){
			.text = pool_printf(pool, "%s<-10%%", metric_name(history->metric).text),
			.condition = "<-10%",
			.metric = history->metric,
			.is_relative = true,
			.limit = DEFAULT_THRESHOLD,
		};
}

/* A job's IOPS and bandwidth move as one, so they are one chance of a false alarm. */
static size_t count_tests(const struct trend *trend, bool are_judged)
{
	struct table tests = { 0 };

	vec_for_each(item, &trend->histories) {
		const struct history *history = *item;

		if (!history->rules.count != are_judged)
			table_add(&tests, trend->pool,
				  pool_printf(trend->pool, "%s %s",
					      subject_key(trend->pool, &history->subject),
					      history->metric.kind > METRIC_BANDWIDTH
						      ? history->figure
						      : ""));
	}
	return max_u64(tests.count, FEWEST_TESTS);
}

static void find_history_levels(struct pool *pool, struct history *history, double false_alarms)
{
	double *values = pool_new(pool, double, history->samples.count), least = LEAST_FACTOR;

	for (size_t i = 0; i < history->samples.count; i++)
		values[i] = history->samples.items[i].value;
	vec_for_each(rule, &history->rules)
		if (rule->is_relative)
			least = fmin(least, sqrt(fmax(rule->limit, 1 / rule->limit)));
	history->levels = find_levels(pool, values, history->samples.count, least, false_alarms);
}

static bool breaks(const struct standing *standing, const struct level *level)
{
	const struct rule *rule = standing->rule;
	double value = level->value;

	if (rule->is_relative) {
		if (!standing->base ||
		    !levels_differ(&standing->history->levels, standing->base, level))
			return false;
		value /= standing->base->value;
	}
	return rule->fails_above ? value > rule->limit : value < rule->limit;
}

static struct standing standing_of(const struct history *history, const struct rule *rule)
{
	const bool fails_above = rule ? rule->fails_above : history->metric.kind > METRIC_BANDWIDTH;
	const struct level *first = history->levels.items;
	struct standing s = { .history = history, .rule = rule };
	size_t best = 0;

	for (size_t i = 1; i + 1 < history->levels.count; i++)
		if ((first[i].value < first[best].value) == fails_above)
			best = i;
	s.base = history->levels.count > 1 ? &first[best] : NULL;
	if (!rule || history->has_ended ||
	    (rule->is_relative && history->samples.count < FEWEST_FOR_A_CHANGE))
		return s;
	for (size_t i = history->levels.count; i-- && breaks(&s, &first[i]);)
		s.since = &first[i];
	s.verdict = s.since ? GATE_REGRESSION : GATE_PASS;
	return s;
}

static void add_standings(struct trend *trend, struct history *history)
{
	for (size_t r = 0; r < max_u64(history->rules.count, 1); r++) {
		const struct standing standing = standing_of(history, vec_from(&history->rules, r));

		*vec_push(trend->pool, &trend->standings) = standing;
		history->verdict = max_u64(history->verdict, standing.verdict);
	}
	trend->verdict = max_u64(trend->verdict, history->verdict);
}

static void list_changes(struct trend *trend)
{
	size_t *passed = pool_new(trend->pool, size_t, trend->histories.count);

	vec_for_each(result, &trend->results) {
		for (size_t h = 0; h < trend->histories.count; h++) {
			const struct history *history = trend->histories.items[h];
			const struct level *next = &history->levels.items[passed[h] + 1];

			if (next > latest_level(history) ||
			    first_sample(history, next)->result != *result)
				continue;
			*vec_push(trend->pool, &trend->changes) =
				(struct trend_change){ history, next };
			passed[h]++;
		}
	}
}

/* A gate that has nothing to look at would never close. */
static int check_rules(struct trend *trend, struct error *err)
{
	vec_for_each(rule, &trend->rules) {
		bool has_figure = false, is_judged = false;

		vec_for_each(standing, &trend->standings) {
			if (standing->rule && standing->rule->text == rule->text) {
				has_figure = true;
				is_judged |= standing->verdict != GATE_UNJUDGED;
			}
		}
		if (!has_figure && rule_check_direction(trend->pool, rule, err))
			return -1;
		if (!has_figure)
			return fail(err, EINVAL, "--fail-if=%s: no job has that metric",
				    rule->text);
		if (!is_judged) {
			note(trend, "%s has nothing to judge in the latest results.", rule->text);
			trend->verdict = max_u64(trend->verdict, GATE_INCONCLUSIVE);
		}
	}
	return 0;
}

static void note_unjudged(struct trend *trend)
{
	struct pool *pool = trend->pool;
	struct text_set ended = { 0 }, young = { 0 }, outlying = { 0 };

	vec_for_each(standing, &trend->standings) {
		const struct history *h = standing->history;
		const char *name = pool_printf(pool, "%s %s", h->subject.label, h->figure);

		if (!standing->rule)
			continue;
		if (!standing->verdict)
			text_set_add(pool, h->has_ended ? &ended : &young, name);
		else if (h->levels.ends_in_outlier)
			text_set_add(pool, &outlying, name);
	}
	if (ended.list.count)
		note(trend, "Not in the latest results, and so not judged: %s.",
		     some_names(pool, ended.list, MOST_NAMES));
	if (young.list.count && trend->results.count >= FEWEST_FOR_A_CHANGE)
		note(trend, "In fewer than %zu results, and so not judged: %s.",
		     FEWEST_FOR_A_CHANGE, some_names(pool, young.list, MOST_NAMES));
	if (outlying.list.count)
		note(trend, "The last result is an outlier in %s. A new level takes %zu results.",
		     some_names(pool, outlying.list, MOST_NAMES), SHORTEST_LEVEL);
}

static bool has_regressed(const struct trend *trend, const struct history *history)
{
	vec_for_each(standing, &trend->standings)
		if (standing->since && standing->rule->is_relative &&
		    (!history || standing->history == history))
			return true;
	return false;
}

const char *trend_verdict_name(const struct trend *trend, const struct history *history)
{
	const enum gate verdict = history ? history->verdict : trend->verdict;

	return verdict == GATE_REGRESSION && !has_regressed(trend, history) ? "limit missed"
									    : gate_name(verdict);
}

static const char *headline_of(const struct trend *trend)
{
	struct pool *pool = trend->pool;
	const struct standing *first = NULL;
	const bool regressed = has_regressed(trend, NULL);
	const char *start = regressed ? "Regression" : "Limit missed";
	size_t regressions = 0;

	vec_for_each(standing, &trend->standings)
		if (standing->since && standing->rule->is_relative == regressed && !regressions++)
			first = standing;
	if (regressions > 1)
		return pool_printf(pool, "%s: %s, and %zu more.", start,
				   standing_words(pool, first), regressions - 1);
	if (first)
		return pool_printf(pool, "%s: %s.", start, standing_words(pool, first));
	if (trend->verdict == GATE_PASS)
		return trend->changes.count ? "Pass: no latest level is a regression."
					    : "Pass: no change of level was found.";
	if (trend->results.count < FEWEST_FOR_A_CHANGE)
		return pool_printf(pool,
				   "Inconclusive: a trend takes %zu results, and there %s %zu.",
				   FEWEST_FOR_A_CHANGE, trend->results.count == 1 ? "is" : "are",
				   trend->results.count);
	return pool_printf(pool, "Inconclusive: a figure takes %zu results, up to the latest ones.",
			   FEWEST_FOR_A_CHANGE);
}

int trend_judge(struct trend *trend, struct error *err)
{
	struct trend_result **results = trend->results.items;
	const size_t count = trend->results.count;
	double judged_rate, other_rate;

	if (!count)
		return fail(err, EINVAL, "a trend takes %zu results, and there is none to use",
			    FEWEST_FOR_A_CHANGE);
	qsort((void *)results, count, sizeof(struct trend_result *), by_time);
	for (size_t i = 0; i < count; i++)
		results[i]->index = i;
	vec_for_each(history, &trend->histories)
		prepare(trend, *history);
	judged_rate = JUDGED_FALSE_ALARMS / (double)count_tests(trend, true);
	other_rate = OTHER_FALSE_ALARMS / (double)count_tests(trend, false);
	vec_for_each(history, &trend->histories) {
		find_history_levels(trend->pool, *history,
				    (*history)->rules.count ? judged_rate : other_rate);
		add_standings(trend, *history);
	}
	list_changes(trend);
	note_unjudged(trend);
	if (check_rules(trend, err))
		return -1;
	trend->verdict = trend->verdict ? trend->verdict : GATE_INCONCLUSIVE;
	trend->method = pool_printf(trend->pool, "%zu result%s, from %s to %s", count,
				    count == 1 ? "" : "s", label_minute(results[0]->epoch_ms).text,
				    label_minute(results[count - 1]->epoch_ms).text);
	trend->headline = headline_of(trend);
	return 0;
}
