/*
 * The stream of a job's operations: I/Os, the flushes between them, and the marks where a file,
 * a pass or the job ends. It is made a block at a time, so the worker's loop holds no budget.
 */
#ifndef BRIO_WORKLOAD_SOURCE_H
#define BRIO_WORKLOAD_SOURCE_H

#include "workload/range_sync.h"
#include "workload/sync_queue.h"
#include "workload/walk.h"

#define SOURCE_BLOCK_IOS 64
/* Room for a full block, the marks that may come with its last I/O, and OP_REFILL. */
#define SOURCE_BLOCK_OPS (SOURCE_BLOCK_IOS + 8)

struct source {
	const struct workload *workload;
	struct walker walker;
	struct file_picker file_picker;
	struct walk *walks;
	struct replay *replay; /* in their place, for a trace */

	uint64_t pass, loops_done;
	uint64_t ios_made;
	uint64_t bytes_left, ios_left, pass_left;
	uint64_t writes_to_fsync, writes_to_fdatasync;
	struct sync_queue unflushed;
	struct range_sync range_sync;
	bool takes_stretches; /* nothing needs to see each I/O as it is made */
	bool warming_up;
	bool ended; /* the last pass is over */

	/* A steered workload takes the other direction when the mix draws one in this mask. */
	unsigned vetoed_ddirs;
};

/* A source that is warming up spends no budget, and so does not end. */
void source_init(struct source *source, const struct workload *workload, bool warming_up,
		 struct pool *pool);

/* Makes "copy" go on from where "source" stands. It is zeroed, or was a copy of this workload's. */
void source_copy(struct source *copy, const struct source *source, struct pool *pool);

/* The whole budget starts here. Offsets go on from where they are. */
void source_end_warm_up(struct source *source);

/* Writes operations that hold at most max_ios I/Os (a trim and its write are one), and then
 * OP_REFILL. A block ends with its pass.
 */
void source_fill(struct source *source, struct op ops[SOURCE_BLOCK_OPS], unsigned max_ios);

#endif
