/* The guard refuses writes to storage that is in use, or that holds a file system. */
#ifndef BRIO_JOB_CHECK_GUARD_H
#define BRIO_JOB_CHECK_GUARD_H

#include "job/plan.h"

/*
 * Fails if a job would change storage that is in use, or write inside a signature's area when it
 * may not. A signature that is to be overwritten becomes a finding of that job. "answer" takes the
 * place of overwrite_signature=ask; if it is to ask too, the question joins set->questions.
 */
int guard_plans(struct pool *pool, struct plan_set *set, enum signature_policy answer,
		struct error *err);

#endif
