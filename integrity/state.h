/*
 * A writer's state: what another job, host or run needs to replay a job's writes and check them,
 * after a crash too. doc/verify-formats.md describes the file, which is a promise.
 */
#ifndef BRIO_INTEGRITY_STATE_H
#define BRIO_INTEGRITY_STATE_H

#include <limits.h>

#include "lib/error.h"

/* Whether a walk's holes counted towards its size, which depends on how long its files were. */
enum {
	HOLES_UNKNOWN,
	HOLES_FREE,
	HOLES_COUNTED
};

struct verify_state {
	uint64_t generator; /* the version of the stream of writes */
	uint64_t plan_hash; /* of all that shapes that stream, but for the next three */
	uint64_t seed;
	uint64_t repeats;  /* each pass draws the same numbers */
	uint64_t ramp_ios; /* how many I/Os came before a budget began; NEVER if none did */
	uint64_t nonce;
	uint64_t job, first_job, last_job;
	uint64_t shared;
	uint64_t flushed_writes; /* each write below this is covered by a flush that succeeded */
	uint64_t complete;	 /* no write came after them */

	/* Version 1 has none of the rest. */
	uint64_t targets;    /* a hash of their identities; 0 if it is unknown */
	uint64_t budget;     /* a hash of what ends the stream */
	uint64_t warms_up;   /* the job began with a ramp */
	uint64_t cell_bytes; /* which jobs beside it may have made smaller */
	uint64_t completed_writes;
	uint64_t trusts_completion; /* verify_policy=completed */
	uint64_t elapsed_ns;	    /* of its runtime */
	uint64_t finished;	    /* it ended by itself, and passed */
	uint64_t resumed;	    /* after a crash, so later writes may be there */

	/* Since version 3. */
	uint64_t holes;
	uint64_t open_zones; /* the limit under zonemode=zbd; 0 for none */
};

/* Each write with a lower index must be there. NEVER stands for all that the job would make. */
static inline uint64_t state_sure_writes(const struct verify_state *state)
{
	return state->trusts_completion ? state->completed_writes : state->flushed_writes;
}

/* What tells the writes to this file of the job from all others. */
uint32_t state_stream(const struct verify_state *state, uint32_t file);

/* Where a state is kept once the same job has run on other targets. */
const char *state_aside_path(const char *path, uint64_t targets, char aside[PATH_MAX]);

/* Replaces the file atomically and durably. */
int state_save(const char *path, const struct verify_state *state, struct error *err);
int state_load(const char *path, struct verify_state *state, struct error *err);

#endif
