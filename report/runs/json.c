/* Sweeps, repetitions and comparisons in the JSON report. */
#include "report/json_parts.h"
#include "report/runs/knee.h"

static void put_job_and_point(struct json_writer *json, const struct subject *subject)
{
	json_put_string(json, "job", subject->job);
	json_begin_object(json, "point");
	for (size_t i = 0; i < subject->point.count && !subject->runs_once; i++)
		json_put_string(json, subject->point.items[i].name, subject->point.items[i].value);
	json_end_object(json);
}

static void put_subject(struct json_writer *json, const struct subject *subject)
{
	put_job_and_point(json, subject);
	json_put_string(json, "direction", direction_name(subject->direction));
}

static void put_spread(struct json_writer *json, const char *key, const struct spread *spread)
{
	if (!spread->count)
		return;
	json_begin_object(json, key);
	json_put_float(json, "median", spread->median);
	json_put_float(json, "min", spread->min);
	json_put_float(json, "max", spread->max);
	json_begin_row(json, "values");
	for (size_t i = 0; i < spread->count; i++)
		json_put_float(json, NULL, spread->values[i]);
	json_end_array(json);
	json_end_object(json);
}

static void put_knee(struct json_writer *json, const struct curve *curve)
{
	json_begin_object(json, NULL);
	json_put_string(json, "curve", curve->label);
	json_put_string(json, "direction", direction_name(curve->direction));
	if (curve->knee_low) {
		json_put_uint(json, "low", curve->knee_low);
		json_put_uint(json, "high", curve->knee_high);
	}
	json_put_string(json, "message", curve->words);
	json_end_object(json);
}

static void put_best_points(struct json_writer *json, const struct comparison *comparison)
{
	json_begin_array(json, "best");
	vec_for_each(best, &comparison->best_points) {
		json_begin_object(json, NULL);
		put_job_and_point(json, best->subject);
		json_put_float(json, "iops", best->ios_per_sec);
		json_put_float(json, "bw_bytes", best->bytes_per_sec);
		json_end_object(json);
	}
	json_end_array(json);
}

void put_sweep(struct json_writer *json, const struct result *result,
	       const struct comparison *comparison)
{
	struct pool pool = { 0 };
	struct summary summary;
	curve_list curves;

	if (!result->swept.count)
		return;
	summary = summarise(&pool, runs_of(result));
	curves = depth_curves(&pool, &summary);
	json_begin_object(json, "sweep");
	json_begin_row(json, "options");
	vec_for_each(name, &result->swept)
		json_put_string(json, NULL, *name);
	json_end_array(json);
	if (result->swept_section)
		json_put_string(json, "section", result->swept_section);
	if (comparison && comparison->has_sought_best)
		put_best_points(json, comparison);
	json_begin_array(json, "knees");
	vec_for_each(curve, &curves)
		put_knee(json, curve);
	json_end_array(json);
	json_end_object(json);
	pool_free(&pool);
}

void put_repetitions(struct json_writer *json, const struct result *result)
{
	static const struct metric metrics[] = {
		{ METRIC_IOPS, 0 },	   { METRIC_BANDWIDTH, 0 },   { METRIC_MEAN_LATENCY, 0 },
		{ METRIC_PERCENTILE, 50 }, { METRIC_PERCENTILE, 99 }, { METRIC_PERCENTILE, 99.9 },
		{ METRIC_MAX_LATENCY, 0 },
	};
	struct pool pool = { 0 };
	struct summary summary;

	if (!result->repetitions.count)
		return;
	summary = summarise(&pool, runs_of(result));
	json_begin_object(json, "repeat");
	json_put_uint(json, "count", result->repetitions.count);
	json_begin_array(json, "subjects");
	vec_for_each(subject, &summary.subjects) {
		json_begin_object(json, NULL);
		put_subject(json, subject);
		for (size_t i = 0; i < ARRAY_SIZE(metrics); i++) {
			struct spread spread = spread_of(&pool, subject, metrics[i]);

			put_spread(json, metric_name(metrics[i]).text, &spread);
		}
		json_end_object(json);
	}
	json_end_array(json);
	json_end_object(json);
	put_reports(json, "repetitions", runs_of(result));
	pool_free(&pool);
}

