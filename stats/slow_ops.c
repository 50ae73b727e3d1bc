/* Keeps the lists of slow operations in order. */
#include "stats/slow_ops.h"

void slow_ops_add(struct slow_ops *list, const struct slow_op *op)
{
	unsigned at;

	if (op->length_ns <= slow_ops_floor_ns(list))
		return;
	list->count += list->count < MOST_SLOW_OPS;
	for (at = list->count - 1; at && list->items[at - 1].length_ns < op->length_ns; at--)
		list->items[at] = list->items[at - 1];
	list->items[at] = *op;
}

void slow_ops_add_pause(struct slow_ops *list, const struct slow_op *op)
{
	struct slow_ops kept = { 0 };

	for (const struct slow_op *old = list->items; old < list->items + list->count; old++) {
		if (!slow_ops_overlap(old, op))
			kept.items[kept.count++] = *old;
		else if (old->length_ns >= op->length_ns)
			return;
	}
	slow_ops_add(&kept, op);
	*list = kept;
}
