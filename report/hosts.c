/* The hosts of a run, and how well they started together, in words. */
#include "report/additions.h"

const char *start_skew_words(struct pool *pool, const struct result *result)
{
	const struct host_result worst = worst_of_hosts(result);

	if (result->hosts.count == 1)
		return "1 host.";
	if (!worst.clock_error_ns)
		return pool_printf(pool, "%zu hosts, which never started.", result->hosts.count);
	return pool_printf(
		pool,
		"%zu hosts, with a start skew of %.3f ms; their clocks were known to within %.3f ms.",
		result->hosts.count, (double)worst.start_lag_ns / NS_PER_MS,
		(double)worst.clock_error_ns / NS_PER_MS);
}

void print_hosts(FILE *out, const struct result *result)
{
	struct pool pool = { 0 };

	if (!result->hosts.count)
		return;
	fprintf(out, "\nHosts:\n  %s\n", start_skew_words(&pool, result));
	vec_for_each(host, &result->hosts)
		if (host->is_lost)
			print_text_line(out, "  %s was lost, and is in no total.", host->name);
	pool_free(&pool);
}
