/* The running figures of a steady-state window are those of a look at all its samples. */
#include "t/unit/support.h"

#include <math.h>

#include "lib/random.h"
#include "stats/steady.h"

#define SAMPLES 200

static double mean_of(const uint64_t *rates, size_t count)
{
	double sum = 0;

	for (size_t i = 0; i < count; i++)
		sum += (double)rates[i];
	return sum / (double)count;
}

static double figure_of(const uint64_t *rates, size_t count, unsigned criterion)
{
	const double mean = mean_of(rates, count);
	double products = 0, squares = 0, deviation = 0;

	for (size_t i = 0; i < count; i++) {
		const double x = (double)i - (double)(count - 1) / 2, y = (double)rates[i] - mean;

		products += x * y;
		squares += x * x;
		deviation = fmax(deviation, fabs(y));
	}
	return criterion & STEADY_SLOPE ? products / squares : deviation;
}

static void check_window(struct pool *pool, size_t size, unsigned criterion)
{
	const struct steady_goal goal = { .criterion = criterion,
					  .duration_ns = size,
					  .interval_ns = 1 };
	uint64_t bytes[SAMPLES], ios[SAMPLES];
	const uint64_t *judged = criterion & STEADY_BANDWIDTH ? bytes : ios;
	struct steady_result window;
	const struct steady_result *result = &window;
	struct rng rng = { size };

	steady_init(pool, &window, &goal);
	for (size_t i = 0; i < SAMPLES; i++) {
		const size_t count = min_u64(i + 1, size), first = i + 1 - count;

		bytes[i] = rng_below(&rng, 4 * GIB);
		ios[i] = rng_below(&rng, 1000);
		steady_add(&window, bytes[i], ios[i], ios[i]);
		assert_int_equal(result->ios.count, count);
		assert_memory_equal(result->ios.samples, ios + first, count * sizeof(*ios));
		assert_memory_equal(result->bytes.samples, bytes + first, count * sizeof(*bytes));
		require(result->bytes.mean == mean_of(bytes + first, count) &&
				fabs(result->figure -
				     (count < size ? 0
						   : figure_of(judged + first, size, criterion))) <
					1e-3,
			"window of %zu, criterion %u, sample %zu", size, criterion, i);
	}
}

static void it_agrees_with_the_whole_window(void **state)
{
	static const size_t sizes[] = { 2, 3, 16, 45 };
	static const unsigned criteria[] = { 0, STEADY_SLOPE, STEADY_BANDWIDTH,
					     STEADY_BANDWIDTH | STEADY_SLOPE };

	for_each_row(size, sizes)
		for_each_row(criterion, criteria)
			check_window(*state, *size, *criterion);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		pooled_test(it_agrees_with_the_whole_window),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
