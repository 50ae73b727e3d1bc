/* A search tree of ranges. A new one is merged with those that it overlaps, so that no two do. */
#include "run/worker/verify/failed_writes.h"

#include <errno.h>
#include <search.h>

/* Two that overlap are equal. */
static int by_place(const void *one, const void *other)
{
	const struct op *a = one, *b = other;

	if (a->file != b->file)
		return a->file < b->file ? -1 : 1;
	return (a->offset >= b->offset + b->bytes) - (b->offset >= a->offset + a->bytes);
}

void failed_writes_add(struct failed_writes *failed, struct pool *pool, const struct op *write)
{
	struct op place = *write, *node = NULL, **found;

	while ((found = tfind(&place, &failed->tree, by_place))) {
		uint64_t end;

		node = *found;
		end = max_u64(place.offset + place.bytes, node->offset + node->bytes);
		place.offset = min_u64(place.offset, node->offset);
		place.bytes = end - place.offset;
		tdelete(node, &failed->tree, by_place);
	}
	node = node ? node : pool_new(pool, struct op, 1);
	*node = place;
	if (!tsearch(node, &failed->tree, by_place))
		fatal(ENOMEM, "out of memory");
}

bool failed_writes_meet(const struct failed_writes *failed, const struct op *op)
{
	return failed->tree && tfind(op, &failed->tree, by_place);
}

static void leave_to_pool(void *memory)
{
	(void)memory;
}

void failed_writes_destroy(struct failed_writes *failed)
{
	tdestroy(failed->tree, leave_to_pool);
}
