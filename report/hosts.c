/* The hosts of a run, and how well they started together, in words and in JSON. */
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

void put_hosts(struct json_writer *json, const struct result *result)
{
	const struct host_result worst = worst_of_hosts(result);

	if (!result->hosts.count)
		return;
	json_put_uint(json, "start_skew_ns", worst.start_lag_ns);
	json_put_uint(json, "clock_error_ns", worst.clock_error_ns);
	json_begin_array(json, "hosts");
	vec_for_each(host, &result->hosts) {
		json_begin_object(json, NULL);
		json_put_string(json, "host", host->name);
		json_put_uint(json, "rank", (size_t)(host - result->hosts.items));
		json_put_string(json, "release", host->release);
		json_put_bool(json, "lost", host->is_lost);
		json_put_uint(json, "start_lag_ns", host->start_lag_ns);
		json_put_uint(json, "clock_error_ns", host->clock_error_ns);
		json_begin_object(json, "machine");
		put_facts(json, host->facts.items, host->facts.count);
		json_end_object(json);
		json_end_object(json);
	}
	json_end_array(json);
}
