/* A run on several hosts: how they started, and what each one did. */
#include "report/additions.h"
#include "report/html/sections.h"

/* The same result, with each entry called after its host too, so that a table keeps them apart. */
static struct result by_host(struct pool *pool, const struct result *result)
{
	struct result apart = *result;

	apart.jobs = pool_copy(pool, result->jobs, result->job_count * sizeof(*result->jobs));
	for (struct job_result *job = apart.jobs; job < apart.jobs + apart.job_count; job++)
		if (job->host)
			job->name = pool_printf(pool, "%s on %s", job->name, job->host);
	return apart;
}

void put_hosts_section(struct document *doc, const struct result *result)
{
	const result_list runs = runs_of(result);
	result_list apart = { 0 };
	struct summary summary = { 0 };

	if (!result->hosts.count)
		return;
	begin_section(doc, "Hosts");
	put_note(doc, start_skew_words(doc->pool, result));
	if (!result->swept.count && result->hosts.count > 1) {
		vec_for_each(run, &runs)
			*vec_push(doc->pool, &apart) = by_host(doc->pool, run);
		summary = summarise(doc->pool, apart);
	}
	if (summary.subjects.count) {
		put_summary_table(doc, &summary);
		put_summary_bars(doc, &summary);
	}
	end_section(doc);
}
