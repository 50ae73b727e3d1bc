/*
 * The controller of a run on several hosts. It plans nothing and does no I/O on a target: each
 * host's agent reads the same command, and runs it with the code of a local run.
 */
#ifndef BRIO_CLUSTER_HOSTS_H
#define BRIO_CLUSTER_HOSTS_H

#include "cluster/transport.h"
#include "job/plan/plans.h"
#include "run/supervisor/run.h"

struct hosts;

/* Waits for no host. With no transport, the hosts are those of --client, over ssh. */
struct hosts *hosts_new(struct pool *pool, const struct command *command,
			struct transport *transport);
/* Tells the hosts to clean up, and waits for them. */
void hosts_close(struct hosts *hosts);

/* Connects to every host, and has it check the command. The hosts' output goes to "out". */
int hosts_check(struct hosts *hosts, FILE *out, text_list *warnings, struct error *err);

/* Has every host plan one run. *is_needed is false if it would do nothing on any. */
int hosts_plan_run(struct hosts *hosts, size_t variant, enum plan_purpose purpose,
		   const struct run_request *request, bool *is_needed, struct error *err);

/* As run_plans(), for that run. A host that is lost counts as a job that has failed. */
int hosts_make_run(struct hosts *hosts, const struct run_request *request,
		   struct run_outcome *outcome, struct error *err);

#endif
