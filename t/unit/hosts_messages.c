/* What one end of the protocol writes, the other reads. */
#include "t/unit/support.h"

#include <errno.h>
#include <signal.h>

#include "cluster/message.h"
#include "lib/ioprio.h"
#include "lib/text.h"

#include "t/unit/host_results.h"

static struct message message;
static struct error err;

static const char *line_of(struct draft *draft)
{
	const char *line;

	draft_end(draft);
	line = pool_strdup(&pool, draft->line);
	free(draft->line);
	assert_ptr_equal(strchr(line, '\n'), line + strlen(line) - 1);
	return line;
}

static const struct node *parsed(const char *line)
{
	needs_jansson();
	require(!message_parse(&message, line, strlen(line), &err), "%s", err.text);
	return &message.root;
}

static void every_byte_arrives(void **state)
{
	struct reader r = { .pool = &pool, .err = &err };
	char data[256 + 4] = { [256] = '%', '4', '1', '%' };
	struct draft draft;
	const char *copy;
	size_t bytes;

	(void)state;
	for (size_t i = 0; i < 256; i++)
		data[i] = (char)i;
	put_bytes(draft_begin(&draft, "log"), "data", data, sizeof(data));
	copy = as_bytes(&r, member(parsed(line_of(&draft)), "data"), &bytes);
	assert_int_equal(bytes, sizeof(data));
	assert_memory_equal(copy, data, sizeof(data));
}

static void a_stray_percent_sign_is_itself(void **state)
{
	struct reader r = { .pool = &pool, .err = &err };

	(void)state;
	assert_string_equal(as_exact_text(&r, &(struct node){ NODE_TEXT, .text = "%zz%4A%4%" }),
			    "%zzJ%4%");
}

static void a_message_needs_a_type(void **state)
{
	static const struct refusal refusals[] = { { "{}", "type" },
						   { "{\"type\":1}", "type" },
						   { "[\"type\"]", "type" },
						   { "{\"type\":\"beat\"", "cut short" } };

	(void)state;
	needs_jansson();
	for_each_row(row, refusals)
		require_refusal(row, message_parse(&message, row->text, strlen(row->text), &err),
				&err);
}

static void add_priority(struct ddir_result *io, uint16_t ioprio, uint64_t ios, uint64_t ns)
{
	struct priority_result *priority = vec_push(&pool, &io->priorities);

	priority->ioprio = ioprio;
	add_samples(&priority->latency, ios, ns);
}

static struct job_result job_with_everything(enum shown_directions directions)
{
	static const struct option_text options[] = { { "rw", "randrw" }, { "time_based", "" } };
	static uint64_t rates[] = { 90, 110 };
	static const struct steady_result steady = {
		{ STEADY_LATENCY | STEADY_SLOPE, 0.5, true, 2 * NS_PER_SEC, 0, 0 },
		{ rates, 2, 100 },
		{ rates, 2, 100 },
		{ rates, 2, 100 },
		.attained = true,
		.slope = -0.25,
		.figure = -0.25,
	};
	struct job_result job = reader("db \"1\"", 5000, 7000, 30);
	struct ddir_result *read = &job.ddir[DDIR_READ];

