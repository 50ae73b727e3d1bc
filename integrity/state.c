/* The state file: a title, lines of "name value", and a checksum of it all. */
#include "integrity/state.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "integrity/format.h"
#include "lib/random.h"

#define TITLE "brio verify state "
#define FORMAT_VERSION 3
#define FIELDS_OF_VERSION_1 12
#define FIELDS_OF_VERSION_2 21
#define LONGEST_STATE 1024

/* clang-format off */
#define FIELD(name) { #name, offsetof(struct verify_state, name) }
/* clang-format on */

static const struct {
	const char *name;
	size_t place;
} fields[] = {
	FIELD(generator),  FIELD(plan_hash),	    FIELD(seed),
	FIELD(repeats),	   FIELD(ramp_ios),	    FIELD(nonce),
	FIELD(job),	   FIELD(first_job),	    FIELD(last_job),
	FIELD(shared),	   FIELD(flushed_writes),   FIELD(complete),
	FIELD(targets),	   FIELD(budget),	    FIELD(warms_up),
	FIELD(cell_bytes), FIELD(completed_writes), FIELD(trusts_completion),
	FIELD(elapsed_ns), FIELD(finished),	    FIELD(resumed),
	FIELD(holes),	   FIELD(open_zones),
};

uint32_t state_stream(const struct verify_state *state, uint32_t file)
{
	const uint64_t job =
		derive_seed(derive_seed(state->plan_hash, state->seed), state->repeats);

	return (uint32_t)derive_seed(job, file) & STREAM_MASK;
}

const char *state_aside_path(const char *path, uint64_t targets, char aside[PATH_MAX])
{
	snprintf(aside, PATH_MAX, "%s.%016" PRIx64, path, targets);
	return aside;
}

static size_t field_count(unsigned long version)
{
	return version == 1   ? FIELDS_OF_VERSION_1
	       : version == 2 ? FIELDS_OF_VERSION_2
			      : ARRAY_SIZE(fields);
}

static size_t encode(const struct verify_state *state, unsigned long version,
		     char text[LONGEST_STATE])
{
	char *out = text + sprintf(text, TITLE "%lu\n", version);

	for (size_t i = 0; i < field_count(version); i++)
		out += sprintf(out, "%s %" PRIu64 "\n", fields[i].name,
			       *(const uint64_t *)((const char *)state + fields[i].place));
	out += sprintf(out, "crc32c %" PRIu32 "\n", crc32c(~0U, text, (size_t)(out - text)));
	return (size_t)(out - text);
}

/* Returns 0 or an errno. */
static int write_durably(const char *path, const char *text, size_t length)
{
	FILE *file = fopen(path, "we");
	int code;

	if (!file)
		return errno;
	code = fwrite(text, length, 1, file) != 1 || fflush(file) || fsync(fileno(file)) ? errno
											 : 0;
	return fclose(file) && !code ? errno : code;
}

int state_save(const char *path, const struct verify_state *state, struct error *err)
{
	char text[LONGEST_STATE], draft[PATH_MAX];
	int code, folder;

	snprintf(draft, sizeof(draft), "%s.new", path);
	code = write_durably(draft, text, encode(state, FORMAT_VERSION, text));
	if (!code && rename(draft, path))
		code = errno;
	if (code) {
		unlink(draft);
		return fail_errno(err, code, "cannot save the verify state in %s", path);
	}
	/* If this fails, a crash may bring back the state before, which is only weaker. */
	folder = open(dirname(draft), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (folder >= 0) {
		fsync(folder);
		close(folder);
	}
	return 0;
}

/* The text is sound if the values that it gives encode to the very same text. */
static bool decode(const char *text, unsigned long version, struct verify_state *state)
{
	const char *line = strchr(text, '\n');
	char again[LONGEST_STATE];

	*state = (struct verify_state){ 0 };
	for (size_t i = 0; i < field_count(version); i++, line = strchr(line, '\n')) {
		if (!line || !(line = strchr(line, ' ')))
			return false;
		*(uint64_t *)((char *)state + fields[i].place) = strtoull(line, NULL, 10);
	}
	encode(state, version, again);
	if (version == 1) {
		state->warms_up = state->ramp_ios != NEVER;
		state->completed_writes = state->flushed_writes;
	}
	return !strcmp(text, again);
}

int state_load(const char *path, struct verify_state *state, struct error *err)
{
	FILE *file = fopen(path, "re");
	char text[LONGEST_STATE];
	unsigned long version;

	if (!file)
		return fail_errno(err, errno, "cannot open the verify state %s", path);
	text[fread(text, 1, sizeof(text) - 1, file)] = '\0';
	fclose(file);
	if (strncmp(text, TITLE, strlen(TITLE)) != 0)
		return fail(err, EINVAL,
			    "%s is not one of brio's state files, and fio's cannot be used", path);
	version = strtoul(text + strlen(TITLE), NULL, 10);
	if (version > FORMAT_VERSION)
		return fail(err, EINVAL, "%s was saved by a later release of brio", path);
	return decode(text, version, state)
		       ? 0
		       : fail(err, EINVAL, "the verify state %s is damaged", path);
}
