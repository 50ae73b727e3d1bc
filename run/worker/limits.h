/* rate_min, rate_iops_min, max_latency, and the search for the depth that meets latency_target. */
#ifndef BRIO_RUN_WORKER_LIMITS_H
#define BRIO_RUN_WORKER_LIMITS_H

#include "run/worker/loop.h"

void limits_begin(struct worker *w);
/* Returns when it is next needed. */
uint64_t limits_attend(struct worker *w);
/* This much time is not to count against the least rates. */
void limits_excuse(struct worker *w, uint64_t ns);
/* The least rates are not checked between these two calls. */
void limits_pause(struct worker *w);
void limits_resume(struct worker *w, uint64_t excused_ns);
void limits_count(struct worker *w, const struct io_u *io_u, uint64_t done_ns);
/* As the ramp ends: a search that is unfinished goes back to the best depth that it knows. */
void limits_end_search(struct worker *w);
void limits_end(struct worker *w);

#endif
