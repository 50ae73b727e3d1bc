/* The loop's hook for the cmdprio options: each command's priority, and latency by priority. */
#ifndef BRIO_RUN_WORKER_PRIORITIES_H
#define BRIO_RUN_WORKER_PRIORITIES_H

#include "run/worker/loop.h"

/* Gives every io_u the job's priority. The other two are for jobs with w->prioritizes. */
void priorities_init(struct worker *w);
void priorities_draw(struct worker *w, struct io_u *io_u);
void priorities_account(struct worker *w, const struct io_u *io_u, uint64_t done_ns);

#endif
