/* Adds up the timelines of several jobs, or of several directions. */
#ifndef BRIO_RESULT_TIMELINE_H
#define BRIO_RESULT_TIMELINE_H

#include "result/result.h"

struct timeline_part {
	timeline points;
	uint64_t start_ns; /* on the clock of the sum */
};

/*
 * A part counts as zero before its start, as its totals after its end, and as a straight line
 * between its points. The sum's last point holds the exact totals.
 */
timeline timeline_sum(struct pool *pool, const struct timeline_part *parts, size_t count);

#endif
