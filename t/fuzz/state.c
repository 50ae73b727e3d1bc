/* A state file. The input is read as one, and its bytes also give the values of a sound one. */
#include <inttypes.h>

#include "crc/checksum.h"
#include "integrity/state.h"
#include "t/fuzz/fuzz.h"

/* As doc/verify-formats.md has it. The names are in the order of the struct's fields. */
static char *text_of(struct pool *pool, const struct verify_state *state, int version)
{
	const text_list names = text_split(
		pool,
		"generator plan_hash seed repeats ramp_ios nonce job first_job last_job shared "
		"flushed_writes complete targets budget warms_up cell_bytes completed_writes "
		"trusts_completion elapsed_ns finished resumed holes open_zones",
		" ");
	const char *body = pool_printf(pool, "brio verify state %d\n", version);

	for (size_t i = 0; i < (version == 1 ? 12 : version == 2 ? 21 : names.count); i++)
		body = pool_printf(pool, "%s%s %" PRIu64 "\n", body, names.items[i],
				   ((const uint64_t *)state)[i]);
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
	text = text_of(pool, &saved, 3);
	length = strlen(text);
	must(loads("sound", text, length, &state) && !memcmp(&state, &saved, sizeof(state)),
	     "this does not read back: %s", text);
	must(!loads("cut", text, hash % length, &state), "a part is taken for the whole");
	text[hash % length] ^= (char)(1 << (hash >> 32) % 8);
	must(!loads("flipped", text, length, &state), "a flipped bit passes: %s", text);

	if (!loads("input", input, bytes, &state))
		return false;
	must(!strcmp(text_of(pool, &state, 1), input) || !strcmp(text_of(pool, &state, 2), input) ||
		     !strcmp(text_of(pool, &state, 3), input),
	     "a damaged state passes");
	return true;
}
