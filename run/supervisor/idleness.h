/*
 * --idle-prof. On each CPU a thread of the idle scheduling class repeats a unit of work: touching
 * each byte of a page. The units that it gets done, at their calibrated cost, are the idle time.
 */
#ifndef BRIO_RUN_SUPERVISOR_IDLENESS_H
#define BRIO_RUN_SUPERVISOR_IDLENESS_H

#include "lib/error.h"
#include "result/result.h"

/* NULL for IDLE_OFF, which each function below then accepts. */
struct idle_profiler;

/* Returns once every thread has calibrated its unit. */
int idleness_start(struct pool *pool, enum idle_mode mode, struct idle_profiler **profiler,
		   struct error *err);
/* Measuring begins now. */
void idleness_begin(struct idle_profiler *profiler);
const struct idleness_result *idleness_read(struct pool *pool,
					    const struct idle_profiler *profiler);
void idleness_stop(struct idle_profiler *profiler);

#endif
