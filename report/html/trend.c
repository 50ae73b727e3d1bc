/* A trend: its verdict, its changes, and a chart of each history. */
#include <math.h>

#include "report/html/chart.h"
#include "report/html/sections.h"
#include "report/trend/trend.h"

#define MOST_CHARTS 128
/* More markers than this would hide the line. */
#define MOST_MARKED_RESULTS 90
#define MOST_MARKS_NAMED 3

enum {
	LOOK_RESULTS = 0,
	LOOK_LEVELS = 1,
	LOOK_MARKS = 2,
};

static double x_of(const struct trend_sample *sample)
{
	return (double)sample->result->index;
}

static void add_results(struct pool *pool, struct chart *chart, const struct history *history)
{
	struct series *series = add_series(pool, chart, "results", LOOK_RESULTS);

	vec_for_each(sample, &history->samples) {
		struct point *point = add_point(pool, series, x_of(sample), sample->value);

		if (history->samples.count <= MOST_MARKED_RESULTS)
			point->tip =
				pool_printf(pool, "%s: %s", sample->result->file,
					    label_metric(history->metric.kind, sample->value).text);
	}
}

static void add_levels(struct pool *pool, struct chart *chart, const struct history *history)
{
	struct series *series = add_series(pool, chart, "level", LOOK_LEVELS);

	for (const struct level *l = history->levels.items; l <= latest_level(history); l++) {
		const struct trend_sample *first = first_sample(history, l);
		struct point *point = add_point(pool, series, x_of(first), l->value);

		if (l->first)
			point->tip = pool_printf(pool, "%s: %s", first->result->file,
						 label_change(l->value / l[-1].value).text);
		add_point(pool, series, x_of(first + l->count - 1), l->value);
	}
}

/* A vertical line for each. The chart has its scales. */
static void add_marks(struct pool *pool, struct chart *chart, const struct history *history)
{
	struct series *series = NULL;
	text_list named = { 0 };

	vec_for_each(sample, &history->samples) {
		const char *words;

		if (!sample->mark)
			continue;
		words = pool_printf(pool, "%.10s, %s", label_minute(sample->result->epoch_ms).text,
				    sample->mark);
		if (!series)
			series = add_series(pool, chart, "machine or options changed", LOOK_MARKS);
		add_point(pool, series, x_of(sample), chart->y.scale.low);
		add_point(pool, series, x_of(sample), chart->y.scale.high)->tip = words;
		add_point(pool, series, x_of(sample), NAN);
		*vec_push(pool, &named) = (char *)words;
	}
	if (named.count && named.count <= MOST_MARKS_NAMED)
		chart->note = text_join(pool, &named, " · ");
}

static void put_history(struct document *doc, const struct trend *trend,
			const struct history *history, const struct scale *dates)
{
	struct pool *pool = doc->pool;
	struct chart chart = {
		.caption = pool_printf(
			pool, "%s %s%s", history->subject.label, history->figure,
			history->verdict == GATE_REGRESSION
				? pool_printf(pool, ": %s", trend_verdict_name(trend, history))
				: ""),
		.x = { "Results, in order of time", *dates },
		.y.title = metric_title(pool, history->metric, rate_unit(&history->subject)),
	};

	add_results(pool, &chart, history);
	add_levels(pool, &chart, history);
	chart.y.scale = linear_scale(y_extent(&chart), measure_of(history->metric.kind));
	add_marks(pool, &chart, history);
	put_chart(doc, &chart);
}

/* 0 for a regression, 1 for another figure that changed, and 2 for the rest. */
static unsigned rank_of(const struct history *history)
{
	return history->verdict == GATE_REGRESSION ? 0 : history->levels.count > 1 ? 1 : 2;
}

static void put_histories(struct document *doc, const struct trend *trend)
{
	const char **days = pool_new(doc->pool, const char *, trend->results.count);
	struct scale dates;
	size_t shown = 0;

	vec_for_each(result, &trend->results)
		days[(*result)->index] =
			pool_printf(doc->pool, "%.10s", label_minute((*result)->epoch_ms).text);
	dates = ordinal_scale(days, trend->results.count, AXIS_COLUMNS);
	begin_section(doc, "Histories");
	fputs("<div class=\"columns\">\n", doc->out);
	for (unsigned rank = 0; rank <= 2; rank++)
		vec_for_each(history, &trend->histories)
			if (rank_of(*history) == rank && shown++ < MOST_CHARTS)
				put_history(doc, trend, *history, &dates);
	fputs("</div>\n", doc->out);
	put_left_out(doc, shown, MOST_CHARTS, "charts");
	end_section(doc);
}

static void put_grid(struct document *doc, const char *heading, struct grid grid,
		     const char *const *classes)
{
	if (!grid.rows.count)
		return;
	begin_section(doc, heading);
	put_table(doc, &grid, classes);
	end_section(doc);
}

void put_trend(struct document *doc, const struct trend *trend)
{
	const char **classes = pool_new(doc->pool, const char *, trend->standings.count);

	fprintf(doc->out, "<div class=\"box verdict %s\">", gate_name(trend->verdict));
	put_element(doc, "p class=\"headline\"", trend->headline);
	put_element(doc, "p", trend->method);
	fputs("<ul>", doc->out);
	vec_for_each(note, &trend->notes)
		put_element(doc, "li", *note);
	fputs("</ul></div>\n", doc->out);
	put_grid(doc, "Changes of level", grid_of_trend_changes(doc->pool, trend), NULL);
	put_grid(doc, "Changes of machine or options", grid_of_marks(doc->pool, trend), NULL);
	put_histories(doc, trend);
	for (size_t i = 0; i < trend->standings.count; i++)
		classes[i] = gate_name(trend->standings.items[i].verdict);
	put_grid(doc, "Latest levels", grid_of_standings(doc->pool, trend, false), classes);
}
