/* One result from those of several hosts. */
#include "t/unit/host_results.h"

#include <errno.h>

#include "report/saved/saved.h"
#include "result/figures.h"
#include "result/join.h"

#define merged(parts) result_of_hosts(&pool, parts, ARRAY_SIZE(parts))

static const struct job_result stand_in = { "db",
					    .style = { .kb_base = KIB, .significant_figures = 4 },
					    .job_count = 1, .error = EHOSTDOWN,
					    .error_text = "lost" };

static double iops_of(const struct job_result *job, unsigned ddir)
{
	return per_second(job->ddir[ddir].ios, job->ddir[ddir].runtime_ns);
}

static struct job_result in_group(unsigned group, struct job_result job)
{
	job.group = group;
	return job;
}

static const struct result *read_back(const struct result *result)
{
	const char *text = printed(result, REPORT_JSON);
	struct saved saved;
	struct error err;

	needs_jansson();
	require(!saved_parse(&pool, text, strlen(text), &saved, &err), "%s", err.text);
	return saved.result;
}

static void totals_add_up(void **state)
{
	struct host_part parts[] = { host_with("a", reader("db", 1000, 3000, 200)),
				     host_with("b", reader("db", 1000, 3000, 300)),
				     host_with("c", reader("db", 1000, 3000, 250)) };
	const struct job_result *all;
	struct result whole;

	(void)state;
	add_ios(parts[1].result.jobs, DDIR_WRITE, 50, 100);
	parts[0].result.jobs->cpu.context_switches = 3;
	parts[2].result.jobs->cpu.context_switches = 4;
	whole = merged(parts);
	all = whole.all_clients;
	assert_int_equal(whole.job_count, 3);
	assert_int_equal(whole.jobs[1].ddir[DDIR_READ].ios, 300);
	assert_string_equal(all->name, "All clients");
	assert_int_equal(all->job_count, 3);
	assert_int_equal(all->ddir[DDIR_READ].bytes, 750 * BLOCK_BYTES);
	assert_int_equal(all->ddir[DDIR_READ].clat.sums.count, 750);
	assert_float_equal(iops_of(all, DDIR_READ), 375, 1e-6);
	assert_float_equal(iops_of(all, DDIR_WRITE), 25, 1e-6);
	assert_int_equal(all->cpu.context_switches, 7);
	assert_int_equal(all->busy_ns, 6 * NS_PER_SEC);
	assert_int_equal(whole.groups->ddir[DDIR_READ].bytes, 750 * BLOCK_BYTES);
	assert_float_equal(whole.groups->ddir[DDIR_READ].min_bytes_per_sec, 100 * BLOCK_BYTES,
			   1e-3);
	assert_float_equal(whole.groups->ddir[DDIR_READ].max_bytes_per_sec, 150 * BLOCK_BYTES,
			   1e-3);
}

/* Each percentile of the hosts is 100 or 9000, whose mean is 4550, or 278 by weight. */
static void percentiles_come_from_the_summed_histogram(void **state)
{
	struct host_part parts[] = { host_with("a", reader("db", 1000, 2000, 980)),
				     host_with("b", reader("db", 1000, 2000, 0)) };
	const struct latency_result *all;

	(void)state;
	add_ios(parts[1].result.jobs, DDIR_READ, 20, 9000);
	all = &merged(parts).all_clients->ddir[DDIR_READ].clat;
	assert_int_equal(percentile_ns(all, 50), 100);
	assert_int_equal(percentile_ns(all, 98), 100);
	assert_int_equal(percentile_ns(all, 99), 9000);
	assert_float_equal(latency_mean_ns(&all->sums), 278, 1e-6);
	assert_int_equal(parts[0].result.jobs->ddir[DDIR_READ]
				 .clat.histogram->buckets[histogram_index(9000)],
			 0);
}

static void rates_are_over_the_time_in_which_any_ran(void **state)
{
	static const struct {
		uint64_t second_start_ms;
		double iops;
	} rows[] = { { 1000, 600 }, { 1500, 400 }, { 2000, 300 }, { 9000, 300 } };

	(void)state;
	for_each_row(row, rows) {
		const struct host_part parts[] = {
			host_with("a", reader("db", 1000, 2000, 300)),
			host_with("b", reader("db", row->second_start_ms,
					      row->second_start_ms + 1000, 300)),
		};

		assert_float_equal(iops_of(merged(parts).all_clients, DDIR_READ), row->iops, 1e-6);
	}
}

