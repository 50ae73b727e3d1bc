/* The operations of a source whose workload is a trace. A pass is the whole trace. */
#ifndef BRIO_WORKLOAD_REPLAY_H
#define BRIO_WORKLOAD_REPLAY_H

#include "workload/source.h"
#include "workload/trace.h"

struct replay {
	struct trace_reader reader;
	bool in_pass;
	uint64_t waited_ns; /* the trace's time at the last OP_WAIT */
	struct error error; /* why the stream ended early, if it did */
};

void replay_init(struct source *source, struct pool *pool);
void replay_copy(struct replay *copy, const struct replay *replay, struct pool *pool);
void replay_fill(struct source *source, struct op ops[SOURCE_BLOCK_OPS], unsigned max_ios);

#endif
