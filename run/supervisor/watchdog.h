/* io_timeout: fails a job whose oldest outstanding call is overdue. */
#ifndef BRIO_RUN_SUPERVISOR_WATCHDOG_H
#define BRIO_RUN_SUPERVISOR_WATCHDOG_H

#include "run/supervisor/run_state.h"

struct watchdog {
	struct overdue_call *overdue; /* by job; NULL if no job has io_timeout */
};

void watchdog_prepare(struct watchdog *watchdog, struct run_state *run);
uint64_t watchdog_tend(struct watchdog *watchdog, struct run_state *run, struct job *job,
		       uint64_t now_ns);
/* "since_ns" is 0 if no call is outstanding. Unless it has stalled, says when to ask again. */
bool is_stalled(struct overdue_call *overdue_call, uint64_t since_ns, uint64_t timeout_ns,
		uint64_t now_ns, uint64_t *next_ns);

#endif
