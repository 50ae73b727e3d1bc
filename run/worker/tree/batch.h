/* Unmeasured operations on many entries, made side by side where the target can do that. */
#ifndef BRIO_RUN_WORKER_TREE_BATCH_H
#define BRIO_RUN_WORKER_TREE_BATCH_H

#include "run/worker/tree/calls.h"

/* It starts zeroed but for the first two. A job has one at a time, with an entry in it only once.
 */
struct tree_batch {
	struct worker *w;
	/* Hears of each operation; "failure" is NULL if it succeeded. Returns whether to go on. */
	bool (*settle)(struct worker *w, const struct op *op, const struct error *failure);
	unsigned count;
};

/* Each fails with the first failure that settle() did not accept, and leaves the batch empty. */
int tree_batch_add(struct tree_batch *batch, unsigned file_op, struct entry entry,
		   struct error *err);
int tree_batch_flush(struct tree_batch *batch, struct error *err);

#endif
