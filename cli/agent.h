/* `brio --agent`: what runs on each host of a cluster. */
#ifndef BRIO_CLI_AGENT_H
#define BRIO_CLI_AGENT_H

#include "lib/error.h"
#include "lib/pool.h"

/* Serves one controller on standard input and output. Errors of jobs go to the controller. */
int agent_serve(struct pool *pool, struct error *err);

#endif
