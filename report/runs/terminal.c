/* Summaries, comparisons and the progress of a study, for a terminal. */
#include <math.h>

#include "report/additions.h"
#include "report/report.h"
#include "report/runs/formats.h"
#include "report/runs/grid.h"
#include "report/runs/knee.h"
#include "report/text.h"

#define BAR_CELLS 20
#define LABEL_BYTES 28

static void print_digests(FILE *out, struct pool *pool, const char *where, result_list runs)
{
	const digest_list digests = digest_findings(pool, runs);

	if (digests.count)
		fprintf(out, "\nFindings%s:\n", where);
	vec_for_each(digest, &digests)
		print_text_line(out, "  %s (%s): %s", digest->first->id,
				some_names(pool, digest->jobs.list, 1), digest->first->message);
	print_skipped_checks(out, where, runs);
}

void print_summary(FILE *out, const struct result *result)
{
	struct pool pool = { 0 };
	const struct summary summary = summarise(&pool, runs_of(result));
	const struct grid grid = grid_with_totals(&pool, &summary);
	const curve_list curves = depth_curves(&pool, &summary);

	if (summary.run_count > 1)
		fprintf(out, "Medians of %zu repetitions, and the highest max:\n",
			summary.run_count);
	grid_print(out, &grid);
	if (curves.count)
		fputs("\nQueue-depth knee:\n", out);
	vec_for_each(curve, &curves)
		print_text_line(out, "  %s: %s", curve->name, curve->words);
	if (result->signal)
		fputs("\nInterrupted: this is what had been measured.\n", out);
	pool_free(&pool);
}

static void print_storage(FILE *out, struct pool *pool, const struct environment *environment)
{
	struct table places = { 0 };

	vec_for_each(facts, &environment->storage) {
		const char *type = fact_text(facts, "file_system"),
			   *device = fact_text(facts, "device");
		const char *point = fact_text(facts, "mount_point"),
			   *place = device ?: fact_text(facts, "remote");

		if (type && point)
			place = pool_printf(pool, "%s at %s%s%s", type, point,
					    device ? ", on " : "", device ? device : "");
		if (place && table_add(&places, pool, place))
			print_text_line(out, "Storage: %s", place);
	}
	if (places.count)
		fputc('\n', out);
}

void print_brief(FILE *out, const struct result *result)
{
	struct pool pool = { 0 };

	if (result->environment)
		print_storage(out, &pool, result->environment);
	print_summary(out, result);
	for (size_t i = 0; i < result->job_count; i++)
		if (result->jobs[i].error)
			fprintf(out, "\n%s\n",
				text_printable(&pool, failure_words(&pool, &result->jobs[i])));
	print_hosts(out, result);
	print_replies(out, result);
	print_verify_results(out, result);
	print_digests(out, &pool, "", finding_sources(&pool, result));
	pool_free(&pool);
}

const char *failure_words(struct pool *pool, const struct job_result *job)
{
	return pool_printf(pool, "Job %s failed: %s", job->name, job->error_text);
}

void report_verdict(FILE *out, const struct comparison *comparison)
{
	print_text_line(out, "brio: %s", comparison->headline);
}

void print_comparison(FILE *out, const struct comparison *comparison)
{
	const struct comparison_request *request = &comparison->request;
	struct pool pool = { 0 };
	const struct grid grid = grid_of_changes(&pool, comparison->changes, request->base.name);

	if (request->base.name) {
		print_text_line(out, "base: %s", request->base.name);
		print_text_line(out, "new:  %s", request->new.name);
		fprintf(out, "from %s\n\n", comparison->method);
	} else if (request->rules.count && comparison->changes.count) {
		fprintf(out, "\nLimits, on %s:\n", comparison->method);
	}
	grid_print(out, &grid);
	if (request->base.name) {
		print_digests(out, &pool, " on the base", request->base.runs);
		print_digests(out, &pool, " on the new side", request->new.runs);
	}
	if (comparison->notes.count)
		fputc('\n', out);
	vec_for_each(note, &comparison->notes)
		print_text_line(out, "%s", *note);
	fprintf(out, "\n%s\n", text_printable(&pool, comparison->headline));
	pool_free(&pool);
}

int report_study_progress(FILE *out, const struct study_progress *p, int old_width)
{
	const double done =
		p->left_ns == NEVER
			? 0
			: (double)p->spent_ns / fmax(1, (double)p->spent_ns + (double)p->left_ns);
	char label[LABEL_BYTES + 1];
	int width = fprintf(out, "[%-*.*s] ", BAR_CELLS, (int)(done * BAR_CELLS),
			    "####################");

	if (p->total > 1)
		width += fprintf(out, "run %zu of %zu, ", p->done + 1, p->total);
	width += fprintf(out, "%s left  ",
			 p->left_ns == NEVER
				 ? "--"
				 : label_duration((p->left_ns + NS_PER_SEC / 2) / NS_PER_SEC).text);
	snprintf(label, sizeof(label), "%s", p->label ? p->label : "");
	print_line_text(out, label);
	width += (int)strlen(label);
	fprintf(out, "%*s\r", width < old_width ? old_width - width : 0, "");
	fflush(out);
	return width;
}
