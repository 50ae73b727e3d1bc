/* Which of a job's entries exist, and under which name: two bits for each slot. */
#ifndef BRIO_WORKLOAD_POPULATION_H
#define BRIO_WORKLOAD_POPULATION_H

#include "lib/pool.h"

struct slot_bits {
	uint64_t present, renamed;
};

/* A zeroed one is empty. */
struct population {
	uint64_t slots, count; /* the slots in use, and how many of them have an entry */
	VEC(struct slot_bits) words;
};

/* A tree's files and its folders, in that order. */
enum {
	POPULATION_FILES,
	POPULATION_FOLDERS,
	POPULATIONS
};

static inline bool population_has(const struct population *p, uint64_t slot)
{
	return p->words.items[slot / 64].present >> slot % 64 & 1;
}

static inline bool population_is_renamed(const struct population *p, uint64_t slot)
{
	return p->words.items[slot / 64].renamed >> slot % 64 & 1;
}

static inline void population_set(struct population *p, uint64_t slot, bool present, bool renamed)
{
	struct slot_bits *word = &p->words.items[slot / 64];
	const uint64_t bit = UINT64_C(1) << slot % 64;

	p->count += (uint64_t)present - population_has(p, slot);
	word->present = present ? word->present | bit : word->present & ~bit;
	word->renamed = renamed ? word->renamed | bit : word->renamed & ~bit;
}

/* New slots are empty. */
void population_resize(struct population *p, struct pool *pool, uint64_t slots);

/* The first slot from this one on, and round again, that is taken or free. There must be one. */
uint64_t population_find(const struct population *p, uint64_t slot, bool present);

#endif
