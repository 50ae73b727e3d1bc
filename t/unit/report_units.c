/* Numbers as text, and the progress and preamble lines made of them. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <math.h>
#include <stdlib.h>

#include "lib/version.h"
/* lib/error.h has a fail() of its own. */
#undef fail
#include "report/report.h"
#include "report/units.h"

static void sizes_switch_unit_where_fio_does(void **state)
{
	static const struct {
		uint64_t bytes;
		unsigned figures, kb_base;
		const char *text;
	} cases[] = {
		{ 0, 4, 1024, "0B" },
		{ 9999, 4, 1024, "9999B" },
		{ 10000, 4, 1024, "9.77KiB" },
		{ 10239, 4, 1024, "10.00KiB" },
		{ 10240, 4, 1024, "10.0KiB" },
		{ 102348, 4, 1024, "99.9KiB" },
		{ 102349, 4, 1024, "100.0KiB" },
		{ 102911, 4, 1024, "100KiB" },
		{ 102912, 4, 1024, "101KiB" },
		{ 10239488, 4, 1024, "10000KiB" },
		{ 10240000, 4, 1024, "9.77MiB" },
		{ GIB, 4, 1024, "1024MiB" },
		{ 1536, 1, 1024, "2KiB" },
		{ 999, 2, 1024, "1KiB" },
		{ 1000, 3, 1024, "1.0KiB" },
		{ 123456789, 5, 1024, "117.7MiB" },
		{ 1023999, 6, 1024, "1000.00KiB" },
		{ GIB, 10, 1024, "1073741824B" },
		{ 65536, 4, 1000, "65.5kB" },
		{ MIB, 4, 1000, "1049kB" },
		{ UINT64_MAX, 4, 1024, "16.0EiB" },
		{ UINT64_MAX, 1, 1000, "18EB" },
	};

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		assert_string_equal(
			label_bytes(cases[i].bytes, cases[i].figures, cases[i].kb_base).text,
			cases[i].text);
	assert_string_equal(label_count(44508, 4).text, "44.5k");
	assert_string_equal(label_count(53584897, 6).text, "53585k");
}

static void few_figures_never_round_to_zero(void **state)
{
	(void)state;
	assert_string_equal(label_count(256000, 1).text, "256k");
	assert_string_equal(label_count(500000, 1).text, "1M");
	assert_string_equal(label_bytes(102400, 2, 1024).text, "100KiB");
}

static void latency_units_need_all_three_thresholds(void **state)
{
	(void)state;
	assert_string_equal(time_unit_for_summary(2001, 100000, 1001).name, "usec");
	assert_string_equal(time_unit_for_summary(2000, 100000, 1001).name, "nsec");
	assert_string_equal(time_unit_for_summary(2001, 99999, 1001).name, "nsec");
	assert_string_equal(time_unit_for_summary(2001, 100000, 1000).name, "nsec");
	assert_string_equal(time_unit_for_range(2000001, 99999999).name, "usec");
	assert_string_equal(time_unit_for_range(2000001, 100000000).name, "msec");
}

static void percentiles_keep_their_names(void **state)
{
	(void)state;
	assert_int_equal(percentile_decimals(50), 0);
	assert_int_equal(percentile_decimals(99.95), 2);
	assert_string_equal(label_percentile(99.9).text, "99.900000");
	assert_string_equal(label_percentile(99.9999999).text, "99.9999999");
}

static void durations_grow_to_the_left(void **state)
{
	(void)state;
	assert_string_equal(label_duration(65).text, "01m:05s");
	assert_string_equal(label_duration(3999).text, "01h:06m:39s");
	assert_string_equal(label_duration(86401).text, "01d:00h:00m:01s");
}

static void progress_shows_active_directions_and_fits(void **state)
{
	struct progress progress = {
		.states = "_MMP",
		.running_jobs = 2,
		.open_files = 3,
		.spent_ns = 183 * NS_PER_SEC,
		.left_ns = 61 * NS_PER_SEC,
		.active = { true, true, false },
		.bytes_per_sec = { 12288000, NAN, 5 },
		.ios_per_sec = { 2999.9, 0, 5 },
		.style = { .kb_base = 1024, .significant_figures = 4 },
	};
	char line[128], short_line[20];

	(void)state;
	report_progress(line, sizeof(line), 0, &progress);
	assert_string_equal(line, "Jobs: 2 (f=3): [_(1),M(2),P(1)][75.0%][r=11.7MiB/s,w=0B/s]"
				  "[r=3000,w=0 IOPS][eta 01m:01s]");
	report_progress(short_line, sizeof(short_line), 0, &progress);
	assert_string_equal(short_line, "Jobs: 2 (f=3): [_(1");

	progress = (struct progress){ .states = "P", .left_ns = NEVER };
	report_progress(line, sizeof(line), 0, &progress);
	assert_string_equal(line, "Jobs: 0 (f=0): [P(1)][-.-%]");
}

static void preamble_lines(void **state)
{
	const struct job_banner banner = {
		.name = "a\nb",
		.group = 1,
		.rw = "randrw",
		.min_bs = { 4096, 65536, 512 },
		.max_bs = { 16 * MIB, 65536, 512 },
		.engine = "psync",
		.iodepth = 8,
		.kb_base = 1024,
		.has_clones = true,
	};
	char *text;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	(void)state;
	report_banner(out, &banner);
	report_starting(out, 1, 2);
	report_starting(out, 2, 0);
	report_starting(out, 0, 1);
	report_layout(out, "a", 1, 8 * MIB);
	report_layout(out, "a", 3, 1500000);
	fclose(out);
	assert_string_equal(text,
			    "a_b: (g=1): rw=randrw, bs=(R) 4096B-16.0MiB, (W) 64.0KiB-64.0KiB, "
			    "(T) 512B-512B, ioengine=psync, iodepth=8\n"
			    "...\n" BRIO_VERSION "\n"
			    "Starting 1 thread and 2 processes\n" BRIO_VERSION "\n"
			    "Starting 2 threads\n" BRIO_VERSION "\n"
			    "Starting 1 process\n"
			    "a: Laying out IO file (1 file / 8MiB)\n"
			    "a: Laying out IO files (3 files / total 1MiB)\n");
	free(text);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(sizes_switch_unit_where_fio_does),
		cmocka_unit_test(few_figures_never_round_to_zero),
		cmocka_unit_test(latency_units_need_all_three_thresholds),
		cmocka_unit_test(percentiles_keep_their_names),
		cmocka_unit_test(durations_grow_to_the_left),
		cmocka_unit_test(progress_shows_active_directions_and_fits),
		cmocka_unit_test(preamble_lines),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
