/* What to know before trusting the figures: interruptions, errors, verify and findings. */
#include <inttypes.h>
#include <string.h>

#include "lib/table.h"
#include "report/additions.h"
#include "report/html/sections.h"
#include "report/text.h"

/* Of any one list. */
#define MOST_ITEMS 20
#define MOST_NAMES 4

typedef struct {
	const char **items;
	size_t count, room;
	struct table known;
} text_set;

/* Sweeps and repetitions say the same thing many times. */
static void add_once(struct pool *pool, text_set *list, const char *text)
{
	if (table_add(&list->known, pool, text))
		*vec_push(pool, list) = text;
}

static void put_list(struct document *doc, text_set list, const char *things)
{
	if (!list.count)
		return;
	fputs("<ul>", doc->out);
	for (size_t i = 0; i < list.count && i < MOST_ITEMS; i++)
		put_element(doc, "li", list.items[i]);
	fputs("</ul>", doc->out);
	put_left_out(doc, list.count, MOST_ITEMS, things);
}

static void begin_box(struct document *doc, const char *class, const char *lead, const char *text)
{
	fprintf(doc->out, "<div class=\"box %s\"><p>", class);
	put_element(doc, "strong", lead);
	fputc(' ', doc->out);
	print_markup_text(doc->out, text);
	fputs("</p>", doc->out);
}

static void end_box(struct document *doc)
{
	fputs("</div>\n", doc->out);
}

static void put_interruption(struct document *doc, result_list runs)
{
	vec_for_each(run, &runs) {
		if (!run->signal)
			continue;
		begin_box(doc, "finding", "Interrupted",
			  pool_printf(doc->pool,
				      "by signal %d. The figures cover what ran until then.",
				      run->signal));
		end_box(doc);
		return;
	}
}

static const char *error_of(struct pool *pool, const struct job_result *job)
{
	if (job->total_errors)
		return pool_printf(pool, "%s: %" PRIu64 " failed I/Os; the first: %s", job->name,
				   job->total_errors, strerror(job->first_error));
	return pool_printf(pool, "%s: %s", job->name,
			   job->error_text ? job->error_text : strerror(job->error));
}

static void put_errors(struct document *doc, result_list runs)
{
	text_set errors = { 0 };

	vec_for_each(run, &runs) {
		for (size_t i = 0; i < run->job_count; i++) {
			if (run->jobs[i].error || run->jobs[i].total_errors)
				add_once(doc->pool, &errors, error_of(doc->pool, &run->jobs[i]));
		}
	}
	if (!errors.count)
		return;
	begin_box(doc, "fault", "Errors", "");
	put_list(doc, errors, "errors");
	end_box(doc);
}

struct verify_totals {
	uint64_t verified_bytes, bad_blocks;
	text_set failures, blind_spots;
};

static void add_verify(struct pool *pool, struct verify_totals *totals,
		       const struct verify_result *verify)
{
	totals->verified_bytes = add_saturating(totals->verified_bytes, verify->verified_bytes);
	for (unsigned v = 0; v < VERDICT_COUNT; v++)
		totals->bad_blocks = add_saturating(totals->bad_blocks, verify->failed_blocks[v]);
	for (size_t i = 0; i < verify->failure_count; i++) {
		const struct verify_failure *failure = &verify->failures[i];

		*vec_push(pool, &totals->failures) = pool_printf(
			pool, "%s: %s: %s, offset %" PRIu64 ", %" PRIu64 " bytes: %s", verify->job,
			verdict_name(failure->verdict), verify->failure_paths[i], failure->offset,
			failure->bytes, failure->evidence);
	}
	for (unsigned i = 0; i < verify->blind_spot_count; i++)
		add_once(
			pool, &totals->blind_spots,
			pool_printf(pool, "%s cannot see %s", verify->job, verify->blind_spots[i]));
}

