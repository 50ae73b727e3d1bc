/* Draws a chart of lines or points as SVG. */
#include "report/html/chart.h"

#include <math.h>

#include "report/text.h"

/* On a linear axis, a series this many times below another cannot be read. */
#define FLATTENING_RATIO 15
#define MOST_LANE_NAME_BYTES 40

/* Outlines, from the centre. */
static const char *const markers[MOST_SERIES] = {
	"m-3.2 0a3.2 3.2 0 1 0 6.4 0a3.2 3.2 0 1 0-6.4 0",
	"m-3-3h6v6h-6z",
	"m0-4.2l4 7h-8z",
	"m0-4.2l4.2 4.2-4.2 4.2-4.2-4.2z",
	"m0 4.2l4-7h-8z",
	"m-1.3-4h2.6v2.7h2.7v2.6h-2.7v2.7h-2.6v-2.7h-2.7v-2.6h2.7z",
	"m4.2 0l-7 4v-8z",
};

unsigned look_of(struct document *doc, const char *name)
{
	const unsigned next = doc->looks.count % MOST_SERIES;
	void **place = table_place(&doc->looks, doc->pool, name);

	if (!*place)
		*place = pool_copy(doc->pool, &next, sizeof(next));
	return *(unsigned *)*place;
}

struct series *add_series(struct pool *pool, struct chart *chart, const char *name, size_t look)
{
	struct series *series = vec_push(pool, &chart->series);

	series->name = name;
	series->look = look % MOST_SERIES;
	return series;
}

struct point *add_point(struct pool *pool, struct series *series, double x, double y)
{
	struct point *point = vec_push(pool, &series->points);

	*point = (struct point){ .x = x, .y = y, .low = y, .high = y };
	return point;
}

struct extent x_extent(const struct chart *chart)
{
	struct extent extent = { 0 };

	vec_for_each(series, &chart->series) {
		vec_for_each(point, &series->points)
			extent_add(&extent, point->x);
	}
	return extent;
}

static void add_heights(struct extent *extent, const struct series *series)
{
	vec_for_each(point, &series->points) {
		extent_add(extent, point->low);
		extent_add(extent, point->high);
	}
}

struct extent y_extent(const struct chart *chart)
{
	struct extent extent = { 0 };

	vec_for_each(series, &chart->series)
		add_heights(&extent, series);
	return extent;
}

struct scale fitting_y_scale(const struct chart *chart, enum measure measure)
{
	struct extent all = y_extent(chart);

	vec_for_each(series, &chart->series) {
		struct extent own = { 0 };

		add_heights(&own, series);
		if (own.max > 0 && own.max * FLATTENING_RATIO < all.max)
			return log_scale(all, measure);
	}
	return linear_scale(all, measure);
}

const char *metric_title(struct pool *pool, struct metric metric, const char *unit)
{
	if (metric.kind >= METRIC_PERCENTILE)
		return pool_printf(pool, "%s latency", metric_name(metric).text);
	if (metric.kind == METRIC_MEAN_LATENCY)
		return "Mean latency";
	return metric.kind == METRIC_IOPS ? unit : "Bandwidth";
}

const char *axis_title(struct pool *pool, const struct axis *axis)
{
	const struct scale *scale = &axis->scale;

	if (scale->unit)
		return pool_printf(pool, "%s (%s%s)", axis->title, scale->unit,
				   scale->is_log ? ", log scale" : "");
	return pool_printf(pool, "%s%s", axis->title, scale->is_log ? " (log scale)" : "");
}

double plot_x(const struct chart *chart, double value)
{
	return PLOT_LEFT + scale_share(&chart->x.scale, value) * (PLOT_RIGHT - PLOT_LEFT);
}

double plot_y(const struct chart *chart, double value)
{
	return PLOT_BOTTOM - scale_share(&chart->y.scale, value) * (PLOT_BOTTOM - PLOT_TOP);
}

