/* A line of --intervals. doc/logs.md has the format. */
#include "report/report.h"
#include "result/fields.h"

#define INTERVALS_VERSION 1

static void put_clat(struct json_writer *json, const struct report_style *style,
		     const struct interval_ddir *ddir)
{
	char key[32];

	json_begin_object(json, "clat_ns");
	json_put_float(json, "mean", latency_mean_ns(&ddir->clat));
	json_put_uint(json, "max", ddir->ranked.max_ns);
	json_begin_object(json, "percentile");
	for (unsigned i = 0; i < style->percentile_count; i++) {
		const double percent = style->percentiles[i];

		snprintf(key, sizeof(key), "%.15g", percent);
		json_put_uint(json, key,
			      latency_percentile_ns(&ddir->ranked, ddir->histogram, percent));
	}
	json_end_object(json);
	json_end_object(json);
}

void report_interval(FILE *out, const struct interval *interval)
{
	struct json_writer json = { .out = out, .one_line = true };

	json_begin_object(&json, NULL);
	json_put_uint(&json, "version", INTERVALS_VERSION);
	json_put_string(&json, "jobname", interval->name);
	json_put_uint(&json, "job", interval->number);
	json_put_uint(&json, "groupid", interval->group);
	json_put_uint(&json, "time_ms", interval->time_ms);
	json_put_uint(&json, "timestamp_ms", interval->epoch_ms);
	json_put_uint(&json, "duration_ns", interval->duration_ns);
	if (interval->run->point)
		json_put_string(&json, "point", interval->run->point);
	if (interval->run->side)
		json_put_string(&json, "side", interval->run->side);
	json_put_uint(&json, "run", interval->run->number);
	for (unsigned op = 0; op < COUNTED_OPS; op++) {
		const struct interval_ddir *ddir = &interval->ops[op];

		json_begin_object(&json, counted_op_name(op));
		json_put_uint(&json, "ios", ddir->ios);
		json_put_uint(&json, "bytes", ddir->bytes);
		json_put_float(&json, "iops", per_second(ddir->ios, interval->duration_ns));
		json_put_float(&json, "bw_bytes", per_second(ddir->bytes, interval->duration_ns));
		if (ddir->ranked.count)
			put_clat(&json, interval->style, ddir);
		if (ddir->lat.count) {
			json_begin_object(&json, "lat_ns");
			json_put_float(&json, "mean", latency_mean_ns(&ddir->lat));
			json_end_object(&json);
		}
		json_end_object(&json);
	}
	json_begin_object(&json, "system");
	put_facts(&json, &interval->system);
	json_end_object(&json);
	json_end_object(&json);
}
