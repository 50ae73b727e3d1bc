/* Joining jobs: rates are taken over the time in which any of them ran. */
#include "t/unit/support.h"

#include "result/figures.h"
#include "result/merge.h"

static struct pool pool;

/* A job that reads 1 MiB a second in 4 KiB blocks. */
static struct member reader(uint64_t start_sec, uint64_t end_sec)
{
	uint64_t seconds = end_sec - start_sec;

	return (struct member){
		.result.job_count = 1,
		.result.ddir[DDIR_READ] = {
			.bytes = seconds * MIB,
			.ios = seconds * 256,
			.runtime_ns = seconds * NS_PER_SEC,
			.sampled_ios = { .samples = 2 * seconds, .min = 256, .max = 256, .mean = 256 },
		},
		.result.start_ns = start_sec * NS_PER_SEC,
		.result.end_ns = end_sec * NS_PER_SEC,
		.group_reporting = true,
	};
}

static struct result merged(const struct member *members, size_t count)
{
	struct result result = { 0 };

	merge_members(&pool, members, count, &result);
	return result;
}

static void require_joint(struct member a, struct member b, uint64_t seconds, double iops)
{
	struct result result = merged((struct member[]){ a, b }, 2);
	const struct ddir_result *read = &result.jobs->ddir[DDIR_READ];

	assert_int_equal(result.job_count, 1);
	assert_int_equal(result.jobs->job_count, 2);
	assert_int_equal(read->bytes, read->ios * 4096);
	assert_int_equal(read->runtime_ns, seconds * NS_PER_SEC);
	assert_int_equal(result.groups->ddir[DDIR_READ].runtime_ns, seconds * NS_PER_SEC);
	assert_float_equal(per_second(read->ios, read->runtime_ns), iops, 0.001);
	assert_float_equal(read->sampled_ios.mean, iops, 0.001);
	assert_int_equal(result.jobs->ddir[DDIR_WRITE].runtime_ns, 0);
}

static void timelines_add_up_from_each_start(void **state)
{
	static const uint64_t seconds[] = { 1, 2, 3, 4, 5 }, ios[] = { 10, 120, 220, 220, 227 };
	struct member members[] = { reader(10, 12), reader(11, 13), reader(14, 15) };
	const uint64_t totals[] = { 20, 200, 7 };
	timeline sum;

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(members); i++)
		*vec_push(&pool, &members[i].result.ddir[DDIR_READ].timeline) =
			(struct timeline_point){ members[i].result.end_ns -
							 members[i].result.start_ns,
						 totals[i], 2 * totals[i], 3 * totals[i] };
	sum = merged(members, ARRAY_SIZE(members)).jobs->ddir[DDIR_READ].timeline;
	assert_int_equal(sum.count, ARRAY_SIZE(seconds));
	for (size_t i = 0; i < ARRAY_SIZE(seconds); i++) {
		assert_int_equal(sum.items[i].time_ns, seconds[i] * NS_PER_SEC);
		assert_int_equal(sum.items[i].ios, ios[i]);
		assert_int_equal(sum.items[i].bytes, 2 * ios[i]);
		assert_int_equal(sum.items[i].latency_sum_ns, 3 * ios[i]);
	}
}

static void concurrent_jobs_add_their_rates(void **state)
{
	(void)state;
	require_joint(reader(5, 15), reader(5, 15), 10, 512);
}

static void serial_jobs_do_not_and_gaps_do_not_count(void **state)
{
	(void)state;
	require_joint(reader(5, 15), reader(15, 25), 20, 256);
	require_joint(reader(100, 110), reader(5, 15), 20, 256);
}

static void overlapping_time_counts_once(void **state)
{
	(void)state;
	require_joint(reader(0, 6), reader(2, 8), 8, 384);
	require_joint(reader(0, 8), reader(2, 4), 8, 320);
}

static void a_job_with_no_io_adds_no_time(void **state)
{
	struct member idle = reader(0, 0);

	(void)state;
	idle.result.end_ns = 100 * NS_PER_SEC;
	require_joint(idle, reader(5, 15), 10, 256);
}

