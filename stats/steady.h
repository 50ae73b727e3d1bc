/* Judges a rolling window of rates against a goal of steady state. */
#ifndef BRIO_STATS_STEADY_H
#define BRIO_STATS_STEADY_H

#include "stats/result.h"

/* An empty window. */
void steady_init(struct pool *pool, struct steady_result *steady, const struct steady_goal *goal);

/* Adds the rates of one interval and, once the window is full, judges it. */
void steady_add(struct steady_result *steady, uint64_t bytes_per_sec, uint64_t ios_per_sec);

#endif
