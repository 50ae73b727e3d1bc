/* The data sheet of a qualification. */
#include "report/html/chart.h"
#include "report/html/sections.h"
#include "report/qualification/words.h"
#include "report/units.h"

/* With more rounds than this, marks would hide the line. */
#define MOST_MARKED_ROUNDS 40

static const struct headline {
	enum pts_test_id test;
	struct pts_cell cell;
} headlines[] = {
	{ PTS_TEST_IOPS, { 4 * KIB, 100, false } },
	{ PTS_TEST_IOPS, { 4 * KIB, 65, false } },
	{ PTS_TEST_IOPS, { 4 * KIB, 0, false } },
	{ PTS_TEST_THROUGHPUT, { MIB, 100, false } },
	{ PTS_TEST_THROUGHPUT, { MIB, 0, false } },
	{ PTS_TEST_THROUGHPUT, { 128 * KIB, 100, false } },
	{ PTS_TEST_THROUGHPUT, { 128 * KIB, 0, false } },
	{ PTS_TEST_LATENCY, { 4 * KIB, 100, false } },
	{ PTS_TEST_LATENCY, { 4 * KIB, 0, false } },
	{ PTS_TEST_SATURATION, { 4 * KIB, 0, false } },
};

static bool is_headline(const struct pts_test *test, const struct pts_cell *cell)
{
	for (const struct headline *h = headlines; h < headlines + ARRAY_SIZE(headlines); h++)
		if (test == &pts_tests[h->test] && cell->block_bytes == h->cell.block_bytes &&
		    cell->read_percent == h->cell.read_percent)
			return true;
	return false;
}

static void put_figure(struct document *doc, enum pts_figure figure, double value, const char *name)
{
	fputs("<p>", doc->out);
	put_element(doc, "b", label_metric(metric_of_figure(figure), value).text);
	fprintf(doc->out, "%s</p>", name);
}

static void put_card(struct document *doc, const struct pts_cycle *cycle)
{
	const struct pts_test *test = cycle->test;

	fputs("<div class=\"card\"><p>", doc->out);
	put_element(doc, "strong", cycle_title(doc->pool, cycle));
	fprintf(doc->out, " %s%s</p><div>", test->is_sequential ? "sequential" : "random",
		test->is_one_at_a_time	      ? ", mean at depth 1"
		: test->skips_preconditioning ? " 4 KiB writes, IOPS"
					      : "");
	if (test->skips_preconditioning)
		put_figure(doc, test->figure, cycle->rounds.items[0]->of[test->figure],
			   "first round");
	for (size_t i = 0; i < cycle->cells.count; i++)
		if (is_headline(test, &cycle->cells.items[i]))
			put_figure(doc, test->figure, pts_cell_result(cycle, i).of[test->figure],
				   test->skips_preconditioning
					   ? "at the end"
					   : cell_words(doc->pool, &cycle->cells.items[i]));
	fputs("</div>", doc->out);
	put_element(doc, has_ended_well(cycle) ? "p" : "p class=\"unsettled\"",
		    ending_words(doc->pool, cycle));
	fputs("</div>\n", doc->out);
}

static void put_scaled_chart(struct document *doc, struct chart *chart, enum pts_figure figure)
{
	const struct metric metric = { .kind = metric_of_figure(figure) };

	chart->y.title = metric_title(doc->pool, metric, "IOPS");
	chart->y.scale = fitting_y_scale(chart, measure_of(metric.kind));
	put_chart(doc, chart);
}

/* The x axis is the round or, with "by_writes", the percentage of the capacity written so far. */
static void put_rounds(struct document *doc, const struct pts_cycle *cycle, bool by_writes)
{
	const enum pts_figure figure = cycle->test->figure;
	const size_t rounds = cycle->rounds.count, first = pts_window_of(cycle).first;
	const bool is_marked = rounds <= MOST_MARKED_ROUNDS;
	const char **numbers = pool_new(doc->pool, const char *, rounds);
	struct pool *pool = doc->pool;
	struct chart chart = {
		.caption = by_writes ? "The write cliff" : "Convergence",
		.note = "The results are the averages of the shaded rounds.",
		.form = is_marked ? FORM_MARKED_LINES : FORM_LINES,
		.x.title = by_writes ? "Written, as a share of the capacity" : "Round",
	};

	if (pts_window_of(cycle).stride > 1)
		chart.note =
			"The results are the averages of five evenly spaced rounds in the shade.";
	for (size_t i = 0; i < cycle->cells.count; i++) {
		const char *name = cell_words(pool, &cycle->cells.items[i]);
		struct series *series;
		double written = 0;

		if (!cycle->cells.items[i].is_tracked && !cycle->test->is_sequential)
			continue;
		series = add_series(pool, &chart, name, chart.series.count);
		for (size_t n = 0; n < rounds; n++) {
			const struct pts_measurement *m = &cycle->rounds.items[n][i];
			struct point *point;

			written += 100 * (double)m->written_bytes / (double)cycle->capacity_bytes;
			numbers[n] = pool_printf(pool, "%zu", n + 1);
			point = add_point(pool, series,
					  by_writes ? written : (double)(n + !is_marked),
					  m->of[figure]);
			point->is_shaded = n >= first;
			if (is_marked)
				point->tip = pool_printf(pool, "%s, round %zu: %s", name, n + 1,
							 figure_words(pool, figure, point->y));
		}
	}
	chart.x.scale = is_marked && !by_writes
				? ordinal_scale(numbers, rounds, AXIS_COLUMNS)
				: linear_scale(x_extent(&chart),
					       by_writes ? MEASURE_PERCENT : MEASURE_COUNT);
	put_scaled_chart(doc, &chart, figure);
}

