/* The ranges that jobs use of the files that they share. */
#ifndef BRIO_JOB_CLAIMS_H
#define BRIO_JOB_CLAIMS_H

#include "job/plan.h"

/* One job's use of a range of one file. */
struct claim {
	struct plan *plan;
	uint32_t file;
	struct region range;
	uint64_t circle; /* the caller's way to keep claims apart: only those of one circle meet */
};

typedef VEC(struct claim) claim_list;

/* Those that meet come together, in the order of their turns. */
void claims_sort(claim_list *claims);

/* Whether the two are on one file, in one stage and one circle. */
bool claims_meet(const struct claim *a, const struct claim *b);

/* Whether they are two that may use the same bytes at the same time. */
bool claims_are_rivals(const struct claim *a, const struct claim *b);

/* How far apart they start. */
static inline uint64_t claims_distance(const struct claim *a, const struct claim *b)
{
	return max_u64(a->range.start, b->range.start) - min_u64(a->range.start, b->range.start);
}

#endif
