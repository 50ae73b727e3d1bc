/* Refuses jobs that use one range in ways that verify cannot check. */
#ifndef BRIO_JOB_CHECK_SHARING_H
#define BRIO_JOB_CHECK_SHARING_H

#include "job/plan.h"

/* Tells each job what the others do to its files, which must have been planned. */
int plans_relate(struct plan_set *set, struct error *err);

#endif
