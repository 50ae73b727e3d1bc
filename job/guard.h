/* The guard: what stands between a plan and a device that holds someone's data. */
#ifndef BRIO_JOB_GUARD_H
#define BRIO_JOB_GUARD_H

#include "job/plan.h"
#include "sys/disks.h"

/*
 * Fails if a job would write to a device that is in use, or over a signature that it may not.
 * A signature that is to be overwritten becomes a finding of that job. With a list, a person at
 * the terminal is asked first, about each device that is not yet on it.
 */
int guard_plans(struct pool *pool, struct plan_set *set, device_list *agreed, struct error *err);

/* For a controller, which puts its hosts' questions to the person. */
bool guard_can_ask(void);
bool guard_person_agrees(const char *question);

#endif
