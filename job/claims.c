/* Sorts claims, and sweeps them for overlaps. */
#include "job/claims.h"

#include <stdlib.h>

enum {
	KEY_FILE,
	KEY_STAGE,
	KEY_START,
	KEY_TURN,
	KEY_USE,
	KEY_PARTS
};

struct key {
	uint64_t parts[KEY_PARTS];
};

static uint64_t use_number(unsigned plan, uint32_t file)
{
	return (uint64_t)plan << 32 | file;
}

/* A file is known by its first use, which is the same from run to run. */
static struct key key_of(const struct claim *claim)
{
	const struct plan *plan = claim->plan;
	const struct target_use *first = plan->files[claim->file].uses->list.items;

	return (struct key){ { use_number(first->plan, first->file), plan->stage,
			       claim->range.start, plan->control.turn,
			       use_number(plan->index, claim->file) } };
}

static int compare_keys(struct key a, struct key b)
{
	for (unsigned i = 0; i < KEY_PARTS; i++)
		if (a.parts[i] != b.parts[i])
			return a.parts[i] < b.parts[i] ? -1 : 1;
	return 0;
}

static int compare_claims(const void *a, const void *b)
{
	return compare_keys(key_of(a), key_of(b));
}

void claims_sort(claim_list *claims)
{
	if (claims->count)
		qsort(claims->items, claims->count, sizeof(*claims->items), compare_claims);
}

bool claims_meet(const struct claim *a, const struct claim *b)
{
	return a->plan->files[a->file].uses == b->plan->files[b->file].uses &&
	       a->plan->stage == b->plan->stage;
}

/* The first claim after this one that has another start, or is of this turn or a later one. */
static const struct claim *skip_to_turn(const struct claim *low, const struct claim *high,
					unsigned turn)
{
	struct key key = key_of(low);

	key.parts[KEY_TURN] = turn;
	key.parts[KEY_USE] = 0;
	while (low < high) {
		const struct claim *middle = low + (high - low) / 2;

		if (compare_keys(key_of(middle), key) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

const struct claim *claims_next_rival(const claim_list *claims, const struct claim *claim,
				      const struct claim *previous)
{
	const struct claim *const end = claims->items + claims->count;
	const struct region own = claim->range;

	for (const struct claim *other = previous + 1;
	     other < end && claims_meet(claim, other) &&
	     other->range.start < own.start + own.bytes;) {
		if (plan_waits_for(other->plan, claim->plan))
			other = skip_to_turn(other, end, claim->plan->control.last_turn + 1);
		else if (plan_waits_for(claim->plan, other->plan) ||
			 other->range.start + other->range.bytes <= own.start)
			other++;
		else
			return other;
	}
	return NULL;
}
