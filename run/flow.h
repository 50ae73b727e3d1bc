/*
 * How far the jobs of a flow have come. This is kept close together, and not in their slots: a
 * process that read every slot would need a page of page tables for each.
 */
#ifndef BRIO_RUN_FLOW_H
#define BRIO_RUN_FLOW_H

#include "lib/base.h"

struct flow_member {
	struct flow *flow; /* NULL for a job without one */
	size_t place;
};

struct arena;
struct plan_set;
struct pool;

void flows_prepare(struct pool *pool, struct pool *shared, const struct plan_set *set,
		   struct arena *arena);

/* Only a job that is present holds the others back. Safe in a signal handler. */
void flow_set_present(struct flow_member flow_member, bool is_present);

/* In a round, each job does as many I/Os as its weight. */
void flow_end_round(struct flow_member flow_member);

/*
 * How many rounds the job may begin before it would be too far ahead of the slowest. A small lead
 * lets jobs on different CPUs run without waiting for each other in every round.
 */
uint64_t flow_free_rounds(struct flow_member flow_member);

#endif
