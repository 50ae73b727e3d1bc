/* The keyed permutation: each value once, in an order with no pattern that a device could feel. */
#include "t/unit/support.h"

#include "lib/permutation.h"

#define SAMPLES 20000
#define SEEDS 4

/* Far above SAMPLES, or drawing without replacement would make the bins too even. */
static const uint64_t large_counts[] = { 1 << 20, (1 << 21) + 1,     15485863,
					 3 << 24, UINT64_C(1) << 32, (UINT64_C(1) << 45) - 1 };
static const unsigned stripes[] = { 2, 3, 4, 5, 6, 7, 8, 12, 16, 64, 256 };

static void require_bijection(uint64_t count, uint64_t seed)
{
	bool *seen = test_calloc(count, sizeof(*seen));
	struct permutation p;

	permutation_init(&p, count, seed);
	for (uint64_t i = 0; i < count; i++) {
		uint64_t value = permutation_at(&p, i);

		require(value < count && !seen[value], "%" PRIu64 " of %" PRIu64, value, count);
		seen[value] = true;
	}
	test_free(seen);
}

static void each_value_comes_once(void **state)
{
	static const uint64_t primes[] = { 1009, 7919, 104729, 1000003 };

	(void)state;
	for (uint64_t count = 1; count <= 600; count++)
		for (uint64_t seed = 0; seed < SEEDS; seed++)
			require_bijection(count, seed);
	for (uint64_t power = 1024; power <= 1 << 18; power *= 2)
		for (uint64_t count = power - 1; count <= power + 1; count++)
			require_bijection(count, count);
	for_each_row(prime, primes)
		require_bijection(*prime, 1);
}

static void a_batch_equals_single_values(void **state)
{
	(void)state;
	for (uint64_t count = 1; count < UINT64_MAX / 3; count += count / 3 + 1) {
		const unsigned batch = (unsigned)min_u64(count, PERMUTATION_BATCH - count % 7);
		const uint64_t first = (count - batch) / 2;
		uint64_t values[PERMUTATION_BATCH];
		struct permutation p;

		permutation_init(&p, count, count);
		permutation_batch(&p, first, batch, values);
		for (unsigned i = 0; i < batch; i++)
			assert_int_equal(values[i], permutation_at(&p, first + i));
	}
}

static void require_even(const unsigned *bins, unsigned bin_count, uint64_t count)
{
	double score = unevenness(bins, bin_count);

	/* Too even is a pattern too, but with few bins it is also common by chance. */
	require(score < MOST_UNEVENNESS && (bin_count < 16 || score > -MOST_UNEVENNESS),
		"%.1f in %u bins, of %" PRIu64 " values", score, bin_count, count);
}

/* Shows the check the first SAMPLES + 1 values of each large permutation. */
static void check_requests(void (*check)(const uint64_t *values, uint64_t count))
{
	static uint64_t values[SAMPLES + 1];
	struct permutation p;

	for_each_row(count, large_counts) {
		for (uint64_t seed = 0; seed < SEEDS; seed++) {
			permutation_init(&p, *count, seed);
			for (unsigned i = 0; i <= SAMPLES; i++)
				values[i] = permutation_at(&p, i);
			check(values, *count);
		}
	}
}

static void check_residues(const uint64_t *values, uint64_t count)
{
	for_each_row(stripe, stripes) {
		unsigned bins[256] = { 0 };

		for (unsigned i = 0; i < SAMPLES; i++)
			bins[values[i] % *stripe]++;
		require_even(bins, *stripe, count);
	}
}

static void check_steps(const uint64_t *values, uint64_t count)
{
	static uint64_t steps[SAMPLES];

	for (unsigned i = 0; i < SAMPLES; i++)
		steps[i] = (values[i + 1] + count - values[i]) % count;
	check_residues(steps, count);
}

static void check_positions(const uint64_t *values, uint64_t count)
{
	unsigned by_time[256] = { 0 }, by_neighbour[256] = { 0 };

	for (unsigned i = 0; i < SAMPLES; i++)
		by_time[values[i] * 16 / count * 16 + i * 16 / SAMPLES]++;
	for (unsigned i = 0; i < SAMPLES; i += 2)
		by_neighbour[values[i] * 16 / count * 16 + values[i + 1] * 16 / count]++;
	require_even(by_time, 256, count);
	require_even(by_neighbour, 256, count);
}

static void low_bits_are_even(void **state)
{
	(void)state;
	check_requests(check_residues);
}

static void steps_are_even_over_stripes(void **state)
{
	(void)state;
	check_requests(check_steps);
}

static void position_depends_on_neither_time_nor_the_last_one(void **state)
{
	(void)state;
	check_requests(check_positions);
}

static void seeds_send_an_index_anywhere(void **state)
{
	static const unsigned counts[] = { 2, 3, 16, 17, 100, 251 };
	struct permutation p;

	(void)state;
	for_each_row(count, counts) {
		unsigned bins[256] = { 0 };

		for (uint64_t seed = 0; seed < SAMPLES; seed++) {
			permutation_init(&p, *count, seed);
			bins[permutation_at(&p, 0)]++;
		}
		require_even(bins, *count, *count);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_value_comes_once),
		cmocka_unit_test(a_batch_equals_single_values),
		cmocka_unit_test(low_bits_are_even),
		cmocka_unit_test(steps_are_even_over_stripes),
		cmocka_unit_test(position_depends_on_neither_time_nor_the_last_one),
		cmocka_unit_test(seeds_send_an_index_anywhere),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
