/* An array of numbers that knows its least, at a cost of log n for each change. */
#ifndef BRIO_LIB_MINIMA_H
#define BRIO_LIB_MINIMA_H

#include <string.h>

#include "lib/pool.h"

struct minima {
	uint64_t
		*tree; /* node i is the lesser of nodes 2i and 2i + 1; the numbers start at count */
	size_t count;
};

/* All are NEVER at first. */
static inline struct minima minima_new(struct pool *pool, size_t count)
{
	const struct minima minima = { pool_new(pool, uint64_t, 2 * count + 2), count };

	memset(minima.tree, 0xff, (2 * count + 2) * sizeof(*minima.tree));
	return minima;
}

static inline uint64_t minima_get(const struct minima *minima, size_t index)
{
	return minima->tree[minima->count + index];
}

static inline uint64_t minima_least(const struct minima *minima)
{
	return minima->tree[1];
}

static inline void minima_set(struct minima *minima, size_t index, uint64_t value)
{
	for (size_t at = minima->count + index; at && minima->tree[at] != value; at /= 2) {
		minima->tree[at] = value;
		value = min_u64(value, minima->tree[at ^ 1]);
	}
}

#endif
