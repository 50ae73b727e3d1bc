/* A worker runs one plan. This is all that the rest of brio sees of it. */
#ifndef BRIO_RUN_WORKER_WORKER_H
#define BRIO_RUN_WORKER_WORKER_H

#include "job/plan.h"
#include "run/arena.h"

/* The whole life of a job, in its own process or thread. */
void worker_main(const struct plan *plan, struct arena *arena);

/* Runs a plan in the calling thread, unmeasured. It stops and fails with the given slot. */
void worker_run_aside(const struct plan *plan, struct slot *slot);

/* Around all that a task does to the job's targets. A failure to connect is the job's. */
bool worker_connect(const struct plan *plan, struct slot *slot);
void worker_disconnect(const struct plan *plan, struct slot *slot);

#endif
