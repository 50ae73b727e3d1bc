/*
 * Another job of the stage, or the same one under another name, may write where a job looks. Each
 * of those writes must then cover whole cells of this job's, and make them in the same way.
 */
#ifndef BRIO_JOB_COMMON_CELLS_H
#define BRIO_JOB_COMMON_CELLS_H

#include "job/claims.h"

static inline bool plan_has_writes(const struct plan *plan)
{
	return workload_has(&plan->workload, DDIR_WRITE);
}

static inline bool plan_looks(const struct plan *plan)
{
	return plan->verify.reads_back || plan->verify.checks_reads || plan->verify.replays;
}

static inline bool plan_maps(const struct plan *plan)
{
	return plan->engine->flags & ENGINE_MAPS;
}

/* Shrinks the cells until that is so, or refuses a job. The claims are sorted, and none is empty.
 */
int cells_make_common(struct pool *scratch, struct plan_set *set, const claim_list *claims,
		      struct error *err);

#endif
