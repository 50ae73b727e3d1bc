/* Keeps the jobs of a flow in step. */
#include "run/flow.h"

#include "lib/table.h"
#include "run/supervisor/supervisor.h"

struct flow {
	size_t count;
	/* What one job finds out it leaves here, so that a round does not cost each a look at all.
	 */
	_Atomic uint64_t common_rounds; /* that all were last seen to have made */
	_Atomic size_t laggard;		/* the place that was last seen behind */
	_Atomic uint64_t rounds[]; /* for each place, and then a bit for each that is present */
};

typedef VEC(struct slot *) roster;

static size_t flow_bytes(const roster *members)
{
	const size_t words = members->count + members->count / 64 + 1;

	return round_up(sizeof(struct flow) + words * sizeof(uint64_t), CACHE_LINE);
}

void flows_prepare(struct supervisor *s)
{
	VEC(roster *) rosters = { 0 };
	struct table named = { 0 };
	size_t bytes = 0;
	char *memory;

	for (struct job *job = s->jobs; job < s->jobs + s->job_count; job++) {
		const struct plan *plan = job->plan;
		void **place;

		if (!plan->pace.flow_weight)
			continue;
		place = table_place(
			&named, s->pool,
			pool_printf(s->pool, "%u/%ju", plan->stage, (uintmax_t)plan->pace.flow_id));
		if (!*place)
			*place = *vec_push(s->pool, &rosters) = pool_new(s->pool, roster, 1);
		*vec_push(s->pool, (roster *)*place) = job->slot;
	}
	vec_for_each(members, &rosters)
		bytes += flow_bytes(*members);
	if (!bytes)
		return;
	memory = pool_shared(&s->shared, bytes);
	vec_for_each(members, &rosters) {
		struct flow *flow = (struct flow *)memory;

		vec_for_each(slot, *members)
			(*slot)->seat = (struct flow_seat){ flow, flow->count++ };
		memory += flow_bytes(*members);
	}
}

static _Atomic uint64_t *presence_of(struct flow *flow, size_t place)
{
	return &flow->rounds[flow->count + place / 64];
}

void flow_set_present(struct flow_seat seat, bool is_present)
{
	const uint64_t bit = UINT64_C(1) << seat.place % 64;

	if (seat.flow && is_present)
		*presence_of(seat.flow, seat.place) |= bit;
	else if (seat.flow)
		*presence_of(seat.flow, seat.place) &= ~bit;
}

void flow_end_round(struct flow_seat seat)
{
	seat.flow->rounds[seat.place]++;
}

/* The fewest rounds of the others that are present in this range, or the first that is behind. */
static uint64_t fewest_rounds(struct flow_seat seat, size_t place, size_t end)
{
	struct flow *flow = seat.flow;
	const uint64_t own = flow->rounds[seat.place];
	uint64_t fewest = NEVER;

	while (place < end && fewest >= own) {
		const uint64_t later = *presence_of(flow, place) >> place % 64;

		if (!(later & 1)) {
			place = later ? place + (size_t)__builtin_ctzll(later)
				      : round_up(place + 1, 64);
			continue;
		}
		if (place != seat.place)
			fewest = min_u64(fewest, flow->rounds[place]);
		if (fewest < own)
			flow->laggard = place;
		place++;
	}
	return fewest;
}

uint64_t flow_free_rounds(struct flow_seat seat)
{
	struct flow *flow = seat.flow;
	const uint64_t own = flow->rounds[seat.place];
	const size_t first = flow->laggard;
	uint64_t fewest;

	if (flow->common_rounds == own)
		return 1;
	fewest = fewest_rounds(seat, first, flow->count);
	if (fewest >= own)
		fewest = min_u64(fewest, fewest_rounds(seat, 0, first));
	if (fewest < own)
		return 0;
	flow->common_rounds = own;
	return fewest == NEVER ? 1 : fewest - own + 1;
}
