/* The axes of the HTML report's charts. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <float.h>
#include <math.h>
#include <string.h>

#include "report/html/scale.h"

static struct extent extent_of(double a, double b)
{
	struct extent extent = { 0 };

	extent_add(&extent, a);
	extent_add(&extent, b);
	return extent;
}

/* The labels with a bar after each, and then the unit. */
static void assert_ticks(struct scale scale, const char *expected)
{
	struct pool pool = { 0 };
	const char *text = "";

	for (unsigned i = 0; i < scale.tick_count; i++)
		text = pool_printf(&pool, "%s%s|", text, scale.ticks[i].label.text);
	assert_string_equal(pool_printf(&pool, "%s%s", text, scale.unit ? scale.unit : ""),
			    expected);
	pool_free(&pool);
}

static void linear_ticks_are_round_in_their_unit(void **state)
{
	(void)state;
	assert_ticks(linear_scale(extent_of(30e3, 41.2e3), MEASURE_COUNT),
		     "0|10k|20k|30k|40k|50k|");
	assert_ticks(linear_scale(extent_of(0, 1.2e6), MEASURE_COUNT),
		     "0|200k|400k|600k|800k|1M|1.2M|");
	assert_ticks(linear_scale(extent_of(0, 161.0 * MIB), MEASURE_BANDWIDTH),
		     "0|50|100|150|200|MiB/s");
	assert_ticks(linear_scale(extent_of(0, 2.9e9), MEASURE_TIME), "0|0.5|1|1.5|2|2.5|3|s");
	assert_ticks(linear_scale(extent_of(-23, 8), MEASURE_CHANGE), "-30%|-20%|-10%|0%|+10%|");
	assert_ticks(linear_scale(extent_of(0, 0.3), MEASURE_PERCENT),
		     "0%|0.05%|0.1%|0.15%|0.2%|0.25%|0.3%|");
}

static void log_ticks_thin_out_as_the_range_grows(void **state)
{
	(void)state;
	assert_ticks(log_scale(extent_of(230e3, 4e6), MEASURE_TIME),
		     "200 µs|500 µs|1 ms|2 ms|5 ms|");
	assert_ticks(log_scale(extent_of(700, 3e6), MEASURE_TIME), "1 µs|10 µs|100 µs|1 ms|");
	assert_ticks(log_scale(extent_of(1, 1e10), MEASURE_TIME),
		     "1 ns|100 ns|10 µs|1 ms|100 ms|10 s|");
	assert_ticks(log_scale(extent_of(1e3, 1e3), MEASURE_COUNT), "500|1k|2k|");
	assert_ticks(log_scale(extent_of(4.0 * MIB, 2.0 * GIB), MEASURE_BANDWIDTH),
		     "10|100|1000|MiB/s");
}

static void values_fall_in_proportion(void **state)
{
	struct scale linear = linear_scale(extent_of(-20, 40), MEASURE_CHANGE);
	struct scale log = log_scale(extent_of(10, 1e5), MEASURE_TIME);

	(void)state;
	assert_true(fabs(scale_share(&linear, -5) - 0.25) < 1e-9);
	assert_true(fabs(scale_share(&log, 1e4) - 0.75) < 1e-9);
	assert_true(scale_share(&log, 0) == 0);
	assert_true(scale_share(&log, 1e6) == 1);
}

static void nines_end_at_the_next_whole_one(void **state)
{
	(void)state;
	assert_ticks(nines_scale(nines_of(50)), "50|90|");
	assert_ticks(nines_scale(nines_of(99.9)), "50|90|99|99.9|");
	assert_ticks(nines_scale(nines_of(99.95)), "50|90|99|99.9|99.99|");
	assert_ticks(nines_scale(nines_of(100)), "50|90|99|99.9|99.99|99.999|99.9999|");
}

static void names_are_skipped_when_crowded(void **state)
{
	static const char *const names[] = { "4k", "16k", "64k", "256k", "1m" };

	(void)state;
	assert_ticks(ordinal_scale(names, 5, 25), "4k|16k|64k|256k|1m|");
	assert_ticks(ordinal_scale(names, 5, 24), "4k|64k|1m|");
	assert_ticks(ordinal_scale(names, 0, 24), "");
	assert_string_equal(shortened("aµs", 2).text, "a…");
	assert_string_equal(shortened("aµs", 4).text, "aµs");
}

static void assert_sound(struct scale scale, double value)
{
	double share = scale_share(&scale, value);

	assert_true(isfinite(scale.low) && isfinite(scale.high) && scale.low < scale.high);
	assert_in_range(scale.tick_count, 2, 9);
	assert_true(share >= 0 && share <= 1);
	for (unsigned i = 1; i < scale.tick_count; i++)
		assert_string_not_equal(scale.ticks[i].label.text, scale.ticks[i - 1].label.text);
}

static void any_values_give_a_sound_scale(void **state)
{
	static const double values[] = {
		0,  DBL_MIN, 1e-7, 0.3,	    1,	      999.9999, 1000,	   1e9,
		-1, -1e30,   2e19, DBL_MAX, -DBL_MAX, INFINITY, -INFINITY, NAN,
	};

	(void)state;
	for (size_t a = 0; a < ARRAY_SIZE(values); a++) {
		for (size_t b = 0; b < ARRAY_SIZE(values); b++) {
			struct extent extent = extent_of(values[a], values[b]);

			for (enum measure m = MEASURE_COUNT; m <= MEASURE_CHANGE; m++) {
				assert_sound(linear_scale(extent, m), values[a]);
				assert_sound(log_scale(extent, m), values[a]);
			}
		}
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(linear_ticks_are_round_in_their_unit),
		cmocka_unit_test(log_ticks_thin_out_as_the_range_grows),
		cmocka_unit_test(values_fall_in_proportion),
		cmocka_unit_test(nines_end_at_the_next_whole_one),
		cmocka_unit_test(names_are_skipped_when_crowded),
		cmocka_unit_test(any_values_give_a_sound_scale),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