static void put_axes(struct document *doc, const struct chart *chart)
{
	const struct scale *x = &chart->x.scale, *y = &chart->y.scale;
	struct pool *pool = doc->pool;

	fputs("<path class=\"grid\" d=\"", doc->out);
	for (unsigned i = 0; i < x->tick_count; i++)
		fprintf(doc->out, "M%.1f %dV%d", plot_x(chart, x->ticks[i].value), PLOT_TOP,
			PLOT_BOTTOM);
	for (unsigned i = 0; i < y->tick_count; i++)
		fprintf(doc->out, "M%d %.1fH%d", PLOT_LEFT, plot_y(chart, y->ticks[i].value),
			PLOT_RIGHT);
	fprintf(doc->out, "\"/><path class=\"axis\" d=\"M%d %dV%dH%d\"/>\n", PLOT_LEFT, PLOT_TOP,
		PLOT_BOTTOM, PLOT_RIGHT);
	for (unsigned i = 0; i < x->tick_count; i++)
		put_element(doc,
			    pool_printf(pool, "text x=\"%.1f\" y=\"%d\"",
					plot_x(chart, x->ticks[i].value), PLOT_BOTTOM + 18),
			    x->ticks[i].label.text);
	for (unsigned i = 0; i < y->tick_count; i++)
		put_element(doc,
			    pool_printf(pool, "text class=\"end\" x=\"%d\" y=\"%.1f\"",
					PLOT_LEFT - 6, plot_y(chart, y->ticks[i].value) + 3.5),
			    y->ticks[i].label.text);
	put_element(doc,
		    pool_printf(pool, "text class=\"title\" x=\"%d\" y=\"%d\"",
				(PLOT_LEFT + PLOT_RIGHT) / 2, PLOT_BOTTOM + 36),
		    axis_title(pool, &chart->x));
	put_element(doc,
		    pool_printf(pool,
				"text class=\"title\" transform=\"rotate(-90)\" x=\"%d\" y=\"11\"",
				-(PLOT_TOP + PLOT_BOTTOM) / 2),
		    axis_title(pool, &chart->y));
	fputc('\n', doc->out);
}

static void put_path(FILE *out, const char *class, const struct chart *chart,
		     const struct series *series, bool only_shaded)
{
	bool is_drawing = false;

	fprintf(out, "<path class=\"%s\" d=\"", class);
	vec_for_each(point, &series->points) {
		bool is_drawn = isfinite(point->y) && (point->is_shaded || !only_shaded);

		/* A stroke of no length still has its round caps. */
		if (is_drawn)
			fprintf(out, "%c%.1f %.1f%s", is_drawing ? 'L' : 'M',
				plot_x(chart, point->x), plot_y(chart, point->y),
				is_drawing || !only_shaded ? "" : "h0");
		is_drawing = is_drawn;
	}
	fputs("\"/>", out);
}

/* A band across the chart for a lone series; among several, bands would hide each other. */
static void put_shading(FILE *out, const struct chart *chart, const struct series *series)
{
	struct extent shaded = { 0 };

	vec_for_each(point, &series->points) {
		if (point->is_shaded)
			extent_add(&shaded, plot_x(chart, point->x));
	}
	if (!shaded.is_set)
		return;
	if (chart->series.count > 1) {
		put_path(out, "halo", chart, series, true);
		return;
	}
	fprintf(out, "<path class=\"area\" d=\"M%.1f %dH%.1fV%dH%.1fz\"/>",
		fmax(shaded.min - 10, PLOT_LEFT), PLOT_TOP, fmin(shaded.max + 10, PLOT_RIGHT),
		PLOT_BOTTOM, fmax(shaded.min - 10, PLOT_LEFT));
}

/* No line shows such a point. */
static bool is_alone(const struct series *series, const struct point *point)
{
	const struct point *first = series->points.items;

	return (point == first || !isfinite(point[-1].y)) &&
	       (point == first + series->points.count - 1 || !isfinite(point[1].y));
}