/* A line for each mix. */
static void put_sizes(struct document *doc, const struct pts_cycle *cycle)
{
	const enum pts_figure figure = cycle->test->figure;
	const size_t sizes = cycle->cells.count / cycle->test->mix_count;
	const char **names = pool_new(doc->pool, const char *, sizes);
	struct pool *pool = doc->pool;
	struct chart chart = { .caption = "By block size and read/write mix",
			       .form = FORM_MARKED_LINES,
			       .x.title = "Block size (KiB)" };

	for (size_t mix = 0; mix < cycle->test->mix_count; mix++) {
		struct series *series = add_series(
			pool, &chart, mix_words(pool, cycle->test->read_percents[mix]), mix);

		for (size_t x = 0; x < sizes; x++) {
			const size_t i = (mix + 1) * sizes - 1 - x;
			const double value = pts_cell_result(cycle, i).of[figure];

			names[x] = pool_printf(pool, "%g",
					       (double)cycle->cells.items[i].block_bytes / KIB);
			add_point(pool, series, (double)x, value)->tip = pool_printf(
				pool, "%s: %s", cell_words(pool, &cycle->cells.items[i]),
				figure_words(pool, figure, value));
		}
	}
	chart.x.scale = ordinal_scale(names, sizes, AXIS_COLUMNS);
	put_scaled_chart(doc, &chart, figure);
}

static void put_grid(struct document *doc, struct grid grid)
{
	if (grid.rows.count)
		put_table(doc, &grid, NULL);
}

static void put_cycle(struct document *doc, const struct pts_cycle *cycle)
{
	const struct pts_test *test = cycle->test;
	struct pool *pool = doc->pool;

	begin_section(doc, pool_printf(pool, "%s: %s", cycle_title(pool, cycle),
				       ending_words(pool, cycle)));
	fputs(test->is_sequential ? "<div>\n" : "<div class=\"columns\">\n", doc->out);
	if (test->skips_preconditioning)
		put_rounds(doc, cycle, true);
	put_rounds(doc, cycle, false);
	if (test->size_count > 1 && !test->has_cycle_per_size)
		put_sizes(doc, cycle);
	fputs("</div>\n", doc->out);
	if (!test->skips_preconditioning)
		put_grid(doc, grid_of_cells(pool, cycle, test->figure));
	if (test->figure == PTS_MEAN_LATENCY_NS)
		put_grid(doc, grid_of_cells(pool, cycle, PTS_MAX_LATENCY_NS));
	if (pts_ending(cycle) != PTS_WRITE_LIMIT)
		put_grid(doc, grid_of_fits(pool, cycle));
	end_section(doc);
}

static void put_cycles(struct document *doc, const struct qualification *q)
{
	for (const struct pts_test *test = pts_tests; test < pts_tests + PTS_TESTS; test++) {
		fputs(test->has_cycle_per_size ? "<div class=\"columns\">\n" : "<div>\n", doc->out);
		vec_for_each(cycle, &q->cycles)
			if (cycle->test == test && cycle->rounds.count)
				put_cycle(doc, cycle);
		fputs("</div>\n", doc->out);
	}
}

static void put_departures(struct document *doc, const struct qualification *q)
{
	const text_list departures = all_departures(doc->pool, q);

	begin_section(doc, "Departures from the method");
	if (departures.count) {
		fputs("<div class=\"box finding\"><ul>", doc->out);
		vec_for_each(departure, &departures)
			put_element(doc, "li", *departure);
		fputs("</ul></div>\n", doc->out);
	} else {
		put_element(doc, "p", "None.");
	}
	put_note(doc, METHOD_NOTE);
	end_section(doc);
}

static void put_cell_findings(struct document *doc, const struct qualification *q)
{
	if (!q->findings.count)
		return;
	begin_section(doc, "Findings");
	vec_for_each(finding, &q->findings) {
		fputs("<div class=\"box finding\"><p>", doc->out);
		put_element(doc, "strong", finding->id);
		put_element(doc, "span", pool_printf(doc->pool, ", first in %s", finding->job));
		fputs("</p>", doc->out);
		put_element(doc, "p", finding->message);
		fputs("</div>\n", doc->out);
	}
	end_section(doc);
}

static void put_lines(struct document *doc, struct facts lines)
{
	fputs("<dl class=\"synopsis\">", doc->out);
	vec_for_each(line, &lines) {
		put_element(doc, "dt", line->name);
		put_element(doc, "dd", line->text);
	}
	fputs("</dl>\n", doc->out);
}

void put_data_sheet(struct document *doc, const struct qualification *q)
{
	const struct facts health = health_facts(doc->pool, q);
	const struct environment environment = { .host = q->host };

	put_note(doc, pool_printf(doc->pool, "%s · brio %s%s", label_date(q->start_epoch_ms).text,
				  q->release, qualification_next(q) ? " · unfinished" : ""));
	put_lines(doc, setup_facts(doc->pool, q));
	fputs("<div class=\"cards sheet\">\n", doc->out);
	vec_for_each(cycle, &q->cycles)
		if (cycle->rounds.count)
			put_card(doc, cycle);
	fputs("</div>\n", doc->out);
	put_departures(doc, q);
	put_cycles(doc, q);
	if (health.count) {
		begin_section(doc, "The drive's health");
		put_lines(doc, health);
		end_section(doc);
	}
	put_cell_findings(doc, q);
	if (q->host.count)
		put_environment_facts(doc, &(struct result){ .environment = &environment });
}
