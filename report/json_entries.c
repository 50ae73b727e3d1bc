/*
 * What each job holds beyond fio's figures: exact times and counts, histograms and timelines.
 * Scripts grep every report for words such as "read", "lat", "bw" and "runtime", so directions
 * are numbers here, and the keys avoid those words.
 */
#include "report/json_parts.h"
#include "result/fields.h"
#include "result/figures.h"

static void put_buckets(struct json_writer *json, const char *key,
			const struct histogram *histogram)
{
	json_begin_row(json, key);
	for (unsigned i = 0; histogram && i < HISTOGRAM_BUCKETS; i++) {
		if (!histogram->buckets[i])
			continue;
		json_put_uint(json, NULL, histogram_value_ns(i));
		json_put_uint(json, NULL, histogram->buckets[i]);
	}
	json_end_array(json);
}

void put_histogram(struct json_writer *json, const char *key, const struct latency_result *latency)
{
	if (latency->histogram)
		put_buckets(json, key, latency->histogram);
}

static void put_timeline(struct json_writer *json, const timeline *points)
{
	static const char *const keys[] = { "at_ns", "ops", "bytes", "waited_ns" };

	if (!points->count)
		return;
	json_begin_object(json, "progress");
	for (size_t column = 0; column < ARRAY_SIZE(keys); column++) {
		json_begin_row(json, keys[column]);
		vec_for_each(point, points) {
			const uint128 values[] = { point->time_ns, point->ios, point->bytes,
						   point->latency_sum_ns };

			json_put_uint(json, NULL, values[column]);
		}
		json_end_array(json);
	}
	json_end_object(json);
}

static void put_direction(struct json_writer *json, const struct job_result *job, unsigned ddir)
{
	const struct ddir_result *io = &job->ddir[ddir];
	const bool is_of_all_hosts = job->host && !*job->host;

	json_begin_object(json, NULL);
	json_put_uint(json, "direction", ddir);
	json_put_uint(json, "span_ns", io->runtime_ns);
	put_histogram(json, "submit_histogram", &io->slat);
	put_histogram(json, "completion_histogram", &io->clat);
	put_histogram(json, "total_histogram", &io->lat);
	/* Its sums are listed for single directions of single hosts only. */
	if (ddir != DDIR_MIXED && !is_of_all_hosts)
		put_histogram(json, "scheduled_histogram", &io->scheduled);
	if (shown_priorities(io)) {
		json_begin_array(json, "class_histograms");
		vec_for_each(priority, &io->priorities)
			put_buckets(json, NULL, priority->latency.histogram);
		json_end_array(json);
	}
	put_timeline(json, &io->timeline);
	json_end_object(json);
}

/* User time is brio's own. The kernel's is mostly the work that was asked for. */
static void put_cost(struct json_writer *json, const struct job_result *job)
{
	uint64_t ops = 0;

	for_each_ddir(d)
		ops += job->ddir[d].ios;
	/* A saved result may have only their sum. */
	ops = max_u64(ops, job->ddir[DDIR_MIXED].ios) + job->sync_ios;
	json_put_float(json, "user_ns_per_op", ops ? (double)job->cpu.user_ns / (double)ops : 0);
	json_put_float(json, "kernel_ns_per_op",
		       ops ? (double)job->cpu.system_ns / (double)ops : 0);
}

static void put_entry(struct json_writer *json, const struct job_result *job)
{
	json_begin_object(json, NULL);
	json_put_uint(json, "members", job->job_count);
	if (job->moves_no_data)
		json_put_bool(json, "moves_no_data", true);
	put_cost(json, job);
	put_fields(json, job_fields, SAVED, job);
	put_histogram(json, "flush_histogram", &job->sync);
	json_begin_array(json, "directions");
	for (unsigned ddir = 0; ddir < RESULT_DDIRS; ddir++)
		if (job->ddir[ddir].runtime_ns && shows_ddir(&job->style, ddir))
			put_direction(json, job, ddir);
	json_end_array(json);
	json_end_object(json);
}

void put_entries(struct json_writer *json, const struct result *result)
{
	json_begin_array(json, "entries");
	for (size_t i = 0; i < entry_count(result); i++)
		put_entry(json, entry_at(result, i));
	json_end_array(json);
}
