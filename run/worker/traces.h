/* A worker's part in traces: it records its operations, and keeps a replay's time. */
#ifndef BRIO_RUN_WORKER_TRACES_H
#define BRIO_RUN_WORKER_TRACES_H

#include "workload/trace.h"

struct worker;

struct recorder {
	int fd;
	uint64_t start_ns;
	struct trace_buffer *buffer;
};

/* Opens the trace, writes its head, and sets w->recorder. Returns false if the job has failed. */
bool recorder_start(struct worker *w);
void recorder_note_op(struct worker *w, const struct op *op);
void recorder_note_file(struct worker *w, uint32_t file, enum trace_action action);
void recorder_finish(struct worker *w);

/* Carries out an OP_WAIT. */
void replay_wait(struct worker *w, const struct op *op);
/* Fails the job if its trace could not be read to the end. */
void replay_finish(struct worker *w);

#endif