static void put_mark(struct document *doc, const struct chart *chart, const struct series *series,
		     const struct point *point)
{
	double x = plot_x(chart, point->x);

	if (point->low < point->high)
		fprintf(doc->out, "<path class=\"range\" d=\"M%.1f %.1fh6m-3 0V%.1fm-3 0h6\"/>",
			x - 3, plot_y(chart, point->low), plot_y(chart, point->high));
	fprintf(doc->out, "<path class=\"mark\" d=\"M%.1f %.1f%s\">", x, plot_y(chart, point->y),
		markers[series->look]);
	if (point->tip)
		put_element(doc, "title", point->tip);
	fputs("</path>", doc->out);
}

static void put_series(struct document *doc, const struct chart *chart, const struct series *series)
{
	fprintf(doc->out, "<g class=\"s%u\">", series->look);
	put_element(doc, "title", series->name);
	put_shading(doc->out, chart, series);
	if (chart->form == FORM_AREAS || chart->form == FORM_LANES)
		put_path(doc->out, "area", chart, series, false);
	put_path(doc->out, "line", chart, series, false);
	vec_for_each(point, &series->points) {
		if (isfinite(point->y) &&
		    (chart->form == FORM_MARKED_LINES || point->tip || is_alone(series, point)))
			put_mark(doc, chart, series, point);
	}
	fputs("</g>\n", doc->out);
}

/* On the side that is further from its peak. */
static void put_lane_name(struct document *doc, const struct chart *chart,
			  const struct series *series)
{
	const struct point *peak = series->points.items;
	bool is_right;

	vec_for_each(point, &series->points)
		peak = point->y > peak->y ? point : peak;
	is_right = scale_share(&chart->x.scale, peak->x) < 0.5;
	put_element(doc,
		    pool_printf(doc->pool, "text class=\"tag %s\" x=\"%d\" y=\"%.1f\"",
				is_right ? "end" : "start", is_right ? PLOT_RIGHT : PLOT_LEFT + 5,
				plot_y(chart, (series->points.items[0].y + peak->y) / 2) + 3.5),
		    shortened(series->name, MOST_LANE_NAME_BYTES).text);
}

static bool has_tips(const struct series *series)
{
	vec_for_each(point, &series->points) {
		if (point->tip)
			return true;
	}
	return false;
}

static void put_legend(struct document *doc, const struct chart *chart)
{
	fputs("<ul class=\"legend\">", doc->out);
	vec_for_each(series, &chart->series) {
		fprintf(doc->out,
			"<li><svg class=\"s%u\" width=\"30\" height=\"10\" aria-hidden=\"true\">"
			"<path class=\"line\" d=\"M0 5H30\"/>",
			series->look);
		if (chart->form == FORM_MARKED_LINES || has_tips(series))
			fprintf(doc->out, "<path class=\"mark\" d=\"M15 5%s\"/>",
				markers[series->look]);
		fputs("</svg>", doc->out);
		print_markup_text(doc->out, series->name);
		fputs("</li>", doc->out);
	}
	fputs("</ul>\n", doc->out);
}

void put_chart(struct document *doc, const struct chart *chart)
{
	if (!y_extent(chart).is_set)
		return;
	fputs(chart->form == FORM_LANES ? "<figure class=\"lanes\">" : "<figure>", doc->out);
	put_element(doc, "figcaption", chart->caption);
	fprintf(doc->out, "<svg class=\"chart\" viewBox=\"0 0 %d %d\" role=\"img\" aria-label=\"",
		PICTURE_WIDTH, PICTURE_HEIGHT);
	print_markup_text(doc->out, chart->caption);
	fputs("\">\n", doc->out);
	put_axes(doc, chart);
	vec_for_each(series, &chart->series) {
		put_series(doc, chart, series);
		if (chart->form == FORM_LANES)
			put_lane_name(doc, chart, series);
	}
	if (chart->form == FORM_MARKED_LINES)
		put_tags(doc, chart);
	fputs("</svg>\n", doc->out);
	if (chart->form != FORM_LANES)
		put_legend(doc, chart);
	if (chart->note)
		put_note(doc, chart->note);
	fputs("</figure>\n", doc->out);
}
