/* A worker's zones: their write pointers as the job starts, and the loop's hook for order. */
#ifndef BRIO_RUN_WORKER_ZONES_H
#define BRIO_RUN_WORKER_ZONES_H

#include "run/worker/loop.h"

/* Returns a plan with the zones as they are now, having brought them within the job's limit. */
const struct plan *zones_prepare(const struct plan *plan, struct slot *slot, struct pool *pool);

/* The hook is needed, and w->zone_queues set, only where a queue holds writes. */
void zones_init(struct worker *w);
/* Whether the operation must wait for a write in flight. */
bool zones_conflict(const struct worker *w, const struct op *op);
void zones_note_issue(struct worker *w, const struct op *op);
void zones_note_completion(struct worker *w, const struct op *op);

/*
 * After a write whose error is tolerated, the zone's write pointer may be behind the source's.
 * This writes the rest again under recover_zbd_write_error, and otherwise finishes the zone.
 */
int zones_recover(const struct plan *plan, const struct io_u *failed, struct error *err);

/* Stands for a target's execute() where zones are emulated: a reset has nothing to do. */
int64_t zones_emulate(void *queue, struct io_u *io_u);

#endif
