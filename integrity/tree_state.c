/* A tree's state file: little-endian words of 64 bits, and their CRC-32C. See
 * doc/verify-formats.md. */
#include "integrity/tree_state.h"

#include <endian.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "crc/checksum.h"

#define MAGIC UINT64_C(0x656572746f697262) /* "briotree" */
#define HEADER_WORDS 6

struct stream {
	FILE *file;
	uint32_t crc;
};

static void put_word(struct stream *s, uint64_t word)
{
	word = htole64(word);
	s->crc = crc32c(s->crc, &word, sizeof(word));
	fwrite(&word, sizeof(word), 1, s->file);
}

static uint64_t get_word(struct stream *s)
{
	uint64_t word = 0;

	if (fread(&word, sizeof(word), 1, s->file))
		s->crc = crc32c(s->crc, &word, sizeof(word));
	return le64toh(word);
}

static void put_state(struct stream *s, const struct tree_state *state)
{
	const uint64_t header[HEADER_WORDS] = {
		MAGIC,
		TREE_STATE_VERSION,
		state->written_ms,
		state->is_complete,
		state->is_complete ? state->records[0].count : 0,
		state->is_complete ? state->records[1].count : 0,
	};

	for (size_t i = 0; i < HEADER_WORDS; i++)
		put_word(s, header[i]);
	for (size_t i = 0; i < ARRAY_SIZE(state->records) && state->is_complete; i++)
		vec_for_each(record, &state->records[i])
			put_word(s, (uint64_t)record->appends << 32 |
					    (uint64_t)record->writes << 2 | record->state);
	put_word(s, s->crc);
}

int tree_state_save(const char *path, const struct tree_state *state, struct error *err)
{
	struct pool pool = { 0 };
	const char *draft = pool_printf(&pool, "%s.%d", path, gettid());
	struct stream s = { fopen(draft, "we"), 0 };
	int code = s.file ? 0 : errno;

	if (s.file) {
		put_state(&s, state);
		code = fflush(s.file) || ferror(s.file) || fsync(fileno(s.file)) ? errno : 0;
		if ((fclose(s.file) || (!code && rename(draft, path))) && !code)
			code = errno;
	}
	if (code)
		unlink(draft);
	pool_free(&pool);
	return code ? fail_errno(err, code, "cannot save %s", path) : 0;
}

static int get_state(struct stream *s, struct pool *pool, struct tree_state *state,
		     struct error *err)
{
	uint64_t header[HEADER_WORDS];
	struct stat status;
	uint32_t crc;

	for (size_t i = 0; i < HEADER_WORDS; i++)
		header[i] = get_word(s);
	if (header[0] == MAGIC && header[1] > TREE_STATE_VERSION)
		return fail(err, EINVAL, "it is of version %" PRIu64 ", which needs a newer brio",
			    header[1]);
	if (header[0] != MAGIC || fstat(fileno(s->file), &status) ||
	    (header[4] | header[5]) >> 32 ||
	    (uint64_t)status.st_size !=
		    (HEADER_WORDS + header[4] + header[5] + 1) * sizeof(uint64_t))
		return fail(err, EINVAL, "it is damaged");
	*state = (struct tree_state){ header[2], .is_complete = header[3] };
	for (size_t i = 0; i < ARRAY_SIZE(state->records); i++) {
		state->records[i] =
			(record_list){ pool_new(pool, struct entry_record, header[4 + i]),
				       header[4 + i], header[4 + i] };
		vec_for_each(record, &state->records[i]) {
			const uint64_t word = get_word(s);

			*record = (struct entry_record){ word & 3, word >> 2 & 0xfffffff,
							 .appends = (uint32_t)(word >> 32) };
		}
	}
	crc = s->crc;
	return get_word(s) == crc ? 0 : fail(err, EINVAL, "it is damaged");
}

int tree_state_load(struct pool *pool, const char *path, struct tree_state *state,
		    struct error *err)
{
	struct stream s = { fopen(path, "re"), 0 };
	int status;

	if (!s.file)
		return fail_errno(err, errno, "cannot open %s", path);
	status = get_state(&s, pool, state, err);
	fclose(s.file);
	return status ? fail_within(err, "cannot use the verify state %s: ", path) : 0;
}
