/* Keeps Ctrl-Z and SIGSTOP out of a job's latencies, schedule and limits. */
#ifndef BRIO_RUN_WORKER_SUSPENSION_H
#define BRIO_RUN_WORKER_SUSPENSION_H

#include "run/worker/loop.h"

/* Forgets the suspensions so far. */
void suspension_begin(struct worker *w);
/* The periodic check, which was due at this time. */
void suspension_check(struct worker *w, uint64_t was_due_ns);
/* Whether there has been a suspension since the last periodic check. */
COLD bool suspension_is_new(const struct worker *w);
/* Whether the job was suspended during this I/O, which then counts as untimed. */
COLD bool suspension_excludes(struct worker *w, uint64_t start_ns, uint64_t done_ns);

#endif
