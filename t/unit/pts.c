/* The method of qualify: its cells, and its rules for ending a cycle. */
#include "t/unit/support.h"

#include <math.h>

#include "result/pts.h"

#define CAPACITY (1024 * MIB)

static struct pts_cycle *cycle_of(struct pool *pool, enum pts_test_id id, uint64_t sector_bytes)
{
	pts_cycle_list cycles = { 0 };

	pts_add_cycles(pool, &cycles, &pts_tests[id], CAPACITY, sector_bytes);
	return cycles.items;
}

/* Every figure of every cell has this value. */
static struct pts_measurement *add_round(struct pool *pool, struct pts_cycle *cycle, double value)
{
	struct pts_measurement *round = pool_new(pool, struct pts_measurement, cycle->cells.count);

	for (size_t i = 0; i < cycle->cells.count; i++)
		round[i] = (struct pts_measurement){ { value, value, value, value }, 0 };
	return *vec_push(pool, &cycle->rounds) = round;
}

static void range_and_slope_must_both_hold(void **state)
{
	static const struct {
		double samples[PTS_WINDOW], range, slope;
		bool is_steady;
	} rows[] = {
		{ { 100, 100, 100, 100, 100 }, 0, 0, true },
		{ { 100, 110, 90, 100, 100 }, 20, 4, true },
		{ { 100, 111, 89, 100, 100 }, 22, 4.4, false },
		{ { 95, 97.5, 100, 102.5, 105 }, 10, 10, true },
		{ { 106, 103, 100, 97, 94 }, 12, 12, false },
		{ { 0, 0, 0, 0, 0 }, 0, 0, false },
	};

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		const struct pts_fit fit = pts_fit_of(rows[i].samples);

		require(fabs(fit.range_percent - rows[i].range) < 1e-9 &&
				fabs(fit.slope_percent - rows[i].slope) < 1e-9 &&
				fit.is_steady == rows[i].is_steady,
			"row %zu: range %g, slope %g", i, fit.range_percent, fit.slope_percent);
	}
}

static void each_of_three_tracked_cells_holds_back_the_iops_test(void **state)
{
	const size_t count = cycle_of(*state, PTS_TEST_IOPS, 512)->cells.count;
	size_t held = 0;

	assert_int_equal(count, 56);
	for (size_t i = 0; i < count; i++) {
		struct pts_cycle *cycle = cycle_of(*state, PTS_TEST_IOPS, 512);
		const struct pts_cell cell = cycle->cells.items[i];
		const bool is_tracked = (cell.block_bytes == 4 * KIB && !cell.read_percent) ||
					(cell.block_bytes == 64 * KIB && cell.read_percent == 65) ||
					(cell.block_bytes == MIB && cell.read_percent == 100);

		add_round(*state, cycle, 100)[i].of[PTS_IOPS] = 200;
		while (pts_ending(cycle) == PTS_UNFINISHED)
			add_round(*state, cycle, 100);
		assert_int_equal(cycle->rounds.count, is_tracked ? 6 : 5);
		assert_int_equal(lround(pts_cell_result(cycle, i).of[PTS_IOPS]),
				 is_tracked ? 100 : 120);
		held += is_tracked;
	}
	assert_int_equal(held, 3);
}

static void after_25_rounds_the_last_five_count(void **state)
{
	struct pts_cycle *cycle = cycle_of(*state, PTS_TEST_LATENCY, 4096);

	assert_int_equal(cycle->cells.count, 6);
	while (pts_ending(cycle) == PTS_UNFINISHED)
		add_round(*state, cycle, (double)cycle->rounds.count + 1);
	assert_int_equal(pts_ending(cycle), PTS_ROUND_LIMIT);
	assert_int_equal(lround(pts_cell_result(cycle, 0).of[PTS_MEAN_LATENCY_NS]), 23);
	assert_int_equal(lround(pts_cell_result(cycle, 0).of[PTS_MAX_LATENCY_NS]), 25);
}

static void saturation_ends_in_three_ways(void **state)
{
	struct pts_cycle *cycle = cycle_of(*state, PTS_TEST_SATURATION, 512);

	while (pts_ending(cycle) == PTS_UNFINISHED)
		add_round(*state, cycle, cycle->rounds.count < 10 ? 400 : 100);
	assert_int_equal(pts_ending(cycle), PTS_STEADY);
	assert_int_equal(cycle->rounds.count, 151);
	assert_int_equal(pts_window_of(cycle).first, 30);

	cycle->rounds.count = 0;
	while (pts_ending(cycle) == PTS_UNFINISHED)
		add_round(*state, cycle, 100)->written_bytes = CAPACITY / 2;
	assert_int_equal(pts_ending(cycle), PTS_WRITE_LIMIT);
	assert_int_equal(cycle->rounds.count, 8);

	cycle->rounds.count = 0;
	while (pts_ending(cycle) == PTS_UNFINISHED)
		add_round(*state, cycle, cycle->rounds.count % 60 ? 400 : 100);
	assert_int_equal(pts_ending(cycle), PTS_ROUND_LIMIT);
	assert_int_equal(cycle->rounds.count, 24 * 60);
}

static void sequential_rounds_start_again_near_the_end(void **state)
{
	static const unsigned starts_mib[] = { 0, 30, 60, 0, 30 };
	struct pts_cycle *cycle = cycle_of(*state, PTS_TEST_THROUGHPUT, 512);

	for (size_t i = 0; i < ARRAY_SIZE(starts_mib); i++) {
		assert_int_equal(pts_sequential_start(cycle, 4, 100 * MIB), starts_mib[i] * MIB);
		add_round(*state, cycle, 100)[1].written_bytes = 120 * MIB + 128 * KIB;
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(range_and_slope_must_both_hold),
		pooled_test(each_of_three_tracked_cells_holds_back_the_iops_test),
		pooled_test(after_25_rounds_the_last_five_count),
		pooled_test(saturation_ends_in_three_ways),
		pooled_test(sequential_rounds_start_again_near_the_end),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
