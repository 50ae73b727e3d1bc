/* Whole reports of one small result, whose every figure can be worked out by hand. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* lib/error.h has a fail() of its own. */
#undef fail
#include "lib/version.h"
#include "report/report.h"

#define NO_PERCENTILES_6 ";0%=0;0%=0;0%=0;0%=0;0%=0;0%=0"
#define NO_PERCENTILES_18 NO_PERCENTILES_6 NO_PERCENTILES_6 NO_PERCENTILES_6
#define NO_LATENCY ";0;0;0.000000;0.000000"
#define EMPTY_BANDS_4 ";0.00%;0.00%;0.00%;0.00%"

struct fixture {
	struct result result;
	struct job_result job;
	struct group_result group;
	struct disk_result disks[3];
	struct histogram clat, lat, sync;
	char *text;
};

static void record(struct latency_result *latency, struct histogram *histogram, uint64_t ns)
{
	latency_add(&latency->sums, ns);
	if (histogram)
		histogram_add(histogram, ns);
	latency->histogram = histogram;
}

/* Three writes of 10 MiB in two seconds, which took 30, 130 and 230 microseconds, and a sync. */
static int set_up(void **state)
{
	static const struct option_text options[] = { { "rw", "write" }, { "time_based", "" } };
	const struct report_style style = {
		.kb_base = 1024,
		.significant_figures = 4,
		.percentile_count = 2,
		.percentiles = { 50, 99.5 },
	};
	struct fixture *f = calloc(1, sizeof(*f));
	struct ddir_result *io;

	if (!f)
		return -1;
	f->job = (struct job_result){
		.name = "db",
		.options = { options, ARRAY_SIZE(options) },
		.style = style,
		.job_count = 1,
		.iodepth = 4,
		.pid = 77,
		.start_epoch_ms = 86400000,
		.busy_ns = 2 * NS_PER_SEC,
		.cpu = { 100 * NS_PER_MS, 500 * NS_PER_MS, 9, 1, 8 },
		.sync_ios = 1,
		.sync.show_percentiles = true,
		.depths = { 1, 3 },
		.submits = { 0, 4 },
		.completes = { 1, 1 },
	};
	io = &f->job.ddir[DDIR_WRITE];
	*io = (struct ddir_result){
		.bytes = 30 * MIB,
		.ios = 3,
		.short_ios = 1,
		.runtime_ns = 2 * NS_PER_SEC,
		.sampled_bytes = { 4, 10 * MIB, 14 * MIB, 12 * MIB, 2 * MIB },
		.sampled_ios = { 4, 1, 2, 1.5, 0.5 },
	};
	for_each_ddir(ddir)
		f->job.ddir[ddir].clat.show_percentiles = true;
	for (uint64_t ns = 30000; ns <= 230000; ns += 100000) {
		record(&io->slat, NULL, 1000);
		record(&io->clat, &f->clat, ns);
		record(&io->lat, &f->lat, ns + 1000);
	}
	record(&f->job.sync, &f->sync, 500);
	f->group.style = style;
	f->group.ddir[DDIR_WRITE] = (struct group_ddir){
		30 * MIB, 2 * NS_PER_SEC, 2 * NS_PER_SEC, 2 * NS_PER_SEC, 15 * MIB, 15 * MIB,
	};
	f->disks[0] = (struct disk_result){
		"vdz", NULL, { 1, 2 }, { 3, 4 }, { 5, 6 }, { 7, 8 }, 9, 12.5, NULL,
	};
	f->result = (struct result){
		.epoch_ms = 86402500,
		.elapsed_ns = 2500 * NS_PER_MS,
		.jobs = &f->job,
		.job_count = 1,
		.groups = &f->group,
		.group_count = 1,
		.disks = f->disks,
		.disk_count = 1,
	};
	*state = f;
	return 0;
}

static int tear_down(void **state)
{
	struct fixture *f = *state;

	free(f->text);
	free(f);
	return 0;
}

static const char *print(struct fixture *f, unsigned formats, unsigned terse_version)
{
	const struct report_request request = { formats, terse_version, false };
	size_t size;
	FILE *out;

	free(f->text);
	out = open_memstream(&f->text, &size);
	assert_int_equal(report_print(out, &request, &f->result), 0);
	fclose(out);
	return f->text;
}

static size_t occurrences(const char *text, const char *part)
{
	size_t count = 0;

	for (text = strstr(text, part); text; text = strstr(text + 1, part))
		count++;
	return count;
}

static void assert_once(const char *text, const char *part)
{
	if (occurrences(text, part) != 1)
		print_error("expected once:\n%s\nin:\n%s\n", part, text);
	assert_int_equal(occurrences(text, part), 1);
}

