/* Evidence for findings, which a worker gathers just outside its measured time. */
#ifndef BRIO_RUN_OBSERVE_H
#define BRIO_RUN_OBSERVE_H

#include "job/plan.h"

/* It lives in the slot, so it holds no pointer. */
struct observation {
	bool complete;
};

/* Before the ramp: the slow looks. */
void observe_files(const struct plan *plan, struct observation *observation);
/* As measuring starts, with I/O perhaps in flight: only quick looks. */
void observe_start(const struct plan *plan, struct observation *observation);
/* After the last I/O and end_fsync, before the files are closed. */
void observe_end(const struct plan *plan, struct observation *observation);

#endif
