/* Creates, extends and removes a job's files. Layout never changes a byte that is there. */
#ifndef BRIO_RUN_WORKER_LAYOUT_H
#define BRIO_RUN_WORKER_LAYOUT_H

#include "job/plan.h"
#include "run/arena.h"

/* Does the files that the plan found short or, with look_again, any that are short now. */
void layout_files(const struct plan *plan, struct slot *slot, bool look_again);

/*
 * What a job does to its files just before it starts: a late layout, and pre_read. Returns the
 * plan to run, which under fill_device is cut down to what the layout found room for.
 */
const struct plan *layout_prepare(const struct plan *plan, struct slot *slot, struct pool *pool);

/* After the run: marks as brio's the changed files that hold only brio's data. */
bool layout_has_files_to_seal(const struct plan *plan);
void layout_seal(const struct plan *plan);

/* For unlink=1. A job that never started removes only the files that this run created. */
void layout_remove(const struct plan *plan, struct slot *slot);
/* The same outside a run. A file that was there before goes only if its job has run. */
int layout_unlink(const struct plan *plan, bool has_run, struct error *err);

#endif
