/*
 * Finds the report in a file. Notes, warnings and other formats may stand around it, and the
 * reports of --status-interval before it.
 */
#include <ctype.h>
#include <math.h>
#include <string.h>

#include "lib/quantity.h"
#include "report/saved/saved.h"
#include "result/import/import.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
/* "elapsed" is in whole seconds, and is not read at the same moment as the time stamp. */
#define START_SLACK_MS 1250

static bool is_report(const struct node *node)
{
	return (jobs_of(node) && member(node, "fio version")) ||
	       member(member(node, "brio"), "format_version");
}

static double number_in(const struct node *object, const char *key)
{
	const struct node *node = member(object, key);

	return node ? node->number : 0;
}

static const char *name_of(const struct node *job)
{
	const struct node *name = member(job, "jobname");

	return name && name->text ? name->text : "";
}

static double longest_runtime_ms(const struct node *jobs)
{
	double longest = 0;

	for_each_node(job, jobs)
		for_each_node(direction, job)
			longest = fmax(longest, number_in(direction, "runtime"));
	return longest;
}

static double ramp_ms(const struct node *report, const struct node *job)
{
	const struct node *ramp = member(member(job, "job options"), "ramp_time");
	struct error ignored;
	uint64_t ns;

	ramp = ramp ? ramp : member(member(report, "global options"), "ramp_time");
	if (!ramp || !ramp->text || parse_time(ramp->text, NS_PER_SEC, &ns, &ignored))
		return 0;
	return (double)ns / NS_PER_MS;
}

/* fio does not mark the reports that it makes during a run, so their times have to tell. */
static bool is_same_fio_run(const struct node *earlier, const struct node *later)
{
	const struct node *before = item_at(jobs_of(earlier), 0),
			  *after = item_at(jobs_of(later), 0);
	const double gap_ms = number_in(later, "timestamp_ms") - number_in(earlier, "timestamp_ms");
	const double elapsed_ms = 1000 * number_in(before, "elapsed");

	if (strcmp(name_of(before), name_of(after)) != 0)
		return false;
	/* It moves at the end of a ramp, so a difference proves nothing. */
	if (number_in(before, "job_start") > 0 &&
	    number_in(before, "job_start") == number_in(after, "job_start"))
		return true;
	if (gap_ms < 0 ||
	    fabs(1000 * number_in(after, "elapsed") - elapsed_ms - gap_ms) > START_SLACK_MS)
		return false;
	/* After a very short run, the next one begins within the slack. */
	return elapsed_ms > 2 * START_SLACK_MS || !longest_runtime_ms(jobs_of(earlier)) ||
	       gap_ms <= longest_runtime_ms(jobs_of(later)) + ramp_ms(later, after);
}

static bool is_same_run(const struct node *earlier, const struct node *later)
{
	const struct node *brio = member(earlier, "brio");

	if (!brio)
		return !member(later, "brio") && is_same_fio_run(earlier, later);
	return member(later, "brio") && !member(brio, "environment") &&
	       !member(brio, "comparison") && !member(brio, "qualification");
}

static size_t skip_space(const char *text, size_t bytes, size_t at)
{
	while (at < bytes && isspace((unsigned char)text[at]))
		at++;
	return at;
}

static bool starts_with(const char *text, size_t bytes, const char *start)
{
	return bytes >= strlen(start) && !memcmp(text, start, strlen(start));
}

/* Where the next object starts a line, or the end. A job's name may start with a brace too. */
static size_t next_object(const char *text, size_t bytes, size_t at)
{
	while ((at = skip_space(text, bytes, at)) < bytes) {
		size_t inside = skip_space(text, bytes, at + 1);

		if (text[at] == '{' && (inside == bytes || text[inside] == '"'))
			break;
		if (starts_with(text + at, bytes - at, BYTE_ORDER_MARK)) {
			at += strlen(BYTE_ORDER_MARK);
			continue;
		}
		while (at < bytes && text[at] != '\n' && text[at] != '\r')
			at++;
	}
	return at;
}

static int fail_for_no_report(const char *text, size_t bytes, bool has_json, struct error *err)
{
	const size_t first = skip_space(text, bytes, 0);

	if (first == bytes)
		return fail(err, EINVAL, "it is empty");
	if (starts_with(text, bytes, "\xff\xfe") || starts_with(text, bytes, "\xfe\xff") ||
	    (bytes >= 4 && !text[0] != !text[1] && !text[0] == !text[2] && !text[1] == !text[3]))
		return fail(err, EINVAL, "it is in UTF-16; save it as UTF-8");
	if (has_json || text[first] == '{' || text[first] == '[')
		return fail(err, EINVAL,
			    "its JSON is not a result of brio or fio, which is an object with "
			    "\"fio version\" and \"jobs\"");
	return fail(err, EINVAL, "it holds no JSON; save a result with --output-format=json");
}

/* The last report in the text. Its nodes are in the scratch pool. */
static int find_report(struct pool *scratch, const char *text, size_t bytes, struct node *report,
		       struct error *err)
{
	bool found = false, has_json = false;

	for (size_t at = 0; (at = next_object(text, bytes, at)) < bytes; has_json = true) {
		struct pool pool = { 0 };
		struct node node;
		int status = node_parse(&pool, text, bytes, &at, &node, err);

		if (!status && is_report(&node)) {
			struct pool outdated = *scratch;

			if (found && !is_same_run(report, &node))
				status = fail(err, EINVAL,
					      "it holds the results of more than one run; split it "
					      "into a file for each, in a directory");
			found = true;
			*report = node;
			*scratch = pool;
			pool = outdated;
		}
		pool_free(&pool);
		if (status)
			return -1;
	}
	return found ? 0 : fail_for_no_report(text, bytes, has_json, err);
}

int saved_parse(struct pool *pool, const char *text, size_t bytes, struct saved *saved,
		struct error *err)
{
	struct reader reader = { .pool = pool, .err = err };
	struct pool scratch = { 0 };
	struct node report;

	saved->result = NULL;
	saved->comparison = NULL;
	saved->qualification = NULL;
	reader.failed = find_report(&scratch, text, bytes, &report, err);
	if (!reader.failed)
		read_saved(&reader, &report, saved);
	pool_free(&scratch);
	return reader.failed ? -1 : 0;
}