static void normal_report(void **state)
{
	assert_string_equal(
		print(*state, REPORT_NORMAL, 3),
		"\n"
		"db: (groupid=0, jobs=1): err= 0: pid=77: Fri Jan  2 00:00:02 1970\n"
		"  write: IOPS=1, BW=15.0MiB/s (15.7MB/s)(30.0MiB/2000msec); 0 zone resets\n"
		"    slat (nsec): min=1000, max=1000, avg=1000.00, stdev= 0.00\n"
		"    clat (usec): min=30, max=230, avg=130.00, stdev=100.00\n"
		"     lat (usec): min=31, max=231, avg=131.00, stdev=100.00\n"
		"    clat percentiles (usec):\n"
		"     | 50.0th=[  130], 99.5th=[  230]\n"
		"   bw (  KiB/s): min=10240, max=14336, per=80.00%, avg=12288.00, stdev=2048.00, samples=4\n"
		"   iops        : min=    1, max=    2, avg= 1.50, stdev= 0.50, samples=4\n"
		"  lat (usec)   : 50=33.33%, 250=66.67%\n"
		"  fsync/fdatasync/sync_file_range:\n"
		"    sync (nsec): min=500, max=500, avg=500.00, stdev= 0.00\n"
		"    sync percentiles (nsec):\n"
		"     | 50.0th=[  500], 99.5th=[  500]\n"
		"  cpu          : usr=5.00%, sys=25.00%, ctx=9, majf=1, minf=8\n"
		"  IO depths    : 1=25.0%, 2=75.0%, 4=0.0%, 8=0.0%, 16=0.0%, 32=0.0%, >=64=0.0%\n"
		"     submit    : 0=0.0%, 4=100.0%, 8=0.0%, 16=0.0%, 32=0.0%, 64=0.0%, >=64=0.0%\n"
		"     complete  : 0=50.0%, 4=50.0%, 8=0.0%, 16=0.0%, 32=0.0%, 64=0.0%, >=64=0.0%\n"
		"     issued rwts: total=0,3,0,1 short=0,1,0,0 dropped=0,0,0,0\n"
		"     latency   : target=0, window=0, percentile=100.00%, depth=4\n"
		"\n"
		"Run status group 0 (all jobs):\n"
		"  WRITE: bw=15.0MiB/s (15.7MB/s), 15.0MiB/s-15.0MiB/s (15.7MB/s-15.7MB/s), io=30.0MiB (31.5MB), run=2000-2000msec\n"
		"\n"
		"Disk stats (read/write):\n"
		"  vdz: ios=1/2, sectors=5/6, merge=3/4, ticks=7/8, in_queue=9, util=12.50%\n");
}

static void normal_report_follows_the_style(void **state)
{
	struct fixture *f = *state;

	f->job.style = (struct report_style){
		.kb_base = 1000,
		.significant_figures = 6,
		.percentile_count = 4,
		.percentiles = { 1, 50, 99.5, 99.99999 },
	};
	print(f, REPORT_NORMAL, 3);
	assert_once(f->text, "BW=15729kB/s (15360KiB/s)(31457kB/2000msec)");
	assert_once(f->text, "   bw (   kB/s): min=10485, max=14681, per=80.00%, avg=12582.91,");
	assert_once(f->text, "     |  1.00000th=[   31], 50.00000th=[  130], 99.50000th=[  230],\n"
			     "     | 99.99999th=[  230]\n");
}

static void terse_report(void **state)
{
	assert_string_equal(
		print(*state, REPORT_TERSE, 3),
		"3;" BRIO_VERSION ";db;0;0"
		";0;0;0;0" NO_LATENCY NO_LATENCY
		";50.000000%=0;99.500000%=0" NO_PERCENTILES_18 NO_LATENCY
		";0;0;0.000000%;0.000000;0.000000"
		";30720;15360;1;2000;1;1;1.000000;0.000000;30;230;130.000000;100.000000"
		";50.000000%=129;99.500000%=230" NO_PERCENTILES_18 ";31;231;131.000000;100.000000"
		";10240;14336;80.000000%;12288.000000;2048.000000"
		";5.000000%;25.000000%;9;1;8"
		";25.0%;75.0%;0.0%;0.0%;0.0%;0.0%;0.0%" EMPTY_BANDS_4
		";33.33%;0.00%;66.67%;0.00%;0.00%;0.00%" EMPTY_BANDS_4 EMPTY_BANDS_4 EMPTY_BANDS_4
		";vdz;1;2;3;4;7;8;9;12.50%\n");
}

static void terse_versions_keep_their_fields_under_any_name(void **state)
{
	static const size_t fields[] = { [2] = 161, [3] = 130, [4] = 171, [5] = 189 };
	struct fixture *f = *state;

	f->job.name = "a;b\nc";
	for (unsigned version = 2; version <= 5; version++) {
		print(f, REPORT_TERSE, version);
		assert_int_equal(occurrences(f->text, ";") + 1, fields[version]);
		assert_once(f->text, "\n");
		assert_once(f->text, ";a_b_c;0;0;");
	}
	assert_once(f->text, ";12288.000000;2048.000000;4;1;2;1.500000;0.500000;4;");
}

