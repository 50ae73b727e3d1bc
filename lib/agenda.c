/* A tree of minima over the items' times. */
#include "lib/agenda.h"

void agenda_init(struct agenda *agenda, struct pool *pool, size_t count)
{
	agenda->leaves = (size_t)2 << log2_floor(max_u64(count, 1));
	agenda->due_ns = pool_new(pool, uint64_t, 2 * agenda->leaves);
	for (size_t node = 1; node < 2 * agenda->leaves; node++)
		agenda->due_ns[node] = NEVER;
}

void agenda_set(struct agenda *agenda, size_t item, uint64_t due_ns)
{
	uint64_t *tree = agenda->due_ns;
	size_t node = agenda->leaves + item;

	for (tree[node] = due_ns; node > 1; node /= 2)
		tree[node / 2] = min_u64(tree[node], tree[node ^ 1]);
}

/* There are more leaves than items, so the search may start just past the last. */
size_t agenda_find_due(const struct agenda *agenda, size_t from, uint64_t now_ns)
{
	const uint64_t *tree = agenda->due_ns;
	size_t node = agenda->leaves + from;

	while (tree[node] > now_ns) {
		while (node % 2)
			node /= 2;
		if (!node)
			return NO_ITEM;
		node++;
	}
	while (node < agenda->leaves)
		node = 2 * node + (tree[2 * node] > now_ns);
	return node - agenda->leaves;
}
