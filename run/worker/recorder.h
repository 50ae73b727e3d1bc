/* write_iolog: records a job's operations as a trace. */
#ifndef BRIO_RUN_WORKER_RECORDER_H
#define BRIO_RUN_WORKER_RECORDER_H

#include "run/worker/loop.h"
#include "workload/trace.h"

/* Opens the trace, writes its header, and sets w->recorder. Returns false if the job has failed. */
bool recorder_start(struct worker *w);
/* The op is NULL for an action on the file itself. */
void recorder_note(struct worker *w, uint32_t file, enum trace_action action, const struct op *op);
void recorder_finish(struct worker *w);

#endif
