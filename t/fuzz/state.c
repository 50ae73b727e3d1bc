/* A state file. The input is read as one, and its bytes also give the values of a sound one. */
#include <inttypes.h>

#include "crc/checksum.h"
#include "integrity/state.h"
#include "t/fuzz/fuzz.h"

/* As doc/verify.md has it. */
static char *text_of(struct pool *pool, const struct verify_state *s)
{
	const char *body = pool_printf(
		pool,
		"brio verify state 1\ngenerator %" PRIu64 "\nplan_hash %" PRIu64 "\nseed %" PRIu64
		"\nrepeats %" PRIu64 "\nramp_ios %" PRIu64 "\nnonce %" PRIu64 "\njob %" PRIu64
		"\nfirst_job %" PRIu64 "\nlast_job %" PRIu64 "\nshared %" PRIu64
		"\nflushed_writes %" PRIu64 "\ncomplete %" PRIu64 "\n",
		s->generator, s->plan_hash, s->seed, s->repeats, s->ramp_ios, s->nonce, s->job,
		s->first_job, s->last_job, s->shared, s->flushed_writes, s->complete);

	return pool_printf(pool, "%scrc32c %" PRIu32 "\n", body, crc32c(~0U, body, strlen(body)));
}

static bool loads(const char *name, const char *text, size_t bytes, struct verify_state *state)
{
	struct error err = { 0 };

	offer_file(name, text, bytes);
	return !refused(state_load(name, state, &err), &err);
}

bool fuzz_one(struct pool *pool, char *input, size_t bytes)
{
	struct verify_state saved = { 0 }, state;
	const uint64_t hash = text_hash(input);
	size_t length;
	char *text;

	memcpy(&saved, input, min_u64(bytes, sizeof(saved)));
	text = text_of(pool, &saved);
	length = strlen(text);
	must(loads("sound", text, length, &state) && !memcmp(&state, &saved, sizeof(state)),
	     "this does not read back: %s", text);
	must(!loads("cut", text, hash % length, &state), "a part is taken for the whole");
	text[hash % length] ^= (char)(1 << (hash >> 32) % 8);
	must(!loads("flipped", text, length, &state), "a flipped bit passes: %s", text);

	if (!loads("input", input, bytes, &state))
		return false;
	must(!strcmp(text_of(pool, &state), input) || strstr(input, "state 1\n"),
	     "a damaged state passes");
	return true;
}
