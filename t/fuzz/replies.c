/* All that one host says to a controller, which merges it with a sound host's and reports. */

#include "report/saved/saved.h"
#include "t/fuzz/fuzz.h"
#include "t/unit/replay.h"

#define SOUND_TRANSCRIPT "t/samples/protocol-1/agent.jsonl"
#define SOUND_HOST "sound"
#define SOUND_IOS 40

static struct pool lasting;
static const char *sound;

/* Before the confinement. */
__attribute__((constructor)) static void read_sound_transcript(void)
{
	sound = text_of_file(&lasting, SOUND_TRANSCRIPT);
	must(sound, "cannot read %s", SOUND_TRANSCRIPT);
	sound = text_replace(&lasting, sound, "\"hostname\":\"node\"",
			     "\"hostname\":\"" SOUND_HOST "\"");
	sound = text_replace(&lasting, sound, ".log.node", ".log." SOUND_HOST);
}

struct capture {
	FILE *file;
	char *text;
	size_t bytes;
};

static FILE *begin_capture(struct capture *c)
{
	return c->file = open_memstream(&c->text, &c->bytes);
}

static const char *end_capture(struct pool *pool, struct capture *c)
{
	const char *copy;

	fclose(c->file);
	must(strlen(c->text) == c->bytes, "an output holds a NUL byte");
	copy = pool_strdup(pool, c->text);
	free(c->text);
	return copy;
}

static void check_is_plain(const char *text)
{
	for (const char *at = text; *at; at++)
		must(*at == '\n' || !control_length(at), "byte %d is shown after: %.*s", *at,
		     (int)min_u64(60, (size_t)(at - text)), at - min_u64(60, (size_t)(at - text)));
}

static const char *report_of(struct pool *pool, const struct result *result, unsigned formats,
			     bool is_brief)
{
	struct capture c;

	report_print(begin_capture(&c), &(struct report_request){ formats, 5, is_brief }, result);
	return end_capture(pool, &c);
}

static const char *document_of(struct pool *pool, const struct result *result,
			       void (*print)(FILE *, const struct page *))
{
	struct named_result named = { NULL, result };
	struct capture c;

	print(begin_capture(&c), &(struct page){ .results = { &named, 1, 1 } });
	return end_capture(pool, &c);
}

static void check_reports(struct pool *pool, const struct result *result)
{
	const char *json = report_of(pool, result, REPORT_JSON | REPORT_JSON_BINS, false);
	struct error err = { 0 };
	struct saved again;

	must(!saved_parse(pool, json, strlen(json), &again, &err),
	     "the JSON does not read back: %s", err.text);
	must(again.result->job_count == result->job_count, "%zu entries of %zu read back",
	     again.result->job_count, result->job_count);
	check_is_plain(report_of(pool, result, REPORT_NORMAL | REPORT_TERSE, false));
	check_is_plain(report_of(pool, result, REPORT_NORMAL, true));
	report_of(pool, result, REPORT_CSV, false);
	check_is_plain(document_of(pool, result, report_markdown));
	document_of(pool, result, report_junit);
	must(!strstr(document_of(pool, result, report_html), "<&>"), "text has become markup");
}

static void check_sound_host(const struct result *result, size_t rank)
{
	const struct host_result *host;
	uint64_t ios = 0;

	must(result->hosts.count == 2, "the result has %zu hosts", result->hosts.count);
	host = &result->hosts.items[rank];
	for (size_t i = 0; i < result->job_count; i++)
		if (result->jobs[i].host == host->name)
			ios += result->jobs[i].ddir[DDIR_READ].ios;
	must(host->is_lost || ios == SOUND_IOS, "the sound host has %ju I/Os", (uintmax_t)ios);
}

/* The input's size chooses whether it is the first host, whose word counts for most. */
bool fuzz_one(struct pool *pool, char *input, size_t bytes)
{
	struct replay *replay = replay_new(pool, 2, sound);
	const size_t rank = bytes % 2;
	FILE *const real_stderr = stderr;
	struct run_outcome outcome = { 0 };
	struct error err = { 0 };
	struct capture screen;
	const struct run_request request = { .out = begin_capture(&screen),
					     .report.formats = REPORT_NORMAL };
	int status;

	replay_assign(replay, rank, input, bytes);
	replay->next_to_end = rank;
	offer_logs();
	stderr = screen.file;
	status = control_one_run(pool, &replay->transport, &request, &outcome, &err);
	stderr = real_stderr;
	check_is_plain(end_capture(pool, &screen));
	check_is_plain(err.text);
	if (refused(status, &err))
		return false;
	check_is_plain(outcome.error.text);
	check_sound_host(&outcome.result, !rank);
	check_reports(pool, &outcome.result);
	return !outcome.failed_jobs;
}
