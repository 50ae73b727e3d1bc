/* Which bytes of a file a job can touch, for those who must know before it runs. */
#ifndef BRIO_JOB_REACH_H
#define BRIO_JOB_REACH_H

#include "job/plan.h"

struct reach {
	uint64_t start, end; /* no I/O falls outside */
	bool is_covered;     /* the I/O leaves no gap, unless the job is stopped early */
};

/* Of a trace, this is the reach of its writes and trims. */
struct reach plan_reach(const struct plan *plan, uint32_t file);

#endif