static void groups_and_separate_jobs_stay_apart(void **state)
{
	struct member members[] = { reader(0, 2), reader(0, 4), reader(4, 5) };
	const struct group_ddir *first;
	struct result result;

	(void)state;
	members[0].group_reporting = members[1].group_reporting = false;
	members[0].result.ddir[DDIR_READ].bytes = 6 * MIB;
	members[2].result.group = 1;
	result = merged(members, ARRAY_SIZE(members));
	assert_int_equal(result.job_count, 3);
	assert_int_equal(result.group_count, 2);
	first = &result.groups[0].ddir[DDIR_READ];
	assert_int_equal(first->bytes, 10 * MIB);
	assert_int_equal(first->runtime_ns, 4 * NS_PER_SEC);
	assert_int_equal(first->min_runtime_ns, 2 * NS_PER_SEC);
	assert_int_equal(first->max_runtime_ns, 4 * NS_PER_SEC);
	assert_int_equal(first->min_bytes_per_sec, MIB);
	assert_int_equal(first->max_bytes_per_sec, 3 * MIB);
	assert_int_equal(result.groups[1].ddir[DDIR_READ].bytes, MIB);
}

static void percentiles_come_from_all_the_samples(void **state)
{
	static struct histogram histograms[2];
	struct member members[] = { reader(0, 1), reader(0, 1) };
	const struct latency_result *joint;

	(void)state;
	for (unsigned i = 0; i < 100; i++) {
		const unsigned slow = i >= 90;
		struct latency_result *clat = &members[slow].result.ddir[DDIR_READ].clat;

		clat->histogram = &histograms[slow];
		latency_add(&clat->sums, slow ? 120 : 10);
		histogram_add(&histograms[slow], slow ? 120 : 10);
	}
	joint = &merged(members, 2).jobs->ddir[DDIR_READ].clat;
	assert_int_equal(latency_percentile_ns(&joint->sums, joint->histogram, 90), 10);
	assert_int_equal(latency_percentile_ns(&joint->sums, joint->histogram, 91), 120);
	assert_int_equal(histograms[0].buckets[120], 0);
}

static void the_first_error_stands(void **state)
{
	struct member members[] = { reader(0, 1), reader(0, 1), reader(0, 1) };

	(void)state;
	members[1].result.error = 5;
	members[2].result.error = 28;
	assert_int_equal(merged(members, 3).jobs->error, 5);
}

/* Each job has 10^19 ns of latency and of measured time, so any two pass 2^64. */
static void sums_of_time_do_not_overflow(void **state)
{
	const uint64_t ios = 10 * NS_PER_SEC, sum_ns = ios * NS_PER_SEC;
	struct member members[] = { reader(0, 10), reader(0, 10), reader(0, 10) };
	const struct job_result *job;
	const struct ddir_result *read;

	(void)state;
	for_each_row(m, members) {
		m->result.ddir[DDIR_READ].lat.sums = (struct latency){
			.count = ios, .sum_ns = sum_ns, .sum_squares = (double)ios * (1e18 + 1e16)
		};
		*vec_push(&pool, &m->result.ddir[DDIR_READ].timeline) =
			(struct timeline_point){ 10 * NS_PER_SEC, ios, ios, sum_ns };
		m->result.busy_ns = sum_ns;
		m->result.cpu =
			(struct cpu_usage){ .user_ns = sum_ns / 4, .system_ns = sum_ns / 4 * 3 };
	}
	job = merged(members, 3).jobs;
	read = &job->ddir[DDIR_READ];
	assert_float_equal(latency_mean_ns(&read->lat.sums), 1e9, 1);
	assert_float_equal(latency_stddev_ns(&read->lat.sums), 1e8, 10);
	assert_true(read->timeline.items[0].latency_sum_ns == (uint128)sum_ns * 3);
	assert_float_equal(cpu_percent(job, job->cpu.user_ns), 25, 1e-6);
	assert_float_equal(cpu_percent(job, job->cpu.system_ns), 75, 1e-6);
	assert_int_equal(runtime_ms(job->busy_ns), 3 * (sum_ns / NS_PER_MS));
}

static int free_pool(void **state)
{
	(void)state;
	pool_free(&pool);
	return 0;
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(timelines_add_up_from_each_start),
		cmocka_unit_test(concurrent_jobs_add_their_rates),
		cmocka_unit_test(serial_jobs_do_not_and_gaps_do_not_count),
		cmocka_unit_test(overlapping_time_counts_once),
		cmocka_unit_test(a_job_with_no_io_adds_no_time),
		cmocka_unit_test(groups_and_separate_jobs_stay_apart),
		cmocka_unit_test(percentiles_come_from_all_the_samples),
		cmocka_unit_test(the_first_error_stands),
		cmocka_unit_test(sums_of_time_do_not_overflow),
	};

	return cmocka_run_group_tests(tests, NULL, free_pool);
}
