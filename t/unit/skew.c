/* The distributions, against their formulas. */
#include "t/unit/stream.h"

#include <math.h>

#include "workload/skew.h"

#define DRAWS 400000

/* The share of the draws that fall below a place must be within five standard errors. */
static void require_share(struct pool *pool, struct distribution d, uint64_t places, uint64_t below,
			  double expected)
{
	struct rng rng = { places };
	struct skew skew;
	double hits = 0;

	skew_init(&skew, &d, places, 4096, pool);
	require(skew.span_count < 5000, "%d spans", (int)skew.span_count);
	for (int i = 0; i < DRAWS; i++) {
		uint64_t place = skew_draw(&skew, &rng);

		require(place < places, "kind %u went past the end", d.kind);
		hits += place < below;
	}
	require(fabs(hits / DRAWS - expected) <= 5 * sqrt(expected * (1 - expected) / DRAWS) + 1e-9,
		"kind %u: %g below %g, not %g", d.kind, hits / DRAWS, (double)below, expected);
}

static double harmonic(uint64_t count, double theta)
{
	double sum = 0;

	for (uint64_t rank = 1; rank <= count; rank++)
		sum += pow((double)rank, -theta);
	return sum;
}

static void zipf_follows_its_law(void **state)
{
	static const double thetas[] = { 0.5, 1, 1.2 };

	for (size_t i = 0; i < ARRAY_SIZE(thetas); i++)
		for (uint64_t below = 1; below < 100000; below *= 30)
			require_share(
				*state,
				(struct distribution){ DISTRIBUTION_ZIPF, thetas[i], .centre = -1 },
				100000, below,
				harmonic(below, thetas[i]) / harmonic(100000, thetas[i]));
}

static void pareto_gives_a_fifth_of_the_places_four_fifths(void **state)
{
	const struct distribution d = { DISTRIBUTION_PARETO, 0.2, .centre = -1 };

	require_share(*state, d, 1000, 200, 0.8);
	require_share(*state, d, UINT64_C(25) << 40, UINT64_C(1) << 40, 0.64);
}

static void normal_has_its_centre_and_deviation(void **state)
{
	require_share(*state, (struct distribution){ DISTRIBUTION_NORMAL, 10, .centre = -1 },
		      1000000, 400000, 0.158655);
	require_share(*state, (struct distribution){ DISTRIBUTION_NORMAL, 2, .centre = 0.25 },
		      1000000, 290000, 0.977250);
	require_share(*state, (struct distribution){ DISTRIBUTION_NORMAL, 5, .centre = 1 }, 1, 1,
		      1);
}

static void zones_get_their_shares(void **state)
{
	const struct range_share relative[] = { { 60, 10 }, { 0, 20 }, { 40, 70 } };
	const struct range_share absolute[] = { { 70, 40960 }, { 30, 409600 } };

	require_share(*state, (struct distribution){ DISTRIBUTION_ZONED, .ranges = relative, 3 },
		      1000, 300, 0.6);
	require_share(*state,
		      (struct distribution){ DISTRIBUTION_ZONED_ABSOLUTE, .ranges = absolute, 2 },
		      1000, 10, 0.7);
	require_share(*state,
		      (struct distribution){ DISTRIBUTION_ZONED_ABSOLUTE, .ranges = absolute, 2 },
		      1000, 110, 1);
}

static void the_likeliest_block_is_at_the_centre_in_every_pass(void **state)
{
	op_list ops =
		stream_of(*state, "rw=randread size=4004k loops=3 random_distribution=zipf:3:0.25");
	size_t hits = 0;

	vec_for_each(op, &ops)
		hits += is_io(op) && op->offset == UINT64_C(250) * 4096;
	assert_in_range(hits, 2400, 2600);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		pooled_test(zipf_follows_its_law),
		pooled_test(pareto_gives_a_fifth_of_the_places_four_fifths),
		pooled_test(normal_has_its_centre_and_deviation),
		pooled_test(zones_get_their_shares),
		pooled_test(the_likeliest_block_is_at_the_centre_in_every_pass),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
