/* Rates, think time, flows, a trace's times, and every wait for them. */
#ifndef BRIO_RUN_WORKER_PACE_H
#define BRIO_RUN_WORKER_PACE_H

#include "run/worker/loop.h"

/* Starts the schedule afresh from now. */
void pace_begin(struct worker *w);
/* Whether both directions of a mix would still be late after this many more I/Os. */
bool pace_is_behind(const struct worker *w, unsigned ios);
/* The direction of a mix that should give way, because the other is due sooner. */
unsigned pace_veto(struct worker *w);
/* Returns false if the wait ended early, for something that is due. */
bool pace_before(struct worker *w, const struct op *op);
void pace_after(struct worker *w);
void pace_account(struct worker *w, const struct io_u *io_u, uint64_t done_ns);
void pace_finish(struct worker *w);
/* Carries out an OP_WAIT. */
void pace_replay(struct worker *w, const struct op *op);
/* Moves the rates' schedules later. */
void pace_postpone(struct worker *w, uint64_t ns);
/* After a suspension: the same, as far as the job is behind. A trace moves by overdue_ns. */
void pace_excuse(struct worker *w, uint64_t ns, uint64_t overdue_ns);

#endif
