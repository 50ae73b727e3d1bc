/*
 * Logs belong with the controller, but must not load the network that is being measured. So a host
 * writes each to a nameless file of its own, and sends them when the run has ended.
 */
#ifndef BRIO_CLUSTER_SPOOL_H
#define BRIO_CLUSTER_SPOOL_H

#include "cluster/uplink.h"

struct spool {
	const char *name; /* on the controller */
	const char *path; /* by which this process reaches it */
	int fd;
	bool appends;
};

typedef VEC(struct spool) spool_list;

/* Redirects the logs of the plans and of the run to spools. */
int spools_open(struct pool *pool, struct plan_set *set, struct run_logs *logs, spool_list *spools,
		struct error *err);
void spools_close(spool_list *spools);

void spools_put_names(struct json_writer *json, const spool_list *spools);
/* Replaces each spool's path in the result by the name of its log. */
void spools_name_in(struct pool *pool, const spool_list *spools, struct result *result);
/* Sets the error only if it fails. */
void spools_send(struct uplink *link, const spool_list *spools, struct error *err);

#endif
