/* Keeps the jobs of a flow in step. */
#include "run/flow.h"

#include "job/plan.h"
#include "lib/table.h"
#include "run/arena.h"

/* A job may lead by one in so many of its rounds, and by this many at most. */
#define ROUNDS_FOR_A_LEAD 1024
#define LONGEST_LEAD 256

struct flow {
	size_t count;
	_Atomic uint64_t *present; /* a bit for each place */
	/* Cached for all jobs, so that each need not scan the others in every round. */
	_Atomic uint64_t common_rounds; /* that all were last seen to have made */
	_Atomic size_t laggard;		/* the place that was last seen behind */
	/* Its job alone writes each, in every round, so no two share a cache line. */
	struct place {
		_Atomic uint64_t rounds;
	} CACHE_ALIGNED places[];
};

typedef VEC(struct slot *) roster;

void flows_prepare(struct pool *pool, struct pool *shared, const struct plan_set *set,
		   struct arena *arena)
{
	VEC(roster *) rosters = { 0 };
	struct table named = { 0 };

	vec_for_each(plan, &set->plans) {
		void **place;

		if (!plan->pace.flow_weight)
			continue;
		place = table_place(
			&named, pool,
			pool_printf(pool, "%u/%ju", plan->stage, (uintmax_t)plan->pace.flow_id));
		if (!*place)
			*place = *vec_push(pool, &rosters) = pool_new(pool, roster, 1);
		*vec_push(pool, (roster *)*place) = &arena->slots[plan->index];
	}
	vec_for_each(members, &rosters) {
		const size_t count = (*members)->count;
		struct flow *flow =
			pool_shared(shared, sizeof(*flow) + count * sizeof(struct place));

		flow->present = pool_shared(shared, (count / 64 + 1) * sizeof(*flow->present));
		vec_for_each(slot, *members)
			(*slot)->flow_member = (struct flow_member){ flow, flow->count++ };
	}
}

static _Atomic uint64_t *presence_of(struct flow *flow, size_t place)
{
	return &flow->present[place / 64];
}

void flow_set_present(struct flow_member flow_member, bool is_present)
{
	const uint64_t bit = UINT64_C(1) << flow_member.place % 64;

	if (flow_member.flow && is_present)
		*presence_of(flow_member.flow, flow_member.place) |= bit;
	else if (flow_member.flow)
		*presence_of(flow_member.flow, flow_member.place) &= ~bit;
}

void flow_end_round(struct flow_member flow_member)
{
	_Atomic uint64_t *rounds = &flow_member.flow->places[flow_member.place].rounds;

	atomic_store_explicit(rounds, *rounds + 1, memory_order_relaxed);
}

/* The fewest rounds of the others that are present in this range, or the first below "least". */
static uint64_t fewest_rounds(struct flow_member flow_member, uint64_t least, size_t place,
			      size_t end)
{
	struct flow *flow = flow_member.flow;
	uint64_t fewest = NEVER;

	while (place < end && fewest >= least) {
		const uint64_t later = *presence_of(flow, place) >> place % 64;

		if (!(later & 1)) {
			place = later ? place + (size_t)__builtin_ctzll(later)
				      : round_up(place + 1, 64);
			continue;
		}
		if (place != flow_member.place)
			fewest = min_u64(fewest, flow->places[place].rounds);
		if (fewest < least)
			flow->laggard = place;
		place++;
	}
	return fewest;
}

uint64_t flow_free_rounds(struct flow_member flow_member)
{
	struct flow *flow = flow_member.flow;
	const uint64_t own = flow->places[flow_member.place].rounds, common = flow->common_rounds;
	const uint64_t least = own - min_u64(own / ROUNDS_FOR_A_LEAD, LONGEST_LEAD);
	const size_t first = flow->laggard;
	uint64_t fewest;

	if (least <= common && common <= own)
		return common - least + 1;
	fewest = fewest_rounds(flow_member, least, first, flow->count);
	if (fewest >= least)
		fewest = min_u64(fewest, fewest_rounds(flow_member, least, 0, first));
	if (fewest < least)
		return 0;
	flow->common_rounds = min_u64(fewest, own);
	return (fewest == NEVER ? own : fewest) - least + 1;
}
