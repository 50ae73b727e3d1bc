/* A server answers many requests in the time of one. Local calls are made one by one. */
#include "run/worker/tree/batch.h"

static bool settle(const struct tree_batch *batch, const struct io_u *io_u, bool failed,
		   const struct error *failure)
{
	return batch->settle(batch->w, &io_u->op, failed ? failure : NULL);
}

int tree_batch_flush(struct tree_batch *batch, struct error *err)
{
	struct worker *w = batch->w;
	struct io_u *io_us[MOST_SIDE_BY_SIDE];
	int status = 0;

	for (unsigned i = 0; i < batch->count; i++)
		io_us[i] = &w->tree->plain_io_us[i];
	if (batch->count)
		engine_target(w->plan->engine)->execute_all(io_us, batch->count);
	for (unsigned i = 0; i < batch->count; i++) {
		struct error later, *failure = status ? &later : err;

		if (!settle(batch, io_us[i], tree_end_plainly(w, io_us[i], failure), failure))
			status = -1;
	}
	batch->count = 0;
	return status;
}

int tree_batch_add(struct tree_batch *batch, unsigned file_op, struct entry entry,
		   struct error *err)
{
	struct worker *w = batch->w;
	struct io_u *io_u = &w->tree->plain_io_us[batch->count];

	if (!engine_target(w->plan->engine)->execute_all)
		return settle(batch, io_u, tree_call_plainly(w, file_op, entry, err), err) ? 0 : -1;
	io_u->op = tree_op(w->tree->tree, file_op, entry);
	tree_prepare(w, io_u);
	return ++batch->count == MOST_SIDE_BY_SIDE ? tree_batch_flush(batch, err) : 0;
}