static void put_verify(struct document *doc, result_list runs)
{
	struct verify_totals totals = { 0 };
	size_t count = 0;

	vec_for_each(run, &runs) {
		for (size_t i = 0; i < run->verify_count; i++, count++)
			add_verify(doc->pool, &totals, &run->verifies[i]);
	}
	if (!count)
		return;
	begin_box(doc,
		  totals.bad_blocks	  ? "fault"
		  : totals.verified_bytes ? "pass"
					  : "finding",
		  totals.bad_blocks ? "Verify failed:" : "Verify:",
		  pool_printf(doc->pool, "%s verified, bad blocks: %" PRIu64,
			      label_bytes(totals.verified_bytes, DEFAULT_FIGURES, 1024).text,
			      totals.bad_blocks));
	put_list(doc, totals.failures, "bad ranges");
	put_list(doc, totals.blind_spots, "blind spots");
	end_box(doc);
}

void put_outcome(struct document *doc, result_list runs)
{
	put_interruption(doc, runs);
	put_errors(doc, runs);
	put_verify(doc, runs);
}

static const char *some_names(struct pool *pool, text_set names)
{
	const char *text = "";

	for (size_t i = 0; i < names.count && i < MOST_NAMES; i++)
		text = pool_printf(pool, "%s%s%s", text, i ? ", " : "", names.items[i]);
	if (names.count > MOST_NAMES)
		return pool_printf(pool, "%s and %zu more", text, names.count - MOST_NAMES);
	return text;
}

/* The first message stands for those of its kind; the others are a click away. */
static void put_findings_of_kind(struct document *doc, result_list runs, const char *id)
{
	text_set jobs = { 0 }, messages = { 0 };
	struct pool *pool = doc->pool;
	const char *first = NULL;
	bool differ = false;

	vec_for_each(run, &runs) {
		for (size_t i = 0; i < run->finding_count; i++) {
			const struct finding *finding = &run->findings[i];

			if (strcmp(finding->id, id))
				continue;
			first = first ? first : finding->message;
			differ |= strcmp(first, finding->message) != 0;
			add_once(pool, &jobs, finding->job);
			add_once(pool, &messages,
				 pool_printf(pool, "%s: %s", finding->job, finding->message));
		}
	}
	begin_box(doc, "finding", id, pool_printf(pool, "in %s", some_names(pool, jobs)));
	put_element(doc, "p", first);
	if (differ) {
		fprintf(doc->out, "<details><summary>All %zu cases</summary>", messages.count);
		put_list(doc, messages, "cases");
		fputs("</details>", doc->out);
	}
	end_box(doc);
}

void put_findings_section(struct document *doc, result_list runs)
{
	const text_list reasons = skipped_check_lines(doc->pool, runs);
	text_set ids = { 0 }, skipped = { 0 }, warnings = { 0 };

	vec_for_each(run, &runs) {
		for (size_t i = 0; i < run->finding_count; i++)
			add_once(doc->pool, &ids, run->findings[i].id);
		for (size_t i = 0; i < run->warning_count; i++)
			add_once(doc->pool, &warnings, run->warnings[i]);
	}
	vec_for_each(reason, &reasons)
		add_once(doc->pool, &skipped, *reason);
	if (!ids.count && !skipped.count && !warnings.count)
		return;
	begin_section(doc, "Findings");
	for (size_t i = 0; i < ids.count && i < MOST_ITEMS; i++)
		put_findings_of_kind(doc, runs, ids.items[i]);
	put_left_out(doc, ids.count, MOST_ITEMS, "kinds of finding");
	if (skipped.count) {
		begin_box(doc, "unjudged", SKIPPED_CHECKS_TITLE, "");
		put_list(doc, skipped, "reasons");
		end_box(doc);
	}
	if (warnings.count) {
		begin_box(doc, "finding", "Warnings", "");
		put_list(doc, warnings, "warnings");
		end_box(doc);
	}
	end_section(doc);
}
