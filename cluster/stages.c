/* Keeps the results of the stages that a host has finished, for use if the host is lost. */
#include "cluster/controller.h"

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
	stages->latest = *result;
	for (size_t i = 0; i < result->job_count; i++)
		*vec_push(pool, &stages->jobs) = result->jobs[i];
	for (size_t i = 0; i < result->verify_count; i++)
		*vec_push(pool, &stages->verifies) = result->verifies[i];
	for (size_t i = 0; i < result->finding_count; i++)
		*vec_push(pool, &stages->findings) = result->findings[i];
}

struct result stages_result(struct stages *stages, const char *error, struct pool *pool)
{
	struct result result = stages->latest;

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
	result.groups = NULL;
	result.jobs = stages->jobs.items;
	result.job_count = stages->jobs.count;
	result.verifies = stages->verifies.items;
	result.verify_count = stages->verifies.count;
	result.findings = stages->findings.items;
	result.finding_count = stages->findings.count;
	pool_absorb(pool, &stages->pool);
	return result;
}
