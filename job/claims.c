/* Sorts claims, and says which of them have to do with each other. */
#include "job/claims.h"

#include <stdlib.h>

#define KEY_PARTS 5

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

	return (struct key){ { use_number(first->plan, first->file), plan->stage, claim->circle,
			       plan->control.turn, use_number(plan->index, claim->file) } };
}

static int compare_claims(const void *first, const void *second)
{
	const struct key a = key_of(first), b = key_of(second);

	for (unsigned i = 0; i < KEY_PARTS; i++)
		if (a.parts[i] != b.parts[i])
			return a.parts[i] < b.parts[i] ? -1 : 1;
	return 0;
}

void claims_sort(claim_list *claims)
{
	if (claims->count)
		qsort(claims->items, claims->count, sizeof(*claims->items), compare_claims);
}

bool claims_meet(const struct claim *a, const struct claim *b)
{
	return a->plan->files[a->file].uses == b->plan->files[b->file].uses &&
	       a->plan->stage == b->plan->stage && a->circle == b->circle;
}

bool claims_are_rivals(const struct claim *a, const struct claim *b)
{
	return a != b && claims_meet(a, b) && a->range.start < b->range.start + b->range.bytes &&
	       b->range.start < a->range.start + a->range.bytes &&
	       !plan_waits_for(a->plan, b->plan) && !plan_waits_for(b->plan, a->plan);
}
