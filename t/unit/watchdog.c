/* The watchdog's deadlines, with scripted times. */
#include "t/unit/support.h"

#include <errno.h>

#include "run/supervisor/watchdog.h"

#define MS NS_PER_MS

/* One running job with io_timeout=1s. It passes for a thread, which the watchdog cannot kill. */
struct rig {
	struct plan_file file;
	struct plan plan;
	struct plan_set set;
	struct job job;
	struct run_state run;
	struct watchdog watchdog;
};

static int set_up(void **state)
{
	static struct rig rig;
	static struct pool pool;
	struct error err;

	*state = &rig;
	rig = (struct rig){
		.file.path = "data",
		.plan = { .files = &rig.file,
			  .queue.depth = 2,
			  .control.io_timeout_ns = 1000 * MS },
		.set.plans = { &rig.plan, 1, 1 },
		.job = { &rig.plan, .launched = true,
			 .task = { .is_thread = true, .alive = true } },
		.run = { .pool = &pool, .set = &rig.set, .jobs = &rig.job, .job_count = 1 },
	};
	if (arena_create(&rig.run.arena, 1, 0, &err))
		return -1;
	rig.job.slot = rig.run.arena->slots;
	watchdog_prepare(&rig.watchdog, &rig.run);
	return 0;
}

static int tear_down(void **state)
{
	struct rig *rig = *state;

	arena_destroy(rig->run.arena);
	pool_free(&rig->run.shared);
	pool_free(rig->run.pool);
	return 0;
}

static uint64_t tend_at(struct rig *rig, uint64_t now_ms)
{
	return watchdog_tend(&rig->watchdog, &rig->run, &rig->job, now_ms * MS);
}

static void the_oldest_io_fails_the_job_at_the_second_check(void **state)
{
	struct rig *rig = *state;
	struct in_flight_entry *ios = rig->job.slot->in_flight->ios;

	assert_int_equal(tend_at(rig, 100), 1100 * MS);
	ios[0].since_ns = 700 * MS;
	ios[1].since_ns = 500 * MS;
	ios[1].op = (struct op){ .kind = OP_READ, .offset = 8192, .bytes = 4096 };
	assert_int_equal(tend_at(rig, 1499), 1500 * MS);
	assert_int_equal(tend_at(rig, 1550), 1600 * MS);
	assert_false(rig->job.slot->failed);
	tend_at(rig, 1600);
	assert_true(rig->job.is_stalled);
	assert_int_equal(rig->job.slot->error.code, ETIMEDOUT);
	assert_string_equal(
		rig->job.slot->error.text,
		"data: read of 4096 bytes at offset 8192 has not completed after 1.1 s (io_timeout); it is the oldest of 2");
	assert_true(tend_at(rig, 1700) == NEVER);
}

/* As after Ctrl-Z, which stops the job and the supervisor together. */
static void an_io_that_ends_before_the_second_check_is_no_stall(void **state)
{
	struct rig *rig = *state;
	struct in_flight_entry *ios = rig->job.slot->in_flight->ios;

	ios[0].since_ns = 500 * MS;
	assert_int_equal(tend_at(rig, 9000), 9050 * MS);
	ios[0].since_ns = 9010 * MS;
	assert_int_equal(tend_at(rig, 9050), 10010 * MS);
	assert_int_equal(tend_at(rig, 10010), 10060 * MS);
	assert_false(rig->job.slot->failed);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_setup_teardown(the_oldest_io_fails_the_job_at_the_second_check,
						set_up, tear_down),
		cmocka_unit_test_setup_teardown(an_io_that_ends_before_the_second_check_is_no_stall,
						set_up, tear_down),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
