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

/* Whether a state that plan_find_state() has rejected is yet that of the run on these targets. */
bool plan_differs_from_writer(const struct plan *plan, const struct verify_state *state);

/*
 * For --resume: each writer goes on from its state, and jobs that had finished do nothing. One host
 * of many may have nothing to do. It goes on from the point that all have agreed on, once there is
 * one.
 */
int plans_resume(struct plan_set *set, bool has_other_hosts, const struct resume_point *agreed,
		 struct error *err);

static inline struct resume_point later_resume_point(struct resume_point a, struct resume_point b)
{
	return a.nonce > b.nonce || (a.nonce == b.nonce && a.stage > b.stage) ? a : b;
}

bool plans_have_work(const struct plan_set *set);
int fail_for_finished_run(struct error *err);

#endif