static void put_percent(struct json_writer *json, const char *key, double ratio)
{
	json_put_float(json, key, 100 * (ratio - 1));
}

static void put_change(struct json_writer *json, const struct change *change)
{
	json_begin_object(json, NULL);
	put_subject(json, change->subject);
	json_put_string(json, "metric", metric_name(change->metric).text);
	put_spread(json, "base", &change->base);
	put_spread(json, "new", &change->new);
	if (change->base.count && change->new.count) {
		put_percent(json, "change_percent", change->shift.ratio);
		if (change->shift.bounded) {
			put_percent(json, "low_percent", change->shift.low);
			put_percent(json, "high_percent", change->shift.high);
			put_percent(json, "detectable_percent", change->shift.detectable);
		}
	}
	if (change->rule)
		json_put_string(json, "rule", change->rule->text);
	if (change->verdict != GATE_UNJUDGED)
		json_put_string(json, "verdict", gate_name(change->verdict));
	if (misses_limit(change))
		json_put_bool(json, "limit_missed", true);
	json_end_object(json);
}

static void put_side(struct json_writer *json, const char *key, const struct side *side,
		     bool with_runs)
{
	json_begin_object(json, key);
	if (side->name)
		json_put_string(json, "name", side->name);
	if (with_runs)
		put_reports(json, "runs", side->runs);
	json_end_object(json);
}

/* What job options said of each rule or figure, so that a saved result is judged in the same way.
 */
static void put_details(struct json_writer *json, const char *key, const rule_list *rules)
{
	json_begin_array(json, key);
	vec_for_each(rule, rules) {
		json_begin_object(json, NULL);
		json_put_string(json, "text", rule->text);
		if (rule->words)
			json_put_string(json, "words", rule->words);
		json_begin_row(json, "jobs");
		vec_for_each(job, &rule->jobs)
			json_put_string(json, NULL, *job);
		json_end_array(json);
		json_end_object(json);
	}
	json_end_array(json);
}

static void put_request(struct json_writer *json, const struct comparison_request *request,
			const struct result *result)
{
	json_begin_array(json, "rules");
	vec_for_each(rule, &request->rules)
		json_put_string(json, NULL, rule->text);
	json_end_array(json);
	put_details(json, "rule_details", &request->rules);
	if (request->profile.name)
		put_details(json, "figure_names", &request->profile.figures);
	json_put_bool(json, "paired", request->paired);
	json_put_bool(json, "cut_short", request->is_cut_short);
	json_put_bool(json, "trusts_few_runs", request->trusts_few_runs);
	json_put_bool(json, "trusts_environments", request->trusts_environments);
	json_put_string(json, "inconclusive_is", gate_name(request->inconclusive_is));
	if (request->base.name)
		put_side(json, "base", &request->base, true);
	put_side(json, "new", &request->new, request->base.name || !result);
}

void put_comparison(struct json_writer *json, const struct comparison *comparison,
		    const struct result *result)
{
	put_check(json, comparison);
	json_begin_object(json, "comparison");
	json_put_string(json, "verdict", gate_name(comparison->verdict));
	json_put_string(json, "headline", comparison->headline);
	json_put_string(json, "method", comparison->method);
	json_begin_array(json, "notes");
	vec_for_each(note, &comparison->notes)
		json_put_string(json, NULL, *note);
	json_end_array(json);
	json_begin_array(json, "changes");
	vec_for_each(change, &comparison->changes)
		put_change(json, change);
	json_end_array(json);
	put_request(json, &comparison->request, result);
	json_end_object(json);
}
