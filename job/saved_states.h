/* A writer's saved state: which targets it belongs to, and the workload that it stands for. */
#ifndef BRIO_JOB_SAVED_STATES_H
#define BRIO_JOB_SAVED_STATES_H

#include "job/plan.h"

/* Never 0. */
uint64_t plan_targets_identity(const struct plan *plan);

/* The plan's workload as the writer ran it. */
struct workload workload_of_state(const struct plan *plan, const struct verify_state *state);

/* Fails unless a job like this one saved a state for these targets. */
int plan_find_state(const struct plan *plan, struct verify_state *state, struct error *err);

/* For --resume: each writer goes on from its state, and jobs that had finished do nothing. */
int plans_resume(struct plan_set *set, struct error *err);

#endif
