/* Draws bars and forest plots. Places are percentages, so text keeps its size at any width. */
#include <math.h>

#include "report/html/chart.h"

#define MOST_TICK_LABELS 5

struct extent rows_extent(const struct row_chart *chart)
{
	struct extent extent = { 0 };

	vec_for_each(row, &chart->rows) {
		extent_add(&extent, row->value);
		extent_add(&extent, row->low);
		extent_add(&extent, row->high);
		extent_add(&extent, row->limit);
	}
	return extent;
}

static double place(const struct scale *scale, double value)
{
	return 100 * scale_share(scale, value);
}

static void put_upright(FILE *out, const char *class, double x, int inset)
{
	fprintf(out, "<line class=\"%s\" x1=\"%.1f%%\" x2=\"%.1f%%\" y1=\"%d\" y2=\"%d\"/>", class,
		x, x, inset, 26 - inset);
}

static void put_row(struct document *doc, const struct row_chart *chart, const struct row *row)
{
	const struct scale *scale = &chart->axis.scale;
	FILE *out = doc->out;

	put_element(doc, "span class=\"name\"", row->name);
	fprintf(out, "<svg class=\"%s\" role=\"img\">", row->class);
	put_element(doc, "title", row->tip);
	for (const struct tick *t = scale->ticks; t < scale->ticks + scale->tick_count; t++)
		put_upright(out, t->value == 0 ? "axis" : "grid", place(scale, t->value), 0);
	if (chart->has_bars)
		fprintf(out, "<rect class=\"bar\" y=\"5\" height=\"16\" width=\"%.1f%%\"/>",
			place(scale, row->value));
	else if (row->value > scale->high)
		fputs("<text class=\"title\" x=\"100%\" y=\"17\">▶</text>", out);
	else
		fprintf(out, "<circle class=\"mark\" cx=\"%.1f%%\" cy=\"13\" r=\"4.5\"/>",
			place(scale, row->value));
	if (row->low < row->high) {
		fprintf(out,
			"<line class=\"range\" x1=\"%.1f%%\" x2=\"%.1f%%\" y1=\"13\" y2=\"13\"/>",
			place(scale, row->low), place(scale, row->high));
		/* An end with no cap runs off the chart. */
		if (row->low >= scale->low)
			put_upright(out, "range", place(scale, row->low), 9);
		if (row->high <= scale->high)
			put_upright(out, "range", place(scale, row->high), 9);
	}
	if (isfinite(row->limit))
		put_upright(out, "limit", place(scale, row->limit), 2);
	fputs("</svg>", out);
	put_element(doc, "span class=\"n\"", row->figure);
	fputc('\n', out);
}

static void put_ticks(struct document *doc, const struct axis *axis)
{
	const struct scale *scale = &axis->scale;
	unsigned stride = scale->tick_count > MOST_TICK_LABELS ? 2 : 1, zero = 0;

	for (unsigned i = 0; i < scale->tick_count; i++) {
		if (scale->ticks[i].value == 0)
			zero = i;
	}
	fputs("<span class=\"name\"></span><svg class=\"ticks\" aria-hidden=\"true\">", doc->out);
	for (unsigned i = zero % stride; i < scale->tick_count; i += stride)
		put_element(doc,
			    pool_printf(doc->pool, "text x=\"%.1f%%\" y=\"15\"",
					place(scale, scale->ticks[i].value)),
			    scale->ticks[i].label.text);
	put_element(doc, "text class=\"title\" x=\"50%\" y=\"33\"", axis_title(doc->pool, axis));
	fputs("</svg>", doc->out);
}

void put_row_chart(struct document *doc, const struct row_chart *chart)
{
	if (!chart->rows.count)
		return;
	fputs("<figure>", doc->out);
	put_element(doc, "figcaption", chart->caption);
	fputs("<div class=\"rows\">\n", doc->out);
	vec_for_each(row, &chart->rows)
		put_row(doc, chart, row);
	put_ticks(doc, &chart->axis);
	fputs("</div>\n", doc->out);
	if (chart->note)
		put_note(doc, chart->note);
	fputs("</figure>\n", doc->out);
}
