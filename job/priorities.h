/* I/O priorities, for a whole job and for single commands. */
#ifndef BRIO_JOB_PRIORITIES_H
#define BRIO_JOB_PRIORITIES_H

#include "lib/ioprio.h"
#include "result/result.h"

/* With no class, a priority is best effort. */
static inline uint16_t ioprio_of(uint64_t class, uint64_t level, uint64_t hint)
{
	return ioprio_make(class ? class : PRIORITY_BEST_EFFORT, level, hint);
}

/* This percentage of the I/Os of one size has this priority. */
struct priority_share {
	uint64_t bytes; /* 0 for every size */
	unsigned percent;
	uint16_t ioprio; /* in an option, 0 leaves it to cmdprio_class, cmdprio and cmdprio_hint */
};

typedef VEC(struct priority_share) priority_shares;

/* For one direction. With no shares, it is empty, and every I/O has the job's priority. */
struct priority_rule {
	priority_shares shares;
	uint16_t ioprios[MAX_PRIORITIES]; /* each once, and the job's own first */
	unsigned ioprio_count;
};

struct priority_policy {
	bool per_command; /* some rule has shares */
	struct priority_rule rules[DDIR_COUNT];
	uint64_t seed;
};

#endif