	job.style = (struct report_style){ 1000, 6, directions, true, 3, { 12.5, 99.999, 100 } };
	job.style.percentiles[3] = 20; /* left over from the default list */
	job.description = "A mixed load";
	job.options = (struct option_texts){ options, ARRAY_SIZE(options) };
	job.steady = &steady;
	job.pid = 77;
	job.iodepth = 8;
	job.goal = (struct latency_goal){ 5 * NS_PER_MS + 1, NS_PER_SEC, 0.5 };
	job.start_epoch_ms = 86400000;
	job.cpu = (struct cpu_usage){ 100 * NS_PER_MS, 500 * NS_PER_MS, 9, 1, 8 };
	job.counts_errors = true;
	job.total_errors = job.sync_ios = job.depths[2] = job.submits[1] = job.completes[3] = 2;
	job.first_error = EIO;
	add_samples(&job.sync, 2, 700000);
	add_ios(&job, DDIR_READ, 10, 90100);
	add_ios(&job, DDIR_WRITE, 8, 3000000);
	add_samples(&read->slat, 40, 900);
	add_samples(&read->lat, 40, 91000);
	add_samples(&read->scheduled, 40, 250000);
	add_priority(read, ioprio_make(1, 2, 3), 30, 100);
	add_priority(read, 0, 10, 90100);
	read->short_ios = read->failed_ios = job.ddir[DDIR_TRIM].failed_ios = 1;
	read->sampled_bytes = (struct sampled_rate){ 4, 60 * KIB, 100 * KIB, 80 * KIB, 2 * KIB };
	read->sampled_ios = (struct sampled_rate){ 4, 15, 25, 20, 0.5 };
	*vec_push(&pool, &read->timeline) =
		(struct timeline_point){ NS_PER_SEC, 1, BLOCK_BYTES, 5 };
	*vec_push(&pool, &read->timeline) =
		(struct timeline_point){ 2 * NS_PER_SEC, 40, read->bytes, 9 };
	*vec_push(&pool, &job.ddir[DDIR_WRITE].timeline) =
		(struct timeline_point){ 2 * NS_PER_SEC, 8, job.ddir[DDIR_WRITE].bytes, 9 };
	return job;
}

static struct host_part host_with_everything(enum shown_directions directions)
{
	static struct disk_result members = { NULL,	NULL, { 20, 30 }, { 1, 2 }, { 3, 4 },
					      { 5, 6 }, 7,    75,	  NULL };
	static struct disk_result disks[] = {
		{ "md0", NULL, { 1, 2 }, { 3, 4 }, { 5, 6 }, { 7, 8 }, 9, 12.5, &members },
		{ "sda", .ios = { 10, 20 }, .busy_percent = 50 },
		{ "sdb", .ios = { 30, 40 }, .busy_percent = 75 },
	};
	static struct evidence seen[] = { { "share", EVIDENCE_RATIO, .ratio = 0.25 },
					  { "file", EVIDENCE_TEXT, .text = "one" },
					  { "cpus", EVIDENCE_COUNT, .count = 64 } };
	static struct bad_range failures[] = {
		{ "stale", "one", 4096, 16384, 2, true, "an earlier write", { seen + 2, 1, 0 } },
		{ "misdirected", "two", 0, 4096, 1, false, "elsewhere", { 0 } },
	};
	static const char *blind_spot = "a lost write";
	static const struct verify_result verify = {
		"db", "crc32c", 3 * MIB, 2 * MIB, MIB, 6, { failures, 2, 0 }, { &blind_spot, 1, 0 },
	};
	static const struct finding finding = {
		"page-cache", "db", "It was cached.", { seen, 2, 0 }
	};
	static const struct environment environment = { .host = { seen + 2, 1, 0 } };
	static const struct option_text size = { "size", "1m" };
	struct job_result jobs[] = { job_with_everything(directions),
				     reader("log", 7000, 7333, 4) };
	struct host_part part;

	jobs[1].group = 1;
	jobs[1].error = ENOSPC;
	jobs[1].error_text = "cannot write to two";
	part = host_of("node", jobs, ARRAY_SIZE(jobs));
	part.result.global_options = (struct option_texts){ &size, 1 };
	part.result.disks = disks;
	part.result.disk_count = ARRAY_SIZE(disks);
	*vec_push(&pool, &part.result.verifies) = verify;
	*vec_push(&pool, &part.result.findings) = finding;
	part.result.environment = &environment;
	part.result.signal = SIGINT;
	*vec_push(&pool, &part.result.stage_starts_ns) = 5 * NS_PER_SEC;
	return part;
}

static const char *line_of_result(const struct result *result)
{
	struct draft draft;

	put_result(draft_begin(&draft, "result"), result);
	return line_of(&draft);
}

static struct host_part delivered(struct host_part part)
{
	struct reader r = { .pool = &pool, .err = &err };

	read_result(&r, parsed(line_of_result(&part.result)), &part.result);
	require(!r.failed, "%s", err.text);
	return part;
}

