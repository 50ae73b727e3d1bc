/* The order of the page. */
#include <string.h>

#include "lib/version.h"
#include "report/additions.h"
#include "report/html/sections.h"
#include "report/html/subjects.h"
#include "report/runs/formats.h"
#include "report/text.h"
#include "result/qualification.h"

#define MOST_TITLE_JOBS 3

static bool has_base(const struct page *page)
{
	return page->comparison && page->comparison->request.base.name;
}

/* "db", "db, log", "12 jobs". */
static const char *jobs_of(struct pool *pool, const struct result *result)
{
	struct text_set names = { 0 };

	for (size_t i = 0; i < result->job_count; i++)
		text_set_add(pool, &names, result->jobs[i].name);
	if (names.list.count && names.list.count <= MOST_TITLE_JOBS)
		return text_join(pool, &names.list, ", ");
	return pool_printf(pool, "%zu jobs", names.list.count);
}

static const char *title_of(struct pool *pool, const struct page *page)
{
	const struct result *result;
	const char *title;

	if (page->qualification)
		return pool_printf(pool, "PTS-style qualification of %s",
				   *page->qualification->device.model
					   ? page->qualification->device.model
					   : page->qualification->device.path);
	if (page->trend)
		return "Trend";
	if (has_base(page))
		return pool_printf(pool, "Comparison of %s with %s",
				   page->comparison->request.new.name,
				   page->comparison->request.base.name);
	if (page->results.count != 1)
		return page->results.count ? pool_printf(pool, "%zu results", page->results.count)
					   : "Limits";
	result = page->results.items[0].result;
	title = pool_printf(pool, "%s of %s", result->swept.count ? "Sweep" : "Benchmark",
			    jobs_of(pool, result));
	for (size_t i = 0; i < result->swept.count; i++)
		title = pool_printf(pool, "%s%s%s", title, i ? " × " : " over ",
				    result->swept.items[i]);
	return title;
}

static void put_origin(struct document *doc, const char *name, const struct result *result)
{
	const char *text = result->program ? result->program : "brio " BRIO_RELEASE;

	if (result->epoch_ms)
		text = pool_printf(doc->pool, "%s · %s", label_date(result->epoch_ms).text, text);
	put_note(doc, name ? pool_printf(doc->pool, "%s · %s", name, text) : text);
}

/* The result itself may know what its repetitions do not, such as an interruption. */
static result_list with_repetitions(struct pool *pool, const struct result *result)
{
	result_list all = { 0 };

	vec_for_each(run, &result->repetitions)
		*vec_push(pool, &all) = *run;
	*vec_push(pool, &all) = *result;
	/* Its counts are those of some repetitions over again. */
	if (result->repetitions.count)
		all.items[all.count - 1].verifies.count = 0;
	return all;
}

static void put_peak(struct document *doc, const struct peak_result *peak)
{
	const text_list lines = peak_lines(doc->pool, peak);

	if (!lines.count)
		return;
	begin_section(doc, "Peak");
	vec_for_each(line, &lines)
		put_element(doc, "p", *line);
	if (peak->job_file) {
		put_element(doc, "p", PEAK_JOB_TITLE ":");
		put_element(doc, "pre", peak->job_file);
	}
	end_section(doc);
}

/* The verdict of limits, if there is one, is about this result. */
static void put_result(struct document *doc, const struct result *result,
		       const struct comparison *limits)
{
	struct summary summary = summarise(doc->pool, runs_of(result));
	result_list runs = with_repetitions(doc->pool, result);

	/* The colours follow the table, whichever chart comes first. */
	for (size_t i = 0; !summary.swept.count && i < summary.subjects.count; i++)
		subject_look(doc, &summary.subjects.items[i]);
	put_synopsis(doc, result);
	if (limits) {
		put_verdict(doc, limits);
		put_judged_figures(doc, limits);
	}
	put_outcome(doc, runs);
	put_peak(doc, &result->peak);
	put_findings_section(doc, "Findings", runs);
	put_verify(doc, runs);
	/* The curves are the point of a sweep, and its table is long. */
	if (summary.swept.count)
		put_sweep_charts(doc, &summary);
	put_headline_figures(doc, &summary);
	put_replies_section(doc, result);
	put_hosts_section(doc, result);
	put_heat_maps(doc, result);
	put_slowest(doc, runs_of(result));
	put_details(doc, result, &summary);
	fputs("<div class=\"columns\">\n", doc->out);
	put_job_text(doc, result);
	put_environment_facts(doc, result);
	fputs("</div>\n", doc->out);
}

