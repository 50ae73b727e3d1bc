/*
 * How one host's supervisor keeps in step with the others. Another thread, which listens to the
 * controller, sets the atomic fields and then writes to wake_fd.
 */
#ifndef BRIO_RUN_SUPERVISOR_CLUSTER_LINK_H
#define BRIO_RUN_SUPERVISOR_CLUSTER_LINK_H

#include <stdatomic.h>

#include "integrity/state.h"
#include "result/result.h"

/* The hosts meet three times in each stage. Barriers are numbered through the run. */
enum barrier {
	BARRIER_SET_UP,	  /* no host is laying out or removing files any more */
	BARRIER_START,	  /* the workers are ready; this one ends at an agreed time */
	BARRIER_CLEAN_UP, /* the stage has ended everywhere, so its files may go */
	BARRIERS_PER_STAGE,
};

struct cluster_link {
	int wake_fd;
	_Atomic unsigned barriers_over;
	_Atomic uint64_t go_ns; /* when the last of those ends, on this host's clock */
	_Atomic bool stop;
	_Atomic int signal; /* that made the controller stop, or 0 */
	_Atomic bool give_up, wants_status;

	void (*arrive)(void *context, unsigned barrier);
	void (*take_status)(void *context, const struct result *result);
	/* Of a job whose stage has ended, before the hosts meet to tidy. */
	void (*take_state)(void *context, unsigned job, const struct verify_state *state);
	/* The result of a stage's jobs. After the last stage there is no next job. */
	void (*take_stage)(void *context, const struct result *result, const char *next_job,
			   unsigned next_group);
	void *context;
};

#endif
