/* A page in Markdown, for a pull request or the summary of a CI job. */
#include "report/additions.h"
#include "report/runs/formats.h"
#include "report/runs/grid.h"
#include "report/runs/knee.h"
#include "report/text.h"
#include "report/trend/trend.h"

static void put_line(FILE *out, const char *before, const char *text, const char *after)
{
	fputs(before, out);
	print_markdown_text(out, text);
	fputs(after, out);
}

/* With a comparison, the rows that did not pass are in bold. */
static void put_grid(FILE *out, const struct grid *grid, const struct comparison *comparison)
{
	if (!grid->rows.count)
		return;
	vec_for_each(column, &grid->columns)
		put_line(out, "| ", column->title, " ");
	fputs("|\n", out);
	vec_for_each(column, &grid->columns)
		fputs(column->is_figure ? "|--:" : "|---", out);
	fputs("|\n", out);
	for (size_t r = 0; r < grid->rows.count; r++) {
		const bool is_bold = comparison && comparison->changes.items[r].verdict > GATE_PASS;

		vec_for_each(cell, &grid->rows.items[r])
			put_line(out, is_bold && **cell ? "| **" : "| ", *cell,
				 is_bold && **cell ? "** " : " ");
		fputs("|\n", out);
	}
	fputc('\n', out);
}

static void put_digests(FILE *out, struct pool *pool, const char *where, result_list runs)
{
	const digest_list digests = digest_findings(pool, runs);
	const text_list skipped = skipped_check_lines(pool, runs);

	if (digests.count)
		fprintf(out, "Findings%s:\n\n", where);
	vec_for_each(digest, &digests) {
		put_line(out, "- **", digest->first->id, "** ");
		put_line(out, "(", some_names(pool, digest->jobs.list, 1), "): ");
		put_line(out, "", digest->first->message, "\n");
	}
	if (digests.count)
		fputc('\n', out);
	if (!skipped.count)
		return;
	fprintf(out, SKIPPED_CHECKS_TITLE "%s:\n\n", where);
	vec_for_each(line, &skipped)
		put_line(out, "- ", *line, "\n");
	fputc('\n', out);
}

/* Every run repeats them, so each is told once. */
static void put_warnings(FILE *out, struct pool *pool, struct table *told, result_list runs)
{
	const size_t before = told->count;

	vec_for_each(run, &runs)
		vec_for_each(warning, &run->warnings)
			if (table_add(told, pool, *warning))
				put_line(out, told->count == before + 1 ? "Warnings:\n\n- " : "- ",
					 *warning, "\n");
	if (told->count > before)
		fputc('\n', out);
}

static void put_comparison(FILE *out, struct pool *pool, const struct comparison *comparison)
{
	const struct comparison_request *request = &comparison->request;
	const struct grid grid = grid_of_changes(pool, comparison->changes, request->base.name);

	fprintf(out, "### Storage benchmark: %s\n\n",
		comparison->error ? "error" : comparison_verdict_name(comparison));
	put_line(out, "", comparison->headline, "\n\n");
	if (request->base.name) {
		put_line(out, "- Base: ", request->base.name, "\n");
		put_line(out, "- New: ", request->new.name, "\n");
	}
	put_line(out, "- Judged on ", comparison->method, ".\n");
	vec_for_each(note, &comparison->notes)
		put_line(out, "- ", *note, "\n");
	fputc('\n', out);
	put_grid(out, &grid, comparison);
	if (request->base.name) {
		struct table told = { 0 };

		put_warnings(out, pool, &told, request->base.runs);
		put_warnings(out, pool, &told, request->new.runs);
		put_digests(out, pool, " on the base", request->base.runs);
		put_digests(out, pool, " on the new side", request->new.runs);
	}
}

/* The job file is an indented block, which no text in it can end. */
static void put_peak(FILE *out, struct pool *pool, const struct peak_result *peak)
{
	const text_list lines = peak_lines(pool, peak);

	vec_for_each(line, &lines)
		put_line(out, "", *line, "\n\n");
	if (!peak->job_file)
		return;
	fprintf(out, "%s:\n\n", PEAK_JOB_TITLE);
	print_peak_job_file(out, peak, "    ");
	fputc('\n', out);
}

static void put_result(FILE *out, struct pool *pool, const struct named_result *named)
{
	const struct result *result = named->result;
	const struct summary summary = summarise(pool, runs_of(result));
	const struct grid grid = grid_with_totals(pool, &summary);
	const curve_list curves = depth_curves(pool, &summary);
	const char *errors = io_error_words(pool, result);

	put_line(out, named->name ? "### Results: " : "### Results", named->name ? named->name : "",
		 "\n\n");
	if (result->signal)
		fputs("**Interrupted:** this is what had been measured.\n\n", out);
	for (size_t i = 0; i < result->job_count; i++)
		if (result->jobs[i].error)
			put_line(out, "", failure_words(pool, &result->jobs[i]), "\n\n");
	if (errors && !result_failure(result))
		put_line(out, "**Errors:** ", errors, ".\n\n");
	put_grid(out, &grid, NULL);
	put_peak(out, pool, &result->peak);
	vec_for_each(curve, &curves)
		put_line(out, "Queue-depth knee of ",
			 pool_printf(pool, "%s: %s", curve->name, curve->words), ".\n\n");
	put_warnings(out, pool, &(struct table){ 0 },
		     (result_list){ (struct result *)result, 1, 0 });
	put_digests(out, pool, "", finding_sources(pool, result));
}

static void put_trend(FILE *out, struct pool *pool, const struct trend *trend)
{
	const struct grid grids[] = { grid_of_trend_changes(pool, trend),
				      grid_of_marks(pool, trend),
				      grid_of_standings(pool, trend, true) };

	fprintf(out, "### Storage trend: %s\n\n", trend_verdict_name(trend, NULL));
	put_line(out, "", trend->headline, "\n\n");
	put_line(out, "- Judged on ", trend->method, ".\n");
	vec_for_each(note, &trend->notes)
		put_line(out, "- ", *note, "\n");
	fputc('\n', out);
	for (size_t i = 0; i < ARRAY_SIZE(grids); i++)
		put_grid(out, &grids[i], NULL);
}

void report_markdown(FILE *out, const struct page *page)
{
	struct pool pool = { 0 };

	if (page->title)
		put_line(out, "## ", page->title, "\n\n");
	if (page->trend)
		put_trend(out, &pool, page->trend);
	if (page->comparison)
		put_comparison(out, &pool, page->comparison);
	vec_for_each(named, &page->results)
		put_result(out, &pool, named);
	pool_free(&pool);
}
