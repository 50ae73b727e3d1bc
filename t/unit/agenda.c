/* The agenda against a plain list of times, and the arena's news. */
#include "t/unit/support.h"

#include "lib/agenda.h"
#include "lib/random.h"
#include "run/arena.h"

#define MOST_ITEMS 70

static void check_agenda(const struct agenda *agenda, const uint64_t *due_ns, size_t count,
			 uint64_t now_ns)
{
	uint64_t earliest_ns = NEVER;
	size_t next = NO_ITEM;

	for (size_t from = count + 1; from--;) {
		if (from < count && due_ns[from] <= now_ns)
			next = from;
		if (from < count)
			earliest_ns = min_u64(earliest_ns, due_ns[from]);
		require(agenda_find_due(agenda, from, now_ns) == next, "from %zu of %zu", from,
			count);
	}
	assert_int_equal(agenda_next_ns(agenda), earliest_ns);
}

static void due_items_are_found_in_order(void **state)
{
	struct rng rng = { 1 };

	(void)state;
	for (size_t count = 1; count <= MOST_ITEMS; count++) {
		struct pool pool = { 0 };
		uint64_t due_ns[MOST_ITEMS];
		struct agenda agenda;

		agenda_init(&agenda, &pool, count);
		memset(due_ns, 0xff, sizeof(due_ns));
		for (unsigned step = 0; step < 200; step++) {
			const size_t item = rng_below(&rng, count);

			check_agenda(&agenda, due_ns, count, rng_below(&rng, 100));
			due_ns[item] = rng_percent(&rng, 30) ? NEVER : rng_below(&rng, 100);
			agenda_set(&agenda, item, due_ns[item]);
		}
		pool_free(&pool);
	}
}

static void news_is_taken_once(void **state)
{
	static const size_t posted[] = { 0, 1, 63, 64, 190, 191 };
	struct arena *arena;
	struct error err;
	size_t from = 0;

	(void)state;
	assert_int_equal(arena_create(&arena, 192, 1, &err), 0);
	for_each_row(slot, posted)
		slot_post_news(arena, &arena->slots[*slot]);
	assert_int_equal(arena->locks->gate.takers, 0);
	for_each_row(slot, posted) {
		assert_int_equal(arena_take_news(arena, from), *slot);
		from = *slot + 1;
	}
	assert_int_equal(arena_take_news(arena, from), 192);
	assert_int_equal(arena_take_news(arena, 0), 192);
	arena_destroy(arena);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(due_items_are_found_in_order),
		cmocka_unit_test(news_is_taken_once),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
