/* How far a job of a flow may run ahead of the others. */
#include "t/unit/support.h"

#include "job/plan.h"
#include "run/arena.h"

#define JOBS 3

static void join_flow(struct pool *pool, struct flow_member members[JOBS])
{
	struct plan_set set = { 0 };
	struct arena *arena;
	struct error err;

	for (unsigned i = 0; i < JOBS; i++)
		*vec_push(pool, &set.plans) = (struct plan){ .index = i, .pace.flow_weight = 1 };
	assert_int_equal(arena_create(&arena, JOBS, 0, &err), 0);
	flows_prepare(pool, pool, &set, arena);
	for (unsigned i = 0; i < JOBS; i++)
		members[i] = arena->slots[i].flow_member;
	arena_destroy(arena);
}

/* Returns how many of the rounds the job could make without waiting. */
static uint64_t make_rounds(struct flow_member member, uint64_t most)
{
	uint64_t made = 0;

	for (uint64_t free; made < most && (free = flow_free_rounds(member));)
		for (; free && made < most; free--, made++)
			flow_end_round(member);
	return made;
}

static void the_lead_is_a_thousandth_and_at_most_257_rounds(void **state)
{
	static const struct {
		uint64_t rounds, lead;
	} rows[] = { { 0, 1 }, { 1000, 1 }, { 10240, 11 }, { 1000000, 257 } };

	for_each_row(row, rows) {
		struct flow_member members[JOBS];

		join_flow(*state, members);
		assert_int_equal(make_rounds(members[0], row->rounds), row->rounds);
		flow_set_present(members[0], true);
		flow_set_present(members[1], true);
		assert_int_equal(make_rounds(members[1], NEVER), row->rounds + row->lead);
		assert_int_equal(make_rounds(members[0], 1), 1);
		assert_int_equal(make_rounds(members[1], NEVER), 1);
	}
}

static void jobs_that_come_late_keep_in_step_while_they_catch_up(void **state)
{
	struct flow_member members[JOBS];

	join_flow(*state, members);
	flow_set_present(members[0], true);
	assert_int_equal(make_rounds(members[0], 100000), 100000);
	flow_set_present(members[1], true);
	flow_set_present(members[2], true);
	assert_int_equal(make_rounds(members[1], NEVER), 1);
	assert_int_equal(make_rounds(members[2], NEVER), 2);
	assert_in_range(make_rounds(members[0], NEVER), 0, 100);
	flow_set_present(members[1], false);
	flow_set_present(members[2], false);
	assert_int_equal(make_rounds(members[0], 1000), 1000);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		pooled_test(the_lead_is_a_thousandth_and_at_most_257_rounds),
		pooled_test(jobs_that_come_late_keep_in_step_while_they_catch_up),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
