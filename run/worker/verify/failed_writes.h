/* The places of a job's failed writes. Each may have left anything there, so they are not judged.
 */
#ifndef BRIO_RUN_WORKER_VERIFY_FAILED_WRITES_H
#define BRIO_RUN_WORKER_VERIFY_FAILED_WRITES_H

#include "ioengine.h"
#include "lib/pool.h"

/* Zeroed, it is empty. */
struct failed_writes {
	void *tree; /* for tsearch(), of struct op */
};

void failed_writes_add(struct failed_writes *failed, struct pool *pool, const struct op *write);
bool failed_writes_meet(const struct failed_writes *failed, const struct op *op);
void failed_writes_destroy(struct failed_writes *failed);

#endif
