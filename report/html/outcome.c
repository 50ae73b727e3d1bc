/* What to know before trusting the figures: interruptions, errors, verify and findings. */
#include <inttypes.h>
#include <string.h>

#include "report/additions.h"
#include "report/html/sections.h"
#include "report/runs/formats.h"
#include "report/text.h"

/* Of any one list. */
#define MOST_ITEMS 20
#define MOST_NAMES 4

static void put_list(struct document *doc, text_list list, const char *things)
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

static void put_box_of_list(struct document *doc, const char *class, const char *lead,
			    text_list list, const char *things)
{
	if (!list.count)
		return;
	begin_box(doc, class, lead, "");
	put_list(doc, list, things);
	end_box(doc);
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
	return pool_printf(pool, "%s: %s", job->name, job->error_text);
}

static void put_errors(struct document *doc, result_list runs)
{
	struct text_set errors = { 0 };

	vec_for_each(run, &runs) {
		for (size_t i = 0; i < run->job_count; i++) {
			if (run->jobs[i].error || run->jobs[i].total_errors)
				text_set_add(doc->pool, &errors,
					     error_of(doc->pool, &run->jobs[i]));
		}
	}
	put_box_of_list(doc, "fault", "Errors", errors.list, "errors");
}

struct verify_totals {
	uint64_t verified_bytes, bad_blocks;
	text_list failures;
	struct text_set blind_spots;
};

static void add_verify(struct pool *pool, struct verify_totals *totals,
		       const struct verify_result *verify)
{
	totals->verified_bytes = add_saturating(totals->verified_bytes, verify->verified_bytes);
	totals->bad_blocks = add_saturating(totals->bad_blocks, verify->bad_blocks);
	vec_for_each(failure, &verify->failures)
		*vec_push(pool, &totals->failures) =
			pool_printf(pool, "%s: %s: %s, offset %" PRIu64 ", %" PRIu64 " bytes: %s",
				    verify->job, failure->verdict, failure->file, failure->offset,
				    failure->bytes, failure->message);
	vec_for_each(blind_spot, &verify->blind_spots)
		text_set_add(pool, &totals->blind_spots,
			     pool_printf(pool, "%s cannot see %s", verify->job, *blind_spot));
}

void put_verify(struct document *doc, result_list runs)
{
	struct verify_totals totals = { 0 };
	size_t count = 0;

	vec_for_each(run, &runs) {
		for (size_t i = 0; i < run->verifies.count; i++, count++)
			add_verify(doc->pool, &totals, &run->verifies.items[i]);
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
	put_list(doc, totals.blind_spots.list, "blind spots");
	end_box(doc);
}

void put_outcome(struct document *doc, result_list runs)
{
	put_interruption(doc, runs);
	put_errors(doc, runs);
}

/* The first message stands for those of its kind; the others are a click away. */
static void put_digest(struct document *doc, const struct digest *digest)
{
	const char *jobs = some_names(doc->pool, digest->jobs.list, MOST_NAMES);

	begin_box(doc, "finding", digest->first->id, pool_printf(doc->pool, "in %s", jobs));
	put_element(doc, "p", digest->first->message);
	if (digest->messages_differ) {
		fprintf(doc->out, "<details><summary>All %zu cases</summary>",
			digest->cases.list.count);
		put_list(doc, digest->cases.list, "cases");
		fputs("</details>", doc->out);
	}
	end_box(doc);
}

void put_findings_section(struct document *doc, const char *heading, result_list runs)
{
	const digest_list digests = digest_findings(doc->pool, runs);
	const text_list skipped = skipped_check_lines(doc->pool, runs);
	struct text_set warnings = { 0 };

	vec_for_each(run, &runs)
		vec_for_each(warning, &run->warnings)
			text_set_add(doc->pool, &warnings, *warning);
	if (!digests.count && !skipped.count && !warnings.list.count)
		return;
	begin_section(doc, heading);
	for (size_t i = 0; i < digests.count && i < MOST_ITEMS; i++)
		put_digest(doc, &digests.items[i]);
	put_left_out(doc, digests.count, MOST_ITEMS, "kinds of finding");
	put_box_of_list(doc, "unjudged", SKIPPED_CHECKS_TITLE, skipped, "reasons");
	put_box_of_list(doc, "finding", "Warnings", warnings.list, "warnings");
	end_section(doc);
}