static void entries_go_by_group_and_then_by_rank(void **state)
{
	const struct job_result jobs[] = { reader("x", 1000, 2000, 1), reader("y", 1000, 2000, 1),
					   in_group(1, reader("z", 2000, 3000, 2)),
					   in_group(2, reader("last", 3000, 4000, 5)) };
	const struct host_part parts[] = { host_of("c", jobs, 1), host_of("b", jobs, 4),
					   host_of("a", jobs, 3) };
	const struct result whole = merged(parts);
	const char *order = "";

	(void)state;
	for (size_t i = 0; i < whole.job_count; i++)
		order = pool_printf(&pool, "%s%s@%s ", order, whole.jobs[i].name,
				    whole.jobs[i].host);
	assert_string_equal(order, "x@c x@b y@b x@a y@a z@b z@a last@b ");
	assert_int_equal(whole.group_count, 3);
	assert_int_equal(whole.groups[1].ddir[DDIR_READ].bytes, 4 * BLOCK_BYTES);
	assert_int_equal(whole.groups[2].ddir[DDIR_READ].bytes, 5 * BLOCK_BYTES);
}

static void one_hosts_unified_directions_cover_all(void **state)
{
	struct job_result unified = reader("db", 1000, 2000, 10),
			  apart = reader("db", 1000, 2000, 200);
	struct host_part parts[2];
	const struct job_result *all;

	(void)state;
	unified.style.directions = DIRECTIONS_MIXED;
	add_ios(&unified, DDIR_WRITE, 3, 100);
	add_ios(&apart, DDIR_WRITE, 4000, 100);
	parts[0] = host_with("a", unified);
	parts[1] = host_with("b", apart);
	all = merged(parts).all_clients;
	assert_int_equal(all->style.directions, DIRECTIONS_MIXED);
	assert_int_equal(all->ddir[DDIR_MIXED].clat.sums.count, 4213);
	assert_float_equal(iops_of(all, DDIR_MIXED), 4213, 1e-6);
}

static void a_finding_is_told_once(void **state)
{
	struct finding first[] = { { "page-cache", "db", .message = "One." } };
	struct finding later[] = { { "page-cache", "db", .message = "Two." },
				   { "page-cache", "db", .message = "Three." },
				   { "page-cache", "log", .message = "Four." } };
	const struct host_part parts[] = { { "a", "", .result = { .findings = { first, 1, 0 } } },
					   { "b", "", .result = { .findings = { later, 3, 0 } } },
					   { "c", "", .result = { .findings = { later, 2, 0 } } } };
	const struct result whole = merged(parts);

	(void)state;
	assert_int_equal(whole.findings.count, 2);
	assert_string_equal(whole.findings.items[0].message, "On a, and likewise on 2 more: One.");
	assert_string_equal(whole.findings.items[1].message, "On b: Four.");
}

static void the_lag_is_that_of_the_worst_stage(void **state)
{
	/* A host that did not begin a stage has 0 for it, or no item. */
	uint64_t starts[][3] = { { 100, 2030, 0 }, { 105, 2000, 3000 }, { 140 } };
	struct host_part parts[3];
	struct result whole;

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(parts); i++)
		parts[i] = (struct host_part){
			"h", "", .result.stage_starts_ns = { starts[i], i < 2 ? 3 : 1, 3 }
		};
	whole = merged(parts);
	assert_int_equal(whole.hosts.items[0].start_lag_ns, 30);
	assert_int_equal(whole.hosts.items[1].start_lag_ns, 5);
	assert_int_equal(whole.hosts.items[2].start_lag_ns, 40);
	assert_int_equal(worst_of_hosts(&whole).start_lag_ns, 40);
}

