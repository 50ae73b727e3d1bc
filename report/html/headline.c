/* The figures that a reader wants first: cards or bars, and the table. */
#include "report/html/sections.h"
#include "report/html/subjects.h"

#define MOST_CARDS 4

static void put_card(struct document *doc, const struct subject *subject)
{
	fputs("<div class=\"card\"><p>", doc->out);
	put_element(doc, "strong", subject->label);
	fprintf(doc->out, " %s</p><div>", direction_name(subject->direction));
	for (size_t i = 0; i < ARRAY_SIZE(main_metrics); i++) {
		const struct metric metric = main_metrics[i];
		struct spread spread = spread_of(doc->pool, subject, metric);

		if (!spread.count || spread.max <= 0)
			continue;
		fputs("<p>", doc->out);
		put_element(doc, "b", label_metric(metric.kind, spread.median).text);
		fprintf(doc->out, "%s</p>", metric_title(doc->pool, metric, rate_unit(subject)));
	}
	fputs("</div></div>\n", doc->out);
}

static void add_bars(struct pool *pool, named_subjects *bars, const struct summary *summary,
		     const char *source)
{
	vec_for_each(subject, &summary->subjects) {
		const char *key = subject_key(pool, subject);

		if (subject->direction != DIRECTION_SYNC)
			*vec_push(pool, bars) = (struct named_subject){
				source ? caption_of(pool, source, key) : key, subject
			};
	}
}

static void put_throughput(struct document *doc, named_subjects bars)
{
	if (bars.count <= MOST_CHART_ROWS)
		put_bars(doc, bars, METRIC_BANDWIDTH);
}

void put_overview(struct document *doc, const struct page *page)
{
	named_subjects bars = { 0 };

	vec_for_each(named, &page->results) {
		struct summary summary = summarise(doc->pool, runs_of(named->result));

		add_bars(doc->pool, &bars, &summary, named->name);
	}
	put_throughput(doc, bars);
}

void put_headline_figures(struct document *doc, const struct summary *summary)
{
	const size_t count = summary->subjects.count;
	struct grid grid = grid_with_totals(doc->pool, summary);
	const size_t rows = grid.rows.count;

	begin_section(doc, "Results");
	if (!count) {
		put_element(doc, "p", "No I/O was measured.");
		end_section(doc);
		return;
	}
	if (summary->run_count > 1)
		put_note(doc, pool_printf(doc->pool, "Medians of %zu runs, and the highest max.",
					  summary->run_count));
	if (!summary->swept.count && count <= MOST_CARDS) {
		fputs("<div class=\"cards\">\n", doc->out);
		vec_for_each(subject, &summary->subjects)
			put_card(doc, subject);
		fputs("</div>\n", doc->out);
	}
	grid.rows.count = min_u64(rows, MOST_TABLE_ROWS);
	put_table(doc, &grid, NULL);
	put_left_out(doc, rows, grid.rows.count, "rows; the JSON output has them all");
	if (!summary->swept.count && count > MOST_CARDS) {
		named_subjects bars = { 0 };

		add_bars(doc->pool, &bars, summary, NULL);
		put_throughput(doc, bars);
	}
	end_section(doc);
}