static const char *name_of(const struct named_result *named)
{
	return named->name ? named->name : "This run";
}

static void put_results(struct document *doc, const struct page *page)
{
	fputs("<nav><ol>", doc->out);
	for (size_t i = 0; i < page->results.count; i++) {
		fputs("<li>", doc->out);
		put_element(doc, pool_printf(doc->pool, "a href=\"#result-%zu\"", i + 1),
			    name_of(&page->results.items[i]));
		fputs(": ", doc->out);
		print_markup_text(doc->out, jobs_of(doc->pool, page->results.items[i].result));
		fputs("</li>", doc->out);
	}
	fputs("</ol></nav>\n", doc->out);
	put_overview(doc, page);
	for (size_t i = 0; i < page->results.count; i++) {
		const struct named_result *named = &page->results.items[i];

		fprintf(doc->out, "<article id=\"result-%zu\">", i + 1);
		begin_section(doc, name_of(named));
		put_origin(doc, NULL, named->result);
		put_result(doc, named->result, NULL);
		end_section(doc);
		fputs("</article>\n", doc->out);
	}
}

static void put_side(struct document *doc, const char *role, const struct side *side)
{
	if (!side->runs.count)
		return;
	begin_section(doc, pool_printf(doc->pool, "%s: %s", role, side->name));
	put_origin(doc, NULL, side->runs.items);
	put_job_text(doc, side->runs.items);
	put_environment_facts(doc, side->runs.items);
	end_section(doc);
}

static void put_side_synopsis(struct document *doc, const char *role, const struct side *side)
{
	if (!side->runs.count)
		return;
	fputs("<div>", doc->out);
	put_element(doc, "p class=\"job\"", caption_of(doc->pool, role, side->name));
	put_synopsis(doc, side->runs.items);
	fputs("</div>\n", doc->out);
}

static void put_comparison(struct document *doc, const struct page *page)
{
	const struct comparison_request *request = &page->comparison->request;
	result_list runs = { 0 };

	if (!has_base(page)) {
		put_verdict(doc, page->comparison);
		put_judged_figures(doc, page->comparison);
		return;
	}
	fputs("<div class=\"columns\">\n", doc->out);
	put_side_synopsis(doc, "Base", &request->base);
	put_side_synopsis(doc, "New", &request->new);
	fputs("</div>\n", doc->out);
	put_verdict(doc, page->comparison);
	vec_for_each(run, &request->base.runs)
		*vec_push(doc->pool, &runs) = *run;
	vec_for_each(run, &request->new.runs)
		*vec_push(doc->pool, &runs) = *run;
	put_outcome(doc, runs);
	put_findings_section(doc, "Findings on the base", request->base.runs);
	put_findings_section(doc, "Findings on the new side", request->new.runs);
	put_verify(doc, runs);
	put_judged_figures(doc, page->comparison);
	put_sides(doc, page->comparison);
	put_stalled_runs(doc, "Stalls on the base", request->base.runs);
	put_stalled_runs(doc, "Stalls on the new side", request->new.runs);
	fputs("<div class=\"columns\">\n", doc->out);
	put_side(doc, "Base", &request->base);
	put_side(doc, "New", &request->new);
	fputs("</div>\n", doc->out);
}

void report_html(FILE *out, const struct page *page)
{
	struct pool pool = { 0 };
	struct document doc = { out, &pool, .level = 2 };
	const char *title = page->title ? page->title : title_of(&pool, page);
	const bool is_single = page->results.count == 1 && !has_base(page);

	fputs("<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
	      "<meta http-equiv=\"Content-Security-Policy\" "
	      "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
	      "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n",
	      out);
	put_element(&doc, "title", title);
	put_style(out);
	fputs("</head>\n<body>\n<main>\n", out);
	put_element(&doc, "h1", title);
	if (is_single) {
		put_origin(&doc, page->results.items[0].name, page->results.items[0].result);
		put_result(&doc, page->results.items[0].result, page->comparison);
	} else if (page->qualification) {
		put_data_sheet(&doc, page->qualification);
	} else if (page->trend) {
		put_trend(&doc, page->trend);
	} else {
		if (page->comparison)
			put_comparison(&doc, page);
		if (page->results.count)
			put_results(&doc, page);
	}
	fputs("</main>\n<footer>Written by brio " BRIO_RELEASE "</footer>\n</body>\n</html>\n",
	      out);
	pool_free(&pool);
}
