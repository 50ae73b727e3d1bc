/* The fast clock: it keeps to CLOCK_MONOTONIC, or gives way to it. */
#include "t/unit/support.h"

#include "lib/clock.h"

/* Starts a clock on the CPU's counter, or skips the test where brio would not use that. */
static void start_counter(struct clock *clock)
{
	const struct timespec set_up = to_timespec(5 * NS_PER_MS);

	clock_anchor();
	nanosleep(&set_up, NULL);
	clock_init(clock, true);
	if (!clock->ns_per_tick)
		skip();
}

/* A reading is judged between two of the kernel's, so being preempted cannot fail it. */
static void follow(struct clock *clock, uint64_t span_ns, uint64_t tolerance_ns)
{
	uint64_t end_ns = monotonic_ns() + span_ns, last_ns = 0, after_ns;

	do {
		uint64_t before_ns = monotonic_ns(), now_ns = clock_now(clock);

		after_ns = monotonic_ns();
		assert_in_range(now_ns, before_ns - tolerance_ns, after_ns + tolerance_ns);
		assert_true(now_ns >= last_ns);
		last_ns = now_ns;
		if (now_ns >= clock->next_check_ns)
			clock_check(clock);
	} while (after_ns < end_ns);
}

static void without_the_counter_it_is_the_kernels_clock(void **state)
{
	struct clock clock;

	(void)state;
	clock_anchor();
	clock_init(&clock, false);
	assert_int_equal(clock.ns_per_tick, 0);
	assert_int_equal(clock.next_check_ns, NEVER);
	follow(&clock, NS_PER_MS, 0);
}

static void the_counter_agrees_across_checks(void **state)
{
	struct clock clock;
	uint64_t first_check_ns;

	(void)state;
	start_counter(&clock);
	first_check_ns = clock.next_check_ns;
	follow(&clock, 200 * NS_PER_MS, 200 * NS_PER_US);
	assert_true(clock.checked.ns + 200 * NS_PER_US >= first_check_ns);
	assert_int_not_equal(clock.ns_per_tick, 0);
}

static void a_small_error_is_steered_away_with_no_step(void **state)
{
	const struct timespec pause = to_timespec(20 * NS_PER_MS);
	struct clock ahead, behind, before;

	(void)state;
	start_counter(&ahead);
	behind = ahead;
	ahead.base.ns += 500 * NS_PER_US;
	behind.base.ns -= 500 * NS_PER_US;
	before = ahead;
	nanosleep(&pause, NULL);
	clock_check(&ahead);
	clock_check(&behind);
	assert_int_equal(ahead.base.ns, clock_ns_at(&before, ahead.base.ticks));
	assert_in_range(ahead.ns_per_tick, 1, before.ns_per_tick - 1);
	assert_true(behind.ns_per_tick > before.ns_per_tick);
}

static void a_counter_that_disagrees_is_dropped(void **state)
{
	static const int64_t jumps_ns[] = { 1000000000, -1000000000 };
	struct clock clock;

	(void)state;
	for_each_row(jump_ns, jumps_ns) {
		start_counter(&clock);
		clock.base.ns += (uint64_t)*jump_ns;
		clock_check(&clock);
		assert_int_equal(clock.ns_per_tick, 0);
		assert_int_equal(clock.next_check_ns, NEVER);
		follow(&clock, NS_PER_MS, 20 * NS_PER_MS);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(without_the_counter_it_is_the_kernels_clock),
		cmocka_unit_test(the_counter_agrees_across_checks),
		cmocka_unit_test(a_small_error_is_steered_away_with_no_step),
		cmocka_unit_test(a_counter_that_disagrees_is_dropped),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
