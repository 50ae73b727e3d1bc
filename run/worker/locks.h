/* lockfile: taking turns with the other jobs on a file. */
#ifndef BRIO_RUN_WORKER_LOCKS_H
#define BRIO_RUN_WORKER_LOCKS_H

#include "run/worker/loop.h"

void locks_init(struct worker *w);
/* Waits for the operation's turn on its file. Returns false if the job is to stop instead. */
bool lock_take(struct worker *w, const struct op *op);
void lock_put(struct worker *w, uint32_t file);
/* For I/O that will never complete. */
void locks_abandon(struct worker *w);

#endif
