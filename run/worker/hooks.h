/*
 * What must see each I/O on its way through the general loop. The lists are made before the loop
 * starts, so a job pays only for the hooks that it uses.
 */
#ifndef BRIO_RUN_WORKER_HOOKS_H
#define BRIO_RUN_WORKER_HOOKS_H

#include "ioengine.h"

#define MOST_HOOKS 6

struct worker;

/* Each list ends with NULL. */
struct hooks {
	/* Before the operation has an io_u. One may wait; false means that the job is to stop. */
	bool (*admit[MOST_HOOKS + 1])(struct worker *w, const struct op *op);
	/* The buffer is filled, and the I/O's time has not begun. */
	void (*prepared[MOST_HOOKS + 1])(struct worker *w, struct io_u *io_u);
	/* A read, a write or a trim has succeeded, and its latency counts. */
	void (*timed[MOST_HOOKS + 1])(struct worker *w, const struct io_u *io_u, uint64_t done_ns);
	/* Any operation has ended. */
	void (*ended[MOST_HOOKS + 1])(struct worker *w, struct io_u *io_u, bool succeeded);
	bool waits_before, pauses_after; /* pace_before() and pace_after() have work */
	bool steer;			 /* some do more than look at the times */
};

/* Fills w->hooks. Returns whether the job has any. */
bool hooks_choose(struct worker *w);

#define for_each_hook(hook, list) for (__typeof__(&*(list)) hook = (list); *hook; hook++)

#endif
