/* The verdict of `brio check` in the JSON report. */
#include "report/json_parts.h"

static void put_figure(struct json_writer *json, const struct profile_figure *figure)
{
	const struct subject *subject = figure->subject;
	const char *host = subject->readings.items->job->host;

	json_put_string(json, "job", subject->job);
	if (host)
		json_put_string(json, "host", host);
	json_put_string(
		json, "figure",
		figure_name(&(struct change){ .subject = subject, .metric = figure->metric }).text);
	json_put_string(json, "name", figure->name);
	if (figure->value)
		json_put_float(json, "value", figure->value);
}

void put_check(struct json_writer *json, const struct comparison *comparison)
{
	const struct profile *profile = &comparison->request.profile;
	const struct profile_figure *deciding = &comparison->fitness.deciding;

	if (!profile->name)
		return;
	json_begin_object(json, "check");
	json_put_string(json, "profile", profile->name);
	json_put_bool(json, "built_in", profile->is_built_in);
	json_put_string(json, "verdict", comparison_verdict_name(comparison));
	json_put_string(json, "sentence", comparison->headline);
	if (deciding->rule) {
		put_figure(json, deciding);
		json_put_string(json, "rule", deciding->rule->text);
		json_put_float(json, "limit", deciding->rule->limit);
		json_put_string(json, "source", rule_source(deciding->rule));
	}
	json_begin_array(json, "figures");
	vec_for_each(figure, &comparison->fitness.figures) {
		json_begin_object(json, NULL);
		put_figure(json, figure);
		json_end_object(json);
	}
	json_end_array(json);
	json_end_object(json);
}
