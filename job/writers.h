/* Which other jobs write the range of a file that a job uses, and when. */
#ifndef BRIO_JOB_WRITERS_H
#define BRIO_JOB_WRITERS_H

#include "job/plan.h"

static inline struct region access_range(struct access access)
{
	return (struct region){ access.plan->workload.regions[access.file].start,
				access.plan->files[access.file].extent_bytes };
}

/* Whether the first has ended before the second begins. */
bool plan_precedes(const struct plan *first, const struct plan *second);

/* It writes or trims, or checks the writes that it made in an earlier command. */
bool plan_is_writer(const struct plan *plan);

/* Its writes are blocks that verify can check. */
static inline bool plan_writes_blocks(const struct plan *plan)
{
	const struct verify_policy *v = &plan->verify;

	return (v->stamps || v->replays) && !v->pretends;
}

static inline bool plan_checks(const struct plan *plan)
{
	const struct verify_policy *v = &plan->verify;

	return !v->pretends && !plan->layout.only &&
	       (v->reads_back || v->checks_reads || v->replays);
}

/* It checks, or writes what a job may check, so the other writers of its range concern it. */
static inline bool plan_must_fit(const struct plan *plan)
{
	return plan_checks(plan) || (plan_writes_blocks(plan) && plan_is_writer(plan));
}

/* A trace stays on its host, so no other can make its writes again. */
static inline bool plan_has_known_writes(const struct plan *plan)
{
	return !plan->remote || !plan->workload.trace;
}

/* Whether this many copies of the job before it use the same range of the same file. */
bool access_repeats_copies(struct access access, unsigned copies);

/* All uses of the file, on any host, by stage and then in the order of each host's jobs. */
access_list accesses_of_file(struct pool *pool, struct access access);

/* Of the writers' ranges, within these bounds. */
struct region hull_of(const access_list *writers, struct region bounds);

/* The other writers whose ranges overlap this one, in the order of accesses_of_file(). */
access_list writers_around(struct pool *pool, struct access access);

/* What the earlier jobs of the run leave in the range of a job that only checks. */
struct sources {
	access_list writers;	     /* whose blocks it must find */
	struct region hull;	     /* of their ranges */
	bool has_other_data;	     /* earlier jobs left bytes that it cannot check */
	const struct plan *obstacle; /* NULL, or a job that leaves it nothing to check */
};

struct sources sources_of(struct pool *pool, struct access reader);

/* Tells each job what the others do to its files, and refuses what verify cannot check (sharing.c).
 */
int plans_relate(struct plan_set *set, struct error *err);

#endif
