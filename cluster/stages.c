/* Keeps the results of the stages that a host has finished, for use if the host is lost. */
#include "cluster/controller.h"
#include "result/fields.h"

void stages_add(struct stages *stages, struct reader *r, const struct node *message,
		const struct result *result)
{
	const char *next_job =
		member(message, "next_job") ? get_text(r, message, "next_job") : NULL;
	const uint64_t next_group = get_count(r, message, "next_group");
	struct pool *pool = &stages->pool;

	if (r->failed)
		return;
	/* Under stats=0 there may be no entry to take the error. */
	if (next_job || stages->jobs.count || result->job_count)
		stages->next_job = next_job;
	stages->next_group = (unsigned)min_u64(next_group, MAX_JOBS);
	merge_results(pool, &stages->so_far, result, NULL, NULL);
	/* These cover the earlier stages too. */
	stages->so_far.elapsed_ns = result->elapsed_ns;
	stages->so_far.global_options = result->global_options;
	stages->so_far.disks = result->disks;
	stages->so_far.disk_count = result->disk_count;
	stages->so_far.stage_starts_ns = result->stage_starts_ns;
	for (size_t i = 0; i < result->job_count; i++)
		*vec_push(pool, &stages->jobs) = result->jobs[i];
}

struct result stages_result(struct stages *stages, const char *error, struct pool *pool)
{
	struct result result = stages->so_far;

	if (!stages->next_job) {
		struct job_result *last = &stages->jobs.items[stages->jobs.count - 1];

		last->error_text = last->error ? last->error_text : error;
		last->error = last->error ? last->error : EHOSTDOWN;
	} else {
		*vec_push(&stages->pool, &stages->jobs) = (struct job_result){
			.name = stages->next_job,
			.style = { .kb_base = KIB, .significant_figures = DEFAULT_FIGURES },
			.group = stages->next_group,
			.job_count = 1,
			.error = EHOSTDOWN,
			.error_text = error,
		};
	}
	vec_for_each(job, &stages->jobs)
		result.group_count = max_u64(result.group_count, job->group + 1);
	result.jobs = stages->jobs.items;
	result.job_count = stages->jobs.count;
	pool_absorb(pool, &stages->pool);
	return result;
}
