/* Whose data is in a file, and which jobs may change a file that is not brio's own. */
#ifndef BRIO_JOB_CHECK_OWNERSHIP_H
#define BRIO_JOB_CHECK_OWNERSHIP_H

#include "job/plan.h"

/* Sets the owner of each regular file that some job changes. */
void ownership_find(struct plan_set *set);

/*
 * Fails if a job that only reads would change someone else's file, or a replay would write where
 * only its trace points. It is for the files as the command finds them, before its first run.
 */
int ownership_check(const struct plan_set *set, struct error *err);

#endif
