/* Latency sums, histogram buckets and percentiles. */
#include "t/unit/support.h"

#include "lib/random.h"
#include "stats/latency.h"

#define SAMPLES 10000

struct record {
	struct latency sums;
	struct histogram histogram;
};

static void add(struct record *record, uint64_t ns, unsigned times)
{
	while (times--) {
		latency_add(&record->sums, ns);
		histogram_add(&record->histogram, ns);
	}
}

static uint64_t percentile(const struct record *record, double percent)
{
	return latency_percentile_ns(&record->sums, &record->histogram, percent);
}

/* The rule that readers of fio's histogram logs apply. */
static unsigned published_index(uint64_t ns)
{
	unsigned e = 0;

	if (ns < 128)
		return (unsigned)ns;
	while (ns >> e >= 128)
		e++;
	return (unsigned)min_u64(64 * (e + 1) + (ns >> e) % 64, 1855);
}

static void buckets_are_the_published_ones(void **state)
{
	struct rng rng = { 1 };

	(void)state;
	for (uint64_t i = 0; i < 100000; i++) {
		uint64_t any_ns = rng_next(&rng) >> i % 64;

		assert_int_equal(histogram_index(i), published_index(i));
		assert_int_equal(histogram_index(any_ns), published_index(any_ns));
	}
}

static void buckets_meet_and_their_middles_are_close(void **state)
{
	(void)state;
	for (unsigned i = 0; i < HISTOGRAM_BUCKETS; i++) {
		uint64_t low_ns = histogram_floor_ns(i), high_ns = histogram_floor_ns(i + 1) - 1;

		assert_int_equal(published_index(low_ns), i);
		assert_int_equal(published_index(high_ns), i);
		assert_in_range(histogram_value_ns(i), high_ns - high_ns / 125,
				low_ns + low_ns / 125);
	}
}

static void sums_give_the_sample_statistics(void **state)
{
	struct record record = { 0 };

	(void)state;
	assert_int_equal(latency_min_ns(&record.sums), 0);
	assert_true(latency_mean_ns(&record.sums) == 0);
	assert_int_equal(percentile(&record, 50), 0);
	add(&record, 30, 1);
	assert_true(latency_stddev_ns(&record.sums) == 0);
	add(&record, 10, 1);
	add(&record, 20, 1);
	assert_int_equal(latency_min_ns(&record.sums), 10);
	assert_int_equal(record.sums.max_ns, 30);
	assert_true(latency_mean_ns(&record.sums) == 20);
	assert_true(latency_stddev_ns(&record.sums) == 10);
}

static void percentiles_are_within_a_bucket_of_the_truth(void **state)
{
	static uint64_t sorted_ns[SAMPLES];
	struct record record = { 0 };

	(void)state;
	for (uint64_t i = 0; i < SAMPLES; i++) {
		sorted_ns[i] = i + i * i * i / 64;
		add(&record, sorted_ns[i], 1);
	}
	for (unsigned rank = 1; rank <= SAMPLES; rank += 3) {
		uint64_t true_ns = sorted_ns[rank - 1];

		assert_in_range(percentile(&record, rank * 100.0 / SAMPLES),
				true_ns - true_ns / 125, true_ns + true_ns / 125);
	}
}

static void one_outlier_in_a_thousand_is_above_99_9(void **state)
{
	struct record record = { 0 };

	(void)state;
	add(&record, 100, 999);
	add(&record, 60 * NS_PER_SEC, 1);
	assert_int_equal(percentile(&record, 99.9), 100);
	assert_int_equal(percentile(&record, 99.91), 60 * NS_PER_SEC);
}

static void percentiles_stay_between_the_extremes(void **state)
{
	static const uint64_t bucket_edges_ns[] = { 65536, 66559 };

	(void)state;
	for_each_row(ns, bucket_edges_ns) {
		struct record record = { 0 };

		add(&record, *ns, 5);
		assert_int_equal(percentile(&record, 0.001), *ns);
		assert_int_equal(percentile(&record, 99), *ns);
		assert_int_equal(percentile(&record, 100), *ns);
	}
}

static void a_limit_shares_out_the_bucket_that_it_cuts(void **state)
{
	struct record record = { 0 };

	(void)state;
	add(&record, 50, 3);
	add(&record, 65536, 8);
	assert_true(histogram_count_below(&record.histogram, 50) == 0);
	assert_true(histogram_count_below(&record.histogram, 65536) == 3);
	assert_true(histogram_count_below(&record.histogram, 65536 + 256) == 5);
	assert_true(histogram_count_below(&record.histogram, NS_PER_SEC) == 11);
}

static void merging_equals_recording_together(void **state)
{
	static struct record parts[4], whole, merged;
	struct rng rng = { 2 };

	(void)state;
	/* The last part stays empty. The values are small enough for exact sums of squares. */
	for (unsigned i = 0; i < SAMPLES; i++) {
		uint64_t ns = 1 + rng_below(&rng, 500000);

		add(&parts[i % 3], ns, 1);
		add(&whole, ns, 1);
	}
	for_each_row(part, parts) {
		latency_merge(&merged.sums, &part->sums);
		histogram_merge(&merged.histogram, &part->histogram);
	}
	assert_memory_equal(&merged, &whole, sizeof(whole));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(buckets_are_the_published_ones),
		cmocka_unit_test(buckets_meet_and_their_middles_are_close),
		cmocka_unit_test(sums_give_the_sample_statistics),
		cmocka_unit_test(percentiles_are_within_a_bucket_of_the_truth),
		cmocka_unit_test(one_outlier_in_a_thousand_is_above_99_9),
		cmocka_unit_test(percentiles_stay_between_the_extremes),
		cmocka_unit_test(a_limit_shares_out_the_bucket_that_it_cuts),
		cmocka_unit_test(merging_equals_recording_together),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
