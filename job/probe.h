/*
 * Looks at a job's targets outside its own operations.
 *
 * The supervisor forks and must never hang, so it makes no connection to a server. A helper process
 * makes one for it, and keeps it until probes_end() or another section's turn.
 */
#ifndef BRIO_JOB_PROBE_H
#define BRIO_JOB_PROBE_H

#include "job/plan.h"

#define LONGEST_PEEK (8 * MIB)

/* These serve any process. */
int plan_probe(const struct plan *plan, const char *path, struct target *target, struct error *err);
int plan_peek(const struct plan *plan, const char *path, void *buffer, struct region range,
	      struct error *err);
void probes_end(void);
/* Makes the call where there is a connection. What it changes in memory may be lost. */
int plan_call_connected(const struct plan *plan,
			int (*call)(const void *argument, struct error *err), const void *argument,
			struct error *err);

/* A task connects before it uses the rest, or the engine's target. Local files need nothing. */
int plan_connect(const struct plan *plan, struct error *err);
void plan_disconnect(const struct plan *plan);

/* Returns a handle, or -1. */
int plan_open(const struct plan *plan, const char *path, int flags, struct error *err);
/* Fails unless it gets all the bytes. */
int plan_read(const struct plan *plan, int handle, void *buffer, struct region range,
	      struct error *err);

#endif