static void percentiles_appear_where_asked_for(void **state)
{
	struct fixture *f = *state;
	struct ddir_result *io = &f->job.ddir[DDIR_WRITE];

	io->lat.show_percentiles = true;
	assert_once(print(f, REPORT_TERSE, 3), ";50.000000%=130;99.500000%=230;");
	assert_int_equal(occurrences(print(f, REPORT_JSON, 3), "\"percentile\""), 3);
	assert_once(print(f, REPORT_NORMAL, 3), "\n    lat percentiles (usec):\n");

	io->lat.show_percentiles = io->clat.show_percentiles = false;
	f->job.sync.show_percentiles = false;
	print(f, REPORT_TERSE | REPORT_JSON | REPORT_JSON_BINS | REPORT_NORMAL, 3);
	assert_once(f->text, ";100.000000;0%=0;0%=0" NO_PERCENTILES_18 ";31;");
	assert_null(strstr(f->text, "\"percentile\""));
	assert_null(strstr(f->text, "bins"));
	assert_null(strstr(f->text, "percentiles"));
}

static void json_report(void **state)
{
	const char *text = print(*state, REPORT_JSON, 3);

	assert_once(text, "{\n"
			  "  \"fio version\" : \"" BRIO_VERSION "\",\n"
			  "  \"timestamp\" : 86402,\n"
			  "  \"timestamp_ms\" : 86402500,\n"
			  "  \"time\" : \"Fri Jan  2 00:00:02 1970\",\n"
			  "  \"jobs\" : [\n"
			  "    {\n"
			  "      \"jobname\" : \"db\",\n"
			  "      \"groupid\" : 0,\n"
			  "      \"job_start\" : 86400000,\n"
			  "      \"error\" : 0,\n"
			  "      \"eta\" : 0,\n"
			  "      \"elapsed\" : 3,\n"
			  "      \"job options\" : {\n"
			  "        \"rw\" : \"write\",\n"
			  "        \"time_based\" : \"\"\n"
			  "      },\n"
			  "      \"read\" : {\n");
	assert_once(text, "      \"write\" : {\n"
			  "        \"io_bytes\" : 31457280,\n"
			  "        \"io_kbytes\" : 30720,\n"
			  "        \"bw_bytes\" : 15728640,\n"
			  "        \"bw\" : 15360,\n"
			  "        \"iops\" : 1.500000,\n"
			  "        \"runtime\" : 2000,\n"
			  "        \"total_ios\" : 3,\n"
			  "        \"short_ios\" : 1,\n");
	assert_once(text, "        \"clat_ns\" : {\n"
			  "          \"min\" : 30000,\n"
			  "          \"max\" : 230000,\n"
			  "          \"mean\" : 130000.000000,\n"
			  "          \"stddev\" : 100000.000000,\n"
			  "          \"N\" : 3,\n"
			  "          \"percentile\" : {\n"
			  "            \"50.000000\" : 129536,\n"
			  "            \"99.500000\" : 230000\n"
			  "          }\n"
			  "        },\n");
	assert_once(text, "        \"bw_min\" : 10240,\n"
			  "        \"bw_max\" : 14336,\n"
			  "        \"bw_agg\" : 80.000000,\n"
			  "        \"bw_mean\" : 12288.000000,\n"
			  "        \"bw_dev\" : 2048.000000,\n"
			  "        \"bw_samples\" : 4,\n"
			  "        \"iops_min\" : 1,\n"
			  "        \"iops_max\" : 2,\n"
			  "        \"iops_mean\" : 1.500000,\n");
	assert_once(text, "      \"job_runtime\" : 2000,\n"
			  "      \"usr_cpu\" : 5.000000,\n"
			  "      \"sys_cpu\" : 25.000000,\n");
	assert_once(text, "        \"50\" : 33.333333,\n"
			  "        \"100\" : 0.000000,\n"
			  "        \"250\" : 66.666667,\n");
	assert_once(text, "      \"util\" : 12.500000\n"
			  "    }\n"
			  "  ],\n"
			  "  \"brio\" : {\n"
			  "    \"format_version\" : 1,\n"
			  "    \"version\" : \"" BRIO_RELEASE "\",\n"
			  "    \"signal\" : 0,\n"
			  "    \"errors\" : [],\n"
			  "    \"findings\" : [],\n"
			  "    \"slowest\" : [],\n"
			  "    \"entries\" : [\n");
	assert_null(strstr(text, "\n\n"));
	assert_null(strstr(text, "bins"));
	assert_once(print(*state, REPORT_JSON | REPORT_JSON_BINS, 3),
		    "          \"bins\" : {\n"
		    "            \"30080\" : 1,\n"
		    "            \"129536\" : 1,\n"
		    "            \"230400\" : 1\n"
		    "          }\n");
}

