/* What a job does to its own process or thread, and the commands that it runs around its I/O. */
#ifndef BRIO_RUN_WORKER_PROCESS_H
#define BRIO_RUN_WORKER_PROCESS_H

#include "job/plan.h"
#include "run/arena.h"

/* Comes before the job allocates anything. It leaves the other jobs' threads as they are. */
int apply_process_policy(const struct plan *plan, struct error *err);

/* Returns false if the job is not to run: it has then failed, or was stopped meanwhile. */
bool run_prerun(const struct plan *plan, struct slot *slot);
void run_postrun(const struct plan *plan, struct slot *slot);

#endif
