/* An agent's messages about the jobs that verify across hosts. relay.c is the other end. */
#ifndef BRIO_CLUSTER_OUTLINES_H
#define BRIO_CLUSTER_OUTLINES_H

#include "cluster/message.h"

/* For "outlined": the host's ranges, and the outline of each job that writes one. */
void put_outlines(struct json_writer *json, const struct plan_set *set);

/* For "neighbours": adds the remote jobs to the plans, and checks that all fit. */
int read_neighbours(struct pool *pool, const struct node *request, struct plan_set *set,
		    struct error *err);

/* For "state", from and to an agent. */
void put_final_state(struct json_writer *json, unsigned job, const struct verify_state *state);
int read_final_state(const struct node *message, const struct plan_set *set, struct pool *scratch,
		     struct error *err);

#endif
