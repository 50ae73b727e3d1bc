/* When each of a fixed number of items is next due. No call takes more than logarithmic time. */
#ifndef BRIO_LIB_AGENDA_H
#define BRIO_LIB_AGENDA_H

#include "lib/pool.h"

#define NO_ITEM SIZE_MAX

/* A binary tree from index 1, whose leaves are the items. A node holds the earliest time below it.
 */
struct agenda {
	uint64_t *due_ns;
	size_t leaves;
};

/* No item is due. */
void agenda_init(struct agenda *agenda, struct pool *pool, size_t count);
void agenda_set(struct agenda *agenda, size_t item, uint64_t due_ns);
/* The first item from this one on that is due, or NO_ITEM. */
size_t agenda_find_due(const struct agenda *agenda, size_t from, uint64_t now_ns);

static inline uint64_t agenda_next_ns(const struct agenda *agenda)
{
	return agenda->due_ns[1];
}

#endif
