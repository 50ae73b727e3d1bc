/* In a sweep over iodepth: the depth beyond which a deeper queue buys only latency. */
#ifndef BRIO_REPORT_RUNS_KNEE_H
#define BRIO_REPORT_RUNS_KNEE_H

#include "report/runs/summary.h"

/* The subjects that differ only in their depth. */
struct curve {
	const char *label; /* the job, with the other swept options: "db (bs=4k)" */
	unsigned direction;
	const char *name;		      /* both: "db (bs=4k) read" */
	VEC(const struct subject *) subjects; /* by rising depth */
	/* The least depth that reaches 90% of the best IOPS lies here; 0 if none is claimed. */
	uint64_t knee_low, knee_high;
	const char *words; /* "depth 8 to 16", "depth 4", or "none: " and why */
};

typedef VEC(struct curve) curve_list;

/* Empty unless iodepth was swept. Flushes have no curve, nor has a depth that is no number. */
curve_list depth_curves(struct pool *pool, const struct summary *summary);

#endif
