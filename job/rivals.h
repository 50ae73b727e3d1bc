/*
 * Tells each claim about its rivals. There may be n * n pairs of them, so it hears of them in sums,
 * which takes n log n.
 */
#ifndef BRIO_JOB_RIVALS_H
#define BRIO_JOB_RIVALS_H

#include "job/claims.h"

/* Some claims, taken together. */
struct rivals {
	const struct claim *first;
	const struct claim *other; /* one whose label is not the first's; NULL if there is none */
	uint64_t label;		   /* the first's */
	uint64_t grain_bytes;	   /* divides all their cells, and the distances between them */
	uint64_t pattern_reach;	   /* the longest */
};

struct survey {
	bool (*counts)(const struct plan *plan); /* its claims go into the sums */
	bool (*asks)(const struct plan *plan);	 /* its claims are told */
	uint64_t (*label)(void *context, const struct plan *plan);
	/* Up to four calls for a claim cover all its rivals that count. A failure ends the survey.
	 */
	int (*tell)(void *context, const struct claim *claim, const struct rivals *rivals);
};

/* The claims are sorted, and no range is empty. */
int rivals_survey(const claim_list *claims, const struct survey *survey, void *context);

/* The unit in which the job's cells begin and end. Where a write is one cell, that is any byte. */
static inline uint64_t plan_grain_bytes(const struct plan *plan)
{
	return max_u64(plan->verify.format.cell_bytes, 1);
}

#endif
