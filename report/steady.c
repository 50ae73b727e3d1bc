/* Steady state, in words and in JSON. */
#include <float.h>

#include "report/sections.h"
#include "report/units.h"
#include "result/figures.h"

static const char *judged_name(const struct steady_goal *goal)
{
	if (goal->criterion & STEADY_LATENCY)
		return "lat";
	return goal->criterion & STEADY_BANDWIDTH ? "bw" : "iops";
}

static const char *percent_sign(const struct steady_goal *goal)
{
	return goal->is_percent ? "%" : "";
}

void print_steady_state(FILE *out, const struct steady_result *steady,
			const struct report_style *style)
{
	struct both_bases bw;

	if (!steady)
		return;
	bw = rate_in_both_bases(whole_figure(steady->bytes.mean), style);
	fprintf(out, "  steadystate  : attained=%s, bw=%s/s (%s/s), iops=%s, %s %s=%.3f%s\n",
		steady->attained ? "yes" : "no", bw.own.text, bw.other.text,
		label_count(whole_figure(steady->ios.mean), style->significant_figures).text,
		judged_name(&steady->goal),
		steady->goal.criterion & STEADY_SLOPE ? "slope" : "mean dev", steady->figure,
		percent_sign(&steady->goal));
}

static void put_samples(struct json_writer *json, const char *key,
			const struct steady_series *series)
{
	json_begin_array(json, key);
	for (size_t i = 0; i < series->count; i++)
		json_put_uint(json, NULL, series->samples[i]);
	json_end_array(json);
}

void put_steady_state(struct json_writer *json, const struct steady_result *steady)
{
	const struct steady_goal *goal;
	char text[DBL_MAX_10_EXP + 32];

	if (!steady)
		return;
	goal = &steady->goal;
	json_begin_object(json, "steadystate");
	snprintf(text, sizeof(text), "%s%s:%f%s", judged_name(goal),
		 goal->criterion & STEADY_SLOPE ? "_slope" : "", goal->limit, percent_sign(goal));
	json_put_string(json, "ss", text);
	json_put_uint(json, "duration", round_up(goal->duration_ns, NS_PER_SEC) / NS_PER_SEC);
	json_put_uint(json, "attained", steady->attained);
	snprintf(text, sizeof(text), "%f%s", steady->figure, percent_sign(goal));
	json_put_string(json, "criterion", text);
	json_put_float(json, "max_deviation", steady->deviation);
	json_put_float(json, "slope", steady->slope);
	json_begin_object(json, "data");
	json_put_uint(json, "bw_mean", whole_figure(steady->bytes.mean));
	json_put_uint(json, "iops_mean", whole_figure(steady->ios.mean));
	put_samples(json, "iops", &steady->ios);
	put_samples(json, "bw", &steady->bytes);
	if (goal->criterion & STEADY_LATENCY) {
		json_put_uint(json, "lat_mean", whole_figure(steady->clat_ns.mean));
		put_samples(json, "lat_ns", &steady->clat_ns);
	}
	json_end_object(json);
	json_end_object(json);
}