static void a_lost_host_takes_nothing_from_the_total(void **state)
{
	static const struct option_text size = { "size", "1m" };

	(void)state;
	for (size_t lost = 0; lost < 2; lost++) {
		struct host_part parts[2];
		struct result whole;

		parts[lost] = host_with("gone", stand_in);
		parts[lost].is_lost = true;
		parts[!lost] = host_with("sound", reader("db", 1000, 2000, 70));
		parts[!lost].result.global_options = (struct option_texts){ &size, 1 };
		whole = merged(parts);
		assert_string_equal(whole.jobs[lost].error_text, "host gone: lost");
		assert_int_equal(whole.all_clients->error, EHOSTDOWN);
		assert_float_equal(iops_of(whole.all_clients, DDIR_READ), 70, 1e-6);
		assert_int_equal(whole.all_clients->iodepth, 1);
		assert_int_equal(whole.global_options.count, 1);
		assert_int_equal(whole.findings.count, 0);
		require_part(strstr(printed(&whole, REPORT_NORMAL), "All clients"), "99th=[  100]");
		require_part(printed(&whole, REPORT_NORMAL), "gone was lost");
		require_part(printed(&whole, 0), "Lost, and in no total: gone.");
	}
}

static struct result merged_hosts(size_t count, uint64_t (*ios_of)(size_t rank))
{
	struct host_part *parts = pool_new(&pool, struct host_part, count);

	for (size_t i = 0; i < count; i++)
		parts[i] = host_with(pool_printf(&pool, "h%zu", i),
				     reader("db", 1000, 2000, ios_of(i)));
	return result_of_hosts(&pool, parts, count);
}

static void the_straggler_rule(void **state)
{
	/* The others do 1,000 I/Os of one block in the same time. */
	static const struct {
		uint64_t ms, ios, blocks;
		unsigned group;
		int error;
		bool straggles;
	} rows[] = {
		{ 1000, 499, 499, .straggles = true },	{ 1000, 500, 499, .straggles = false },
		{ 1000, 499, 500, .straggles = false }, { 250, 10, 10, .straggles = true },
		{ 249, 10, 10, .straggles = false },	{ 1000, 10, 10, .group = 1 },
		{ 1000, 10, 10, .error = EIO },
	};

	(void)state;
	for_each_row(row, rows) {
		const struct job_result usual = reader("db", 1000, 1000 + row->ms, 1000);
		const struct host_part parts[] = {
			host_with("a", usual),
			host_with("slow", in_group(row->group,
						   reader("db", 1000, 1000 + row->ms, row->ios))),
			host_with("c", usual),
		};
		struct result whole;

		parts[1].result.jobs->ddir[DDIR_READ].bytes = row->blocks * BLOCK_BYTES;
		parts[1].result.jobs->error = row->error;
		parts[1].result.jobs->error_text = "it failed";
		whole = merged(parts);
		require(whole.findings.count == row->straggles, "row %td", row - rows);
		if (row->straggles)
			assert_string_equal(whole.findings.items->evidence.items->text, "slow");
	}
}

static void a_hosts_copies_of_a_job_count_together(void **state)
{
	const struct job_result part = reader("db", 1000, 2000, 100),
				thirds[] = { part, part, part };
	const struct host_part parts[] = { host_of("a", thirds, 3),
					   host_with("b", reader("db", 1000, 2000, 300)),
					   host_with("c", reader("db", 1000, 2000, 140)) };
	const struct result whole = merged(parts);

	(void)state;
	assert_int_equal(whole.findings.count, 1);
	require_part(whole.findings.items->message, "Host c did 140 IOPS, 47% of the 300");
}

/* The last 13 of 300 are slow, and the very last is the slowest. */
static uint64_t slow_at_the_end(size_t rank)
{
	return rank < 287 ? 100 : 300 - rank;
}

static void only_the_slowest_stragglers_are_named(void **state)
{
	const struct result whole = merged_hosts(300, slow_at_the_end);

	(void)state;
	assert_int_equal(whole.findings.count, 10);
	assert_string_equal(whole.findings.items->evidence.items->text, "h299");
	require_part(whole.findings.items[9].message, "Another 3 hosts");
}

static void the_page_leaves_out_the_fastest(void **state)
{
	const struct result whole = merged_hosts(300, slow_at_the_end);
	const char *hosts = strstr(printed(&whole, 0), "<h2>Hosts</h2>");

	(void)state;
	require_part(hosts, "<div class=\"rows\">\n<span class=\"name\">h299</span>");
	require_part(hosts, "<tbody>\n<tr class=\"finding\"><td>db on h299</td>");
	require_part(hosts, "The slowest 10 of 300 hosts.");
	require_part(hosts, "Left out: 44 of 300 rows");
}

