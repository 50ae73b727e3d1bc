/* Failures are joined into ranges, and counted once each. */
#include "t/unit/support.h"

#include "integrity/failure_log.h"

#define BLOCK (4 * KIB)

static bool add(struct failure_log *log, enum verdict verdict, uint32_t file, uint64_t block)
{
	const struct verify_failure failure = {
		.verdict = verdict,
		.file = file,
		.offset = block * BLOCK,
		.bytes = BLOCK,
		.blocks = 1,
		.expected_write = block,
	};

	return failure_log_add(log, &failure);
}

static void neighbours_in_any_order_make_one_range_with_the_firsts_evidence(void **state)
{
	static const uint64_t orders[][5] = { { 3, 4, 5, 6, 7 },
					      { 7, 6, 5, 4, 3 },
					      { 7, 3, 5, 6, 4 } };

	(void)state;
	for_each_row(order, orders) {
		struct failure_log log = { 0 };

		for_each_row(block, *order)
			assert_true(add(&log, VERDICT_LOST, 0, *block));
		assert_int_equal(log.count, 1);
		assert_int_equal(log.blocks[VERDICT_LOST], 5);
		assert_int_equal(log.ranges->offset, 3 * BLOCK);
		assert_int_equal(log.ranges->bytes, 5 * BLOCK);
		assert_int_equal(log.ranges->blocks, 5);
		assert_int_equal(log.ranges->expected_write, 3);
		assert_false(log.ranges->sparse);
	}
}

static void gaps_verdicts_and_files_keep_ranges_apart(void **state)
{
	struct failure_log log = { 0 };

	(void)state;
	add(&log, VERDICT_LOST, 0, 5);
	add(&log, VERDICT_LOST, 0, 7);
	add(&log, VERDICT_STALE, 0, 6);
	add(&log, VERDICT_LOST, 1, 6);
	assert_int_equal(log.count, 4);
	assert_int_equal(log.blocks[VERDICT_LOST], 3);
	assert_int_equal(log.blocks[VERDICT_STALE], 1);
}

static void a_block_that_is_read_again_counts_once(void **state)
{
	struct failure_log log = { 0 };

	(void)state;
	for (uint64_t i = 0; i < 6; i++)
		assert_int_equal(add(&log, VERDICT_TORN, 0, i % 3), i < 3);
	assert_int_equal(log.blocks[VERDICT_TORN], 3);
	assert_int_equal(log.ranges->blocks, 3);
}

static void a_full_log_widens_its_ranges_to_hold_every_block(void **state)
{
	const uint64_t count = 1000;
	struct failure_log log = { 0 };
	uint64_t blocks = 0;

	(void)state;
	for (uint64_t i = 0; i < count; i++)
		assert_true(add(&log, VERDICT_CORRUPT, 0, i * 377 % count * 2));
	assert_int_equal(log.count, MOST_FAILURE_RANGES);
	assert_int_equal(log.blocks[VERDICT_CORRUPT], count);
	for_each_row(range, log.ranges) {
		assert_int_equal(range->bytes, (2 * range->blocks - 1) * BLOCK);
		assert_int_equal(range->sparse, range->blocks > 1);
		blocks += range->blocks;
	}
	assert_int_equal(blocks, count);
}

static void a_full_log_still_lists_a_new_verdict(void **state)
{
	struct failure_log log = { 0 };

	(void)state;
	for (uint64_t i = 0; i < MOST_FAILURE_RANGES; i++)
		add(&log, VERDICT_CORRUPT, 0, 2 * i);
	assert_true(add(&log, VERDICT_STALE, 0, 1));
	assert_int_equal(log.blocks[VERDICT_STALE], 1);
	assert_int_equal(log.count, MOST_FAILURE_RANGES);
	assert_int_equal(log.ranges[log.count - 1].verdict, VERDICT_STALE);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(neighbours_in_any_order_make_one_range_with_the_firsts_evidence),
		cmocka_unit_test(gaps_verdicts_and_files_keep_ranges_apart),
		cmocka_unit_test(a_block_that_is_read_again_counts_once),
		cmocka_unit_test(a_full_log_widens_its_ranges_to_hold_every_block),
		cmocka_unit_test(a_full_log_still_lists_a_new_verdict),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
