/* Judges a rolling window of samples against a goal of steady state, at a fixed cost for each. */
#ifndef BRIO_STATS_STEADY_H
#define BRIO_STATS_STEADY_H

#include "stats/result.h"

/* A series slides along a store of twice its length, and is then moved back for another lap. */
struct steady_track {
	uint64_t *store;
	uint128 sum, weighted_sum; /* the weight is a sample's place in the window */
	size_t zeros;
};

struct steady_extremes {
	uint64_t least, most;
};

struct steady_window {
	struct steady_result result;
	struct steady_track bytes, ios, clat_ns;
	/* Of the judged series: from each sample that began this lap on, and of those added since.
	 */
	struct steady_extremes *old, fresh;
};

/* An empty window. */
void steady_init(struct pool *pool, struct steady_window *window, const struct steady_goal *goal);

/* Adds the rates and mean latency of one interval and, once the window is full, judges it. */
void steady_add(struct steady_window *window, uint64_t bytes_per_sec, uint64_t ios_per_sec,
		uint64_t clat_ns);

#endif