static void a_sweep_keeps_each_hosts_disks_apart(void **state)
{
	struct disk_result disk = { "sda", .ios = { 5 } };
	const struct host_part parts[] = {
		{ "a", "", .result = { .disks = &disk, .disk_count = 1 } },
		{ "b", "", .result = { .disks = &disk, .disk_count = 1 } }
	};
	const struct result point = merged(parts);
	const struct result whole =
		result_join(&pool, (struct part[]){ { &point, "1" }, { &point, "2" } }, 2);

	(void)state;
	assert_int_equal(whole.disk_count, 2);
	assert_string_equal(whole.disks[1].host, "b");
	assert_int_equal(whole.disks[1].ios[DDIR_READ], 10);
}

static void a_saved_result_keeps_each_hosts_own(void **state)
{
	const struct host_part parts[] = { host_with("a", reader("All clients", 1000, 2000, 10)),
					   host_with("b", reader("All clients", 1000, 2000, 10)) };
	const struct result *again;
	struct result whole;

	(void)state;
	add_samples(&parts[1].result.jobs->ddir[DDIR_READ].scheduled, 10, 100);
	/* As thousands of hosts give in a day. */
	parts[0].result.jobs->busy_ns = parts[1].result.jobs->busy_ns =
		NS_PER_SEC * 86400 * 365 * 60;
	whole = merged(parts);
	again = read_back(&whole);
	assert_int_equal(again->job_count, 2);
	assert_int_equal(again->all_clients->ddir[DDIR_READ].ios, 20);
	assert_int_equal(again->all_clients->busy_ns, whole.all_clients->busy_ns);
	assert_int_equal(again->jobs[0].ddir[DDIR_READ].scheduled.sums.count, 0);
	assert_int_equal(again->jobs[1].ddir[DDIR_READ].scheduled.sums.count, 10);
}

static void a_sweep_that_lost_a_host_reads_back(void **state)
{
	static const struct option_text bs = { "bs", "4k" };
	const struct host_part parts[] = { host_with("a", reader("db", 1000, 2000, 10)),
					   host_with("gone", stand_in) };
	struct result whole;

	(void)state;
	parts[0].result.jobs->options = (struct option_texts){ &bs, 1 };
	whole = merged(parts);
	whole.all_clients = NULL;
	*vec_push(&pool, &whole.swept) = bs.name;
	assert_string_equal(read_back(&whole)->jobs[1].error_text, "host gone: lost");
}

static void a_claim_of_a_century_reads_back(void **state)
{
	const struct host_part parts[] = { host_with("a", reader("db", 1000, 2000, 10)),
					   host_with("b", reader("db", 2000, 3000, 10)) };
	struct result whole;

	(void)state;
	parts[1].result.jobs->ddir[DDIR_READ].runtime_ns = NS_PER_SEC * 86400 * 365 * 99;
	whole = merged(parts);
	assert_int_equal(read_back(&whole)->jobs->ddir[DDIR_READ].ios, 10);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(totals_add_up),
		cmocka_unit_test(percentiles_come_from_the_summed_histogram),
		cmocka_unit_test(rates_are_over_the_time_in_which_any_ran),
		cmocka_unit_test(entries_go_by_group_and_then_by_rank),
		cmocka_unit_test(one_hosts_unified_directions_cover_all),
		cmocka_unit_test(a_finding_is_told_once),
		cmocka_unit_test(the_lag_is_that_of_the_worst_stage),
		cmocka_unit_test(a_lost_host_takes_nothing_from_the_total),
		cmocka_unit_test(the_straggler_rule),
		cmocka_unit_test(a_hosts_copies_of_a_job_count_together),
		cmocka_unit_test(only_the_slowest_stragglers_are_named),
		cmocka_unit_test(the_page_leaves_out_the_fastest),
		cmocka_unit_test(a_sweep_keeps_each_hosts_disks_apart),
		cmocka_unit_test(a_saved_result_keeps_each_hosts_own),
		cmocka_unit_test(a_sweep_that_lost_a_host_reads_back),
		cmocka_unit_test(a_claim_of_a_century_reads_back),
	};

	return cmocka_run_group_tests(tests, NULL, free_pool);
}
