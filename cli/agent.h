/* A host's side of a run on several: `brio --agent`. */
#ifndef BRIO_CLI_AGENT_H
#define BRIO_CLI_AGENT_H

#include "lib/error.h"
#include "lib/pool.h"

/* Serves one controller on standard input and output. What the jobs do wrong is told to that. */
int agent_serve(struct pool *pool, struct error *err);

#endif
