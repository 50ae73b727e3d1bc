/* The arena's bits that tell the supervisor which slots have changed. */
#include "t/unit/support.h"

#include "run/arena.h"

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
		cmocka_unit_test(news_is_taken_once),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
