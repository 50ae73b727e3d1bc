/*
 * Finds the jobs of other hosts that write where this host's jobs check. Each host lists its
 * ranges, the controller matches them, and each host then adds the jobs that it is told of to its
 * plans.
 *
 * Two hosts may be unable to tell whether a file is the same storage (sys/identity.h). It is then
 * taken to be the same, except where both write it in one stage. That is what hosts do that each
 * have a disk of their own, so there the other's blocks may stand, but are never demanded.
 */
#ifndef BRIO_JOB_REMOTE_JOBS_H
#define BRIO_JOB_REMOTE_JOBS_H

#include "job/outline.h"

struct host_ranges {
	range_list writes;
	range_list checks; /* each write of another host that meets one is a remote job */
	range_list doubts; /* a write to other storage that meets one is an unknown writer */
};

/* Whether a job verifies a file that other hosts may use. */
bool plans_need_remote_jobs(const struct plan_set *set);

struct host_ranges plans_list_ranges(struct pool *pool, const struct plan_set *set);

/* Says that a file of a remote job is this file of this host. Fails if either is missing. */
int plans_link_file(struct plan_set *set, struct plan *remote, uint64_t remote_file, uint64_t job,
		    uint64_t file, struct error *err);
int plans_note_unknown_writer(struct plan_set *set, uint64_t job, uint64_t file, struct error *err);

/* Once set->remote_plans are linked: the checks that plans_make() left open (sharing.c). */
int plans_relate_hosts(struct pool *pool, struct plan_set *set, struct error *err);

#endif
