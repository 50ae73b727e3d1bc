/* An array of numbers that knows its least, at a cost of log n for each change. */
#ifndef BRIO_LIB_MINIMA_H
#define BRIO_LIB_MINIMA_H

#include <string.h>

#include "lib/pool.h"

/* Node i is the lesser of nodes 2i and 2i + 1. The numbers start at node "leaves". */
struct minima {
	uint64_t *tree;
	size_t leaves; /* a power of two, and more than there are numbers */
};

/* All are NEVER at first. */
static inline struct minima minima_new(struct pool *pool, size_t count)
{
	const size_t leaves = (size_t)2 << log2_floor(count | 1);
	const struct minima minima = { pool_new(pool, uint64_t, 2 * leaves), leaves };

	memset(minima.tree, 0xff, 2 * leaves * sizeof(*minima.tree));
	return minima;
}

static inline uint64_t minima_get(const struct minima *minima, size_t index)
{
	return minima->tree[minima->leaves + index];
}

static inline uint64_t minima_least(const struct minima *minima)
{
	return minima->tree[1];
}

static inline void minima_set(struct minima *minima, size_t index, uint64_t value)
{
	for (size_t at = minima->leaves + index; at && minima->tree[at] != value; at /= 2) {
		minima->tree[at] = value;
		value = min_u64(value, minima->tree[at ^ 1]);
	}
}

/* The first index from this one on whose number is at most the bound, or SIZE_MAX. */
static inline size_t minima_find(const struct minima *minima, size_t from, uint64_t bound)
{
	size_t node = minima->leaves + from;

	for (; minima->tree[node] > bound; node++) {
		while (node % 2)
			node /= 2;
		if (!node)
			return SIZE_MAX;
	}
	while (node < minima->leaves)
		node = 2 * node + (minima->tree[2 * node] > bound);
	return node - minima->leaves;
}

#endif
