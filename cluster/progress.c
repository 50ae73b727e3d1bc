/* The latencies and jobs in a progress message. A key that an older host lacks reads as empty. */
#include "cluster/message.h"

/* As pairs of an index and its count, for the counts above 0. */
static void put_counts(struct json_writer *json, const char *key, const uint64_t *counts,
		       size_t length)
{
	json_begin_row(json, key);
	for (size_t i = 0; i < length; i++)
		if (counts[i]) {
			json_put_uint(json, NULL, i);
			json_put_uint(json, NULL, counts[i]);
		}
	json_end_array(json);
}

static void read_counts(struct reader *r, const struct node *pairs, uint64_t *counts, size_t length)
{
	for (size_t i = 0; i + 1 < count_of(pairs); i += 2) {
		const uint64_t index = as_count(r, item_at(pairs, i));

		if (index < length)
			counts[index] = as_count(r, item_at(pairs, i + 1));
		else
			reject(r, "its progress has a latency bucket that does not exist");
	}
}

static void put_job(struct json_writer *json, const struct job_progress *job)
{
	json_begin_object(json, NULL);
	json_put_string(json, "name", job->name);
	json_put_uint(json, "errors", job->errors);
	json_put_uint(json, "p50_ns", job->p50_ns);
	json_put_uint(json, "p99_ns", job->p99_ns);
	json_put_uint(json, "max_ns", job->max_ns);
	json_put_uint(json, "sync_p99_ns", job->sync_p99_ns);
	for (unsigned k = 0; k < COUNTED_OPS; k++) {
		const struct op_progress *op = &job->ops[k];

		if (!op->is_used)
			continue;
		json_begin_object(json, counted_op_name(k));
		json_put_float(json, "ios_per_sec", op->ios_per_sec);
		json_put_float(json, "bytes_per_sec", op->bytes_per_sec);
		json_put_uint(json, "ios", op->ios);
		json_put_uint(json, "bytes", op->bytes);
		json_put_uint(json, "sum_ns", op->sum_ns);
		json_put_uint(json, "max_ns", op->max_ns);
		put_counts(json, "bands", op->bands, METRIC_BANDS);
		json_end_object(json);
	}
	json_end_object(json);
}

static void read_job(struct reader *r, const struct node *node, struct job_progress *job)
{
	job->name = get_text(r, node, "name");
	job->errors = get_count(r, node, "errors");
	job->p50_ns = get_count(r, node, "p50_ns");
	job->p99_ns = get_count(r, node, "p99_ns");
	job->max_ns = get_count(r, node, "max_ns");
	job->sync_p99_ns = get_count(r, node, "sync_p99_ns");
	for (unsigned k = 0; k < COUNTED_OPS; k++) {
		const struct node *op = get_object(r, node, counted_op_name(k));

		job->ops[k] = (struct op_progress){
			.is_used = op != NULL,
			.ios_per_sec = get_figure(r, op, "ios_per_sec"),
			.bytes_per_sec = get_figure(r, op, "bytes_per_sec"),
			.ios = get_count(r, op, "ios"),
			.bytes = get_count(r, op, "bytes"),
			.sum_ns = get_count(r, op, "sum_ns"),
			.max_ns = get_count(r, op, "max_ns"),
		};
		read_counts(r, get_array(r, op, "bands"), job->ops[k].bands, METRIC_BANDS);
	}
}

void put_progress_details(struct json_writer *json, const struct progress *progress)
{
	put_counts(json, "clat", progress->clat.buckets, HISTOGRAM_BUCKETS);
	json_begin_array(json, "jobs");
	vec_for_each(job, &progress->jobs)
		put_job(json, job);
	json_end_array(json);
}

void read_progress_details(struct reader *r, const struct node *node, struct progress *progress)
{
	const struct node *jobs = get_array(r, node, "jobs");
	const size_t count = count_of(jobs);

	read_counts(r, get_array(r, node, "clat"), progress->clat.buckets, HISTOGRAM_BUCKETS);
	if (!count)
		return;
	if (count != strlen(progress->states)) {
		reject(r, "its progress has another number of jobs than of states");
		return;
	}
	progress->jobs.items = pool_new(r->pool, struct job_progress, count);
	progress->jobs.count = progress->jobs.room = count;
	for (size_t i = 0; i < count; i++) {
		read_job(r, item_at(jobs, i), &progress->jobs.items[i]);
		progress->jobs.items[i].state = progress->states[i];
	}
}
