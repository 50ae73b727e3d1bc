/* A saved entry's "steadystate". */
#include <stdlib.h>
#include <string.h>

#include "result/import/import.h"

static struct steady_series read_series(struct reader *r, const struct node *data, const char *key,
					const char *mean_key)
{
	const struct node *samples = get_array(r, data, key);
	struct steady_series series = { pool_new(r->pool, uint64_t, count_of(samples)), 0,
					get_figure(r, data, mean_key) };

	for_each_node(sample, samples)
		series.samples[series.count++] = as_count(r, sample);
	return series;
}

/* A slope may be negative. */
static double get_signed(struct reader *r, const struct node *node, const char *key)
{
	const struct node *number = as_kind(r, member(node, key), NODE_NUMBER);

	return number ? number->number : 0;
}

/* Its goal is text such as "iops_slope:0.100000%". */
const struct steady_result *read_steady(struct reader *r, const struct node *node)
{
	const struct node *data = get_object(r, node, "data");
	const char *goal, *colon;
	struct steady_result steady;

	if (!node)
		return NULL;
	goal = get_text(r, node, "ss");
	colon = strchr(goal, ':');
	steady = (struct steady_result){
		.goal = {
			.criterion = (strncmp(goal, "bw", 2) ? 0 : STEADY_BANDWIDTH) |
				     (strncmp(goal, "lat", 3) ? 0 : STEADY_LATENCY) |
				     (strstr(goal, "_slope") ? STEADY_SLOPE : 0),
			.limit = colon ? strtod(colon + 1, NULL) : 0,
			.is_percent = strchr(goal, '%'),
			.duration_ns = NS_PER_SEC * (uint64_t)get_int(r, node, "duration"),
		},
		.bytes = read_series(r, data, "bw", "bw_mean"),
		.ios = read_series(r, data, "iops", "iops_mean"),
		.clat_ns = read_series(r, data, "lat_ns", "lat_mean"),
		.attained = get_count(r, node, "attained"),
		.deviation = get_signed(r, node, "max_deviation"),
		.slope = get_signed(r, node, "slope"),
		.figure = strtod(get_text(r, node, "criterion"), NULL),
	};
	return pool_copy(r->pool, &steady, sizeof(steady));
}