static void require_same_reports(struct host_part one, struct host_part other)
{
	static const unsigned formats[] = { REPORT_NORMAL, REPORT_TERSE,
					    REPORT_JSON | REPORT_JSON_BINS, 0 };
	const struct result before = result_of_hosts(&pool, (struct host_part[]){ one, other }, 2);
	const struct result after =
		result_of_hosts(&pool, (struct host_part[]){ delivered(one), delivered(other) }, 2);

	for_each_row(format, formats)
		require_same_text(to_four_decimals(&pool, printed(&before, *format)),
				  to_four_decimals(&pool, printed(&after, *format)));
}

static void a_result_keeps_every_figure(void **state)
{
	(void)state;
	for (unsigned shown = DIRECTIONS_APART; shown <= DIRECTIONS_BOTH; shown++) {
		struct host_part other = host_with("other", reader("db", 5500, 7500, 40));

		*vec_push(&pool, &other.result.stage_starts_ns) = 5500 * NS_PER_MS;
		require_same_reports(host_with_everything(shown), other);
	}
}

/* A report shows priorities only where there are several, as there are once these are merged. */
static void a_lone_priority_is_kept(void **state)
{
	const struct host_part high = host_with("a", reader("db", 1000, 2000, 30)),
			       low = host_with("b", reader("db", 1000, 2000, 20));

	(void)state;
	add_priority(&high.result.jobs->ddir[DDIR_READ], ioprio_make(1, 0, 0), 30, 100);
	add_priority(&low.result.jobs->ddir[DDIR_READ], ioprio_make(3, 0, 0), 20, 100);
	require_same_reports(high, low);
}

static void a_wrong_result_is_refused(void **state)
{
	static const char *const edits[][3] = {
		{ "\"jobs\":[{\"style\"", "\"jobs\":[{},{\"style\"", "not in step" },
		{ "\"priorities\":[", "\"priorities\":[{},", "more than 2 items" },
		{ "[\"12.5\"", "[\"100\"", "rising list" },
		{ "[\"12.5\"", "[\"nan\"", "out of range" },
		{ "[1000000000,2000000000]", "[1000000000,3155760000000000000]",
		  "longer than any run" },
		{ "\"report\"", "\"other\"", "no \"jobs\"" },
	};
	const struct host_part part = host_with_everything(DIRECTIONS_APART);
	const char *line = line_of_result(&part.result);

	(void)state;
	for_each_row(edit, edits) {
		struct reader r = { .pool = &pool, .err = &err };
		struct result result;

		read_result(&r, parsed(text_replace(&pool, line, (*edit)[0], (*edit)[1])), &result);
		require_refusal(&(struct refusal){ (*edit)[1], (*edit)[2] }, -r.failed, &err);
	}
}

static void progress_arrives_without_control_bytes(void **state)
{
	const struct progress sent = {
		.states = "R\033",
		.running_jobs = 2,
		.open_files = 3,
		.left_ns = NEVER,
		.active = { true },
		.bytes_per_sec = { 4096000 },
		.ios_per_sec = { 1000 },
		.style = { .kb_base = KIB, .significant_figures = 4 },
		.clat.buckets = { [50] = 98, [120] = 2 },
	};
	struct reader r = { .pool = &pool, .err = &err };
	struct progress progress;
	struct draft draft;
	char line[200];

	(void)state;
	put_progress(draft_begin(&draft, "progress"), &sent);
	read_progress(&r, parsed(line_of(&draft)), &progress);
	report_progress(line, sizeof(line), 0, &progress);
	assert_string_equal(line, "Jobs: 2 (f=3): [R(1),_(1)][-.-%][r=4000KiB/s][r=1000 IOPS]"
				  "[lat p50=50ns,p99=120ns]");
}

static int free_all(void **state)
{
	message_free(&message);
	return free_pool(state);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_byte_arrives),
		cmocka_unit_test(a_stray_percent_sign_is_itself),
		cmocka_unit_test(a_message_needs_a_type),
		cmocka_unit_test(a_result_keeps_every_figure),
		cmocka_unit_test(a_lone_priority_is_kept),
		cmocka_unit_test(a_wrong_result_is_refused),
		cmocka_unit_test(progress_arrives_without_control_bytes),
	};

	return cmocka_run_group_tests(tests, NULL, free_all);
}
