/* I/O priorities, for a whole job and for single commands: options and policy. */
#ifndef BRIO_JOB_PRIORITIES_H
#define BRIO_JOB_PRIORITIES_H

#include "lib/ioprio.h"
#include "stats/result.h"

/* This percentage of the I/Os of one size has this priority. */
struct priority_share {
	uint64_t bytes; /* 0 for every size */
	unsigned percent;
	uint16_t ioprio; /* in an option, 0 leaves it to cmdprio_class, cmdprio and cmdprio_hint */
};

typedef VEC(struct priority_share) priority_shares;

struct priority_options {
	uint64_t priohint;
	uint64_t percentage[DDIR_COUNT], class[DDIR_COUNT], level[DDIR_COUNT], hint[DDIR_COUNT];
	priority_shares bssplit[DDIR_COUNT];
};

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

struct plan;
struct planner;

extern const struct value_type cmdprio_bssplit_value;

/* Sets the job's own priority too. */
int plan_priorities(struct planner *planner, struct plan *plan);

#endif
