/*
 * The state file: what a later run needs to replay a job's writes and check them, after a crash
 * too. doc/verify.md describes the format, which is a promise.
 */
#ifndef BRIO_INTEGRITY_STATE_H
#define BRIO_INTEGRITY_STATE_H

#include "lib/error.h"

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
};

/* Replaces the file atomically and durably. */
int state_save(const char *path, const struct verify_state *state, struct error *err);
int state_load(const char *path, struct verify_state *state, struct error *err);

#endif
