/* The least of an array, as a search of all of it finds it. */
#include "t/unit/support.h"

#include "lib/minima.h"
#include "lib/random.h"

#define MOST_COUNT 40
#define STEPS 2000

static void it_agrees_with_a_search(void **state)
{
	struct rng rng = { 1 };

	for (size_t count = 1; count <= MOST_COUNT; count++) {
		struct minima minima = minima_new(*state, count);

		assert_true(minima_least(&minima) == NEVER);
		for (unsigned step = 0; step < STEPS; step++) {
			const size_t index = rng_below(&rng, count);
			const uint64_t value = rng_below(&rng, 2) ? NEVER : rng_below(&rng, 50);
			const uint64_t bound = rng_below(&rng, 50);
			uint64_t least = NEVER;
			size_t next = SIZE_MAX;

			minima_set(&minima, index, value);
			for (size_t i = 0; i < count; i++)
				least = min_u64(least, minima_get(&minima, i));
			for (size_t from = count + 1; from--;) {
				if (from < count && minima_get(&minima, from) <= bound)
					next = from;
				require(minima_find(&minima, from, bound) == next,
					"from %zu of %zu", from, count);
			}
			require(minima_get(&minima, index) == value &&
					minima_least(&minima) == least,
				"%zu numbers, step %u", count, step);
		}
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		pooled_test(it_agrees_with_a_search),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
