/* Grows and searches the bits of a population. Those past its slots are always 0. */
#include "workload/population.h"

#include <string.h>

void population_resize(struct population *p, struct pool *pool, uint64_t slots)
{
	const size_t words = round_up(slots, 64) / 64;

	while (p->slots > slots)
		population_set(p, --p->slots, false, false);
	p->slots = slots;
	if (words > p->words.room) {
		struct slot_bits *grown =
			pool_new(pool, struct slot_bits, words + p->words.room / 2);

		if (p->words.count)
			memcpy(grown, p->words.items, p->words.count * sizeof(*grown));
		p->words.items = grown;
		p->words.room = words + p->words.room / 2;
	}
	p->words.count = words;
}

uint64_t population_find(const struct population *p, uint64_t slot, bool present)
{
	for (;; slot = round_down(slot, 64) + 64) {
		uint64_t bits;

		slot = slot < p->slots ? slot : 0;
		bits = p->words.items[slot / 64].present;
		bits = (present ? bits : ~bits) >> slot % 64;
		if (bits && slot + (unsigned)__builtin_ctzll(bits) < p->slots)
			return slot + (unsigned)__builtin_ctzll(bits);
	}
}
