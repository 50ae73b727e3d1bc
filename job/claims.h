/*
 * Finds the jobs that may use the same bytes at the same time, without comparing each job with
 * every other.
 */
#ifndef BRIO_JOB_CLAIMS_H
#define BRIO_JOB_CLAIMS_H

#include "job/plan.h"

/* One job's use of a range of one file. */
struct claim {
	struct plan *plan;
	uint32_t file;
	struct region range;
	size_t readers_after; /* in a sorted list, up to the next claim of a job that writes */
};

typedef VEC(struct claim) claim_list;

/* By file, stage, start and turn. The rest of this header needs them so. */
void claims_sort(claim_list *claims);

/* Whether the two are on one file, in one stage. */
bool claims_meet(const struct claim *a, const struct claim *b);

/*
 * The next claim after "previous" whose range overlaps this one's, and whose job may run beside it;
 * or NULL. Start with the claim itself: those before it find it in their turn.
 */
const struct claim *claims_next_rival(const claim_list *claims, const struct claim *claim,
				      const struct claim *previous);

#endif
