/* For sync_file_range: what has been written in each file since the last call on it. */
#ifndef BRIO_WORKLOAD_RANGE_SYNC_H
#define BRIO_WORKLOAD_RANGE_SYNC_H

#include "ioengine.h"
#include "workload/sync_queue.h"

struct range_sync {
	uint64_t writes_left;	/* until the next call; NEVER for a job that makes none */
	struct region *written; /* by file; NULL for such a job */
	struct sync_queue line;
};

void range_sync_init(struct range_sync *sync, const struct workload *workload, struct pool *pool);

void range_sync_note(struct range_sync *sync, const struct op *write);

/* The call that is due. The files in play that have been written take turns. */
struct op range_sync_next(struct range_sync *sync, const struct file_picker *file_picker);

#endif
