/* Which other jobs write the range of a file that a job uses, and when. */
#ifndef BRIO_JOB_WRITERS_H
#define BRIO_JOB_WRITERS_H

#include "job/plan.h"

/* One job's use of one of its files. */
struct access {
	const struct plan *plan;
	uint32_t file;
};

typedef VEC(struct access) access_list;

static inline struct region access_range(struct access access)
{
	return (struct region){ access.plan->workload.regions[access.file].start,
				access.plan->files[access.file].reach_bytes };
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

/* The other writers whose ranges overlap this one, in the order of their jobs. */
access_list writers_around(struct pool *pool, struct access access);

/* What the earlier jobs of the run leave in the range of a job that only checks. */
struct sources {
	access_list writers;	     /* whose blocks it must find */
	struct region hull;	     /* of their ranges */
	bool has_other_data;	     /* earlier jobs left bytes that it cannot check */
	const struct plan *obstacle; /* NULL, or a job that leaves it nothing to check */
};

struct sources sources_of(struct pool *pool, struct access reader);

#endif
