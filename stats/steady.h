/* Judges a rolling window of samples against a goal of steady state. */
#ifndef BRIO_STATS_STEADY_H
#define BRIO_STATS_STEADY_H

#include "lib/pool.h"

/* With none, the criterion is the deviation of the IOPS. */
enum steady_criterion {
	STEADY_BANDWIDTH = 1 << 0,
	STEADY_SLOPE = 1 << 1,
	STEADY_LATENCY = 1 << 2,
};

struct steady_goal {
	unsigned criterion; /* a mask of enum steady_criterion */
	double limit;	    /* in I/Os or bytes a second, or in nanoseconds */
	bool is_percent;    /* of the window's mean */
	uint64_t duration_ns, ramp_ns, interval_ns;
};

/* The samples in the window, oldest first. */
struct steady_series {
	uint64_t *samples;
	size_t count;
	double mean;
};

struct steady_result {
	struct steady_goal goal;
	struct steady_series bytes, ios;
	/* Only under STEADY_LATENCY. An interval without I/O has 0, which the mean leaves out. */
	struct steady_series clat_ns;
	bool attained;
	double deviation, slope; /* only the criterion's is set, and only from a full window */
	double figure;		 /* that one, in the terms of the limit */
};

/* An empty window. */
void steady_init(struct pool *pool, struct steady_result *steady, const struct steady_goal *goal);

/* Adds the rates and mean latency of one interval and, once the window is full, judges it. */
void steady_add(struct steady_result *steady, uint64_t bytes_per_sec, uint64_t ios_per_sec,
		uint64_t clat_ns);

#endif
