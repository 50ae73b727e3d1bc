/* io_submit_mode=offload: a blocking engine, made into a queued one by a thread for each io_u. */
#ifndef BRIO_RUN_WORKER_SUBMITTERS_H
#define BRIO_RUN_WORKER_SUBMITTERS_H

#include "ioengine.h"

/* Its create() finds the engine to run in engine_params.inner. */
struct ioengine submitters_engine(const struct ioengine *inner);

#endif