static void errors_and_descriptions(void **state)
{
	struct fixture *f = *state;

	f->job.error = ENOSPC;
	f->job.error_text = "f: \"full\"";
	f->job.counts_errors = true;
	f->job.total_errors = 2;
	f->job.first_error = ENOSPC;
	f->job.description = "x;y";
	f->result.signal = 2;
	print(f, REPORT_TERSE | REPORT_JSON | REPORT_NORMAL, 3);
	assert_once(f->text, ";db;0;28;");
	assert_once(f->text, ";12.50%;2;28;x_y\n{\n");
	assert_once(f->text, "\"error\"");
	assert_once(f->text, "      \"total_err\" : 2,\n      \"first_error\" : 28,\n");
	assert_once(f->text, "      \"desc\" : \"x;y\"\n    }\n");
	assert_once(f->text, "    \"signal\" : 2,\n"
			     "    \"errors\" : [\n"
			     "      {\n"
			     "        \"job\" : \"db\",\n"
			     "        \"errno\" : 28,\n"
			     "        \"message\" : \"f: \\\"full\\\"\"\n");
	assert_once(f->text, "\n}\n\ndb: (groupid=0, jobs=1): err=28 (f: \"full\"): pid=77: ");
	assert_once(f->text, "\n  Description  : [x;y]\n");
	assert_once(f->text,
		    "     errors    : total=2, first_error=28/<No space left on device>\n");
	assert_once(print(f, REPORT_TERSE, 2), "%;2;28\n;x_y\n");
}

static void a_stacked_disk_summarises_its_members(void **state)
{
	struct fixture *f = *state;

	f->disks[1] = f->disks[0];
	f->disks[2] = (struct disk_result){
		NULL, NULL, { 2, 3 }, { 4, 5 }, { 6, 7 }, { 8, 9 }, 10, 50, NULL,
	};
	f->disks[0] = (struct disk_result){ .name = "md0", .members = &f->disks[2] };
	f->result.disk_count = 2;
	print(f, REPORT_TERSE | REPORT_JSON | REPORT_NORMAL, 3);
	assert_once(f->text, ";md0;0;0;0;0;0;0;0;0.00%;slaves;2;3;4;5;8;9;10;50.00%;vdz;");
	assert_once(f->text, "\"aggr_in_queue\" : 10,\n      \"aggr_util\" : 50.000000\n");
	assert_once(f->text, "util=0.00%, aggrios=2/3, aggsectors=6/7, aggrmerge=4/5, "
			     "aggrticks=8/9, aggrin_queue=10, aggrutil=50.00%\n  vdz: ");
}

static void nothing_prints_as_nan_or_inf(void **state)
{
	struct fixture *f = *state;
	struct ddir_result *io = &f->job.ddir[DDIR_WRITE];

	f->job.busy_ns = 0;
	io->clat.sums.sum_squares = INFINITY;
	io->sampled_bytes = io->sampled_ios = (struct sampled_rate){ 1, NAN, INFINITY, NAN, NAN };
	f->group.ddir[DDIR_WRITE].bytes = 0;
	f->group.ddir[DDIR_WRITE].min_bytes_per_sec = INFINITY;
	f->disks[0].busy_percent = NAN;
	print(f, REPORT_TERSE | REPORT_JSON | REPORT_NORMAL, 5);
	assert_once(f->text, "usr=0.00%");
	assert_null(strstr(f->text, "nan"));
	assert_null(strstr(f->text, "=inf"));
	assert_null(strstr(f->text, " inf"));
	assert_null(strstr(f->text, ";inf"));
}

static void a_full_stream_is_an_error(void **state)
{
	const struct report_request request = { REPORT_JSON, 3, false };
	struct fixture *f = *state;
	FILE *out = fopen("/dev/full", "w");

	assert_non_null(out);
	assert_int_equal(report_print(out, &request, &f->result), ENOSPC);
	fclose(out);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(normal_report),
		TEST(normal_report_follows_the_style),
		TEST(terse_report),
		TEST(terse_versions_keep_their_fields_under_any_name),
		TEST(percentiles_appear_where_asked_for),
		TEST(json_report),
		TEST(errors_and_descriptions),
		TEST(a_stacked_disk_summarises_its_members),
		TEST(nothing_prints_as_nan_or_inf),
		TEST(a_full_stream_is_an_error),
	};

	setenv("TZ", "UTC", 1);
	tzset();
	return cmocka_run_group_tests(tests, NULL, NULL);
}
