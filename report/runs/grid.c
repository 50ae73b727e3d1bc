/* Builds the tables, and prints one for a terminal. */
#include "report/runs/grid.h"

#include "report/text.h"

/* A row is built cell by cell. The first one also names the columns. */
struct builder {
	struct pool *pool;
	struct grid grid;
};

static void add_cell(struct builder *b, const char *title, bool is_figure, const char *text)
{
	grid_row *row = &b->grid.rows.items[b->grid.rows.count - 1];

	if (b->grid.rows.count == 1)
		*vec_push(b->pool, &b->grid.columns) = (struct column){ title, is_figure };
	*vec_push(b->pool, row) = pool_strdup(b->pool, text);
}

static void add_median(struct builder *b, const char *title, enum metric_kind kind,
		       const struct spread *spread)
{
	add_cell(b, title, true, spread->count ? label_metric(kind, spread->median).text : "-");
}

static const char *range_of(struct pool *pool, double low, double high)
{
	return pool_printf(pool, "%s to %s", label_change(low).text, label_change(high).text);
}

static void add_subject(struct builder *b, const struct summary *summary,
			const struct subject *subject)
{
	static const struct {
		const char *title;
		struct metric metric;
	} figures[] = {
		{ "bandwidth", { METRIC_BANDWIDTH, 0 } },
		{ "mean lat", { METRIC_MEAN_LATENCY, 0 } },
		{ "p50", { METRIC_PERCENTILE, 50 } },
		{ "p99", { METRIC_PERCENTILE, 99 } },
		{ "p99.9", { METRIC_PERCENTILE, 99.9 } },
	};
	const struct spread iops = spread_of(b->pool, subject, (struct metric){ METRIC_IOPS, 0 });

	(void)vec_push(b->pool, &b->grid.rows);
	add_cell(b, "job", false, subject->point.count ? subject->job : subject->label);
	for (size_t i = 0; i < subject->point.count; i++)
		add_cell(b, subject->point.items[i].name, true, subject->point.items[i].value);
	add_cell(b, "I/O", false, direction_name(subject->direction));
	add_median(b, "IOPS", METRIC_IOPS, &iops);
	if (summary->run_count > 1) {
		add_cell(b, "spread", true,
			 iops.count > 1
				 ? range_of(b->pool, iops.min / iops.median, iops.max / iops.median)
				 : "-");
		add_cell(b, "runs", true, pool_printf(b->pool, "%zu", iops.count));
	}
	for (size_t i = 0; i < ARRAY_SIZE(figures); i++) {
		const struct spread spread = spread_of(b->pool, subject, figures[i].metric);

		add_median(b, figures[i].title, figures[i].metric.kind, &spread);
	}
}

struct grid grid_of_summary(struct pool *pool, const struct summary *summary)
{
	struct builder b = { .pool = pool };

	vec_for_each(subject, &summary->subjects)
		add_subject(&b, summary, subject);
	return b.grid;
}

static void add_shift(struct builder *b, const struct change *change)
{
	const struct shift *shift = &change->shift;

	add_cell(b, "change", true, change->base.count ? label_change(shift->ratio).text : "-");
	add_cell(b, "90% interval", true,
		 shift->bounded ? range_of(b->pool, shift->low, shift->high) : "-");
	add_cell(b, "detectable", true,
		 shift->bounded ? label_change(detectable_ratio(change)).text : "-");
}

struct grid grid_of_changes(struct pool *pool, change_list changes, bool has_base)
{
	struct builder b = { .pool = pool };

	vec_for_each(change, &changes) {
		(void)vec_push(pool, &b.grid.rows);
		add_cell(&b, "job", false, change->subject->label);
		add_cell(&b, "figure", false, figure_name(change).text);
		if (has_base)
			add_median(&b, "base", change->metric.kind, &change->base);
		add_median(&b, has_base ? "new" : "measured", change->metric.kind, &change->new);
		if (has_base)
			add_shift(&b, change);
		add_cell(&b, "fails if", false, change->rule ? change->rule->condition : "");
		add_cell(&b, "verdict", false, gate_name(change->verdict));
	}
	return b.grid;
}

/* In characters, which is near enough to columns. */
static size_t width_of(const char *text)
{
	size_t width = 0;

	for (; *text; text++)
		width += (*text & 0xc0) != 0x80;
	return width;
}

/* The titles, if there is no row. Spaces are held back until some text follows them. */
static void print_row(FILE *out, const struct grid *grid, const size_t *widths, const grid_row *row)
{
	size_t owed = 0;

	for (size_t i = 0; i < grid->columns.count; i++) {
		const struct column *column = &grid->columns.items[i];
		const char *text = row ? row->items[i] : column->title;
		size_t spare = widths[i] - width_of(text);

		if (*text) {
			fprintf(out, "%*s", (int)(owed + (column->is_figure ? spare : 0)), "");
			print_line_text(out, text);
			owed = 0;
		}
		owed += 2 + (*text && column->is_figure ? 0 : spare);
	}
	fputc('\n', out);
}

void grid_print(FILE *out, const struct grid *grid)
{
	struct pool pool = { 0 };
	size_t *widths = pool_new(&pool, size_t, grid->columns.count);

	for (size_t i = 0; i < grid->columns.count; i++) {
		widths[i] = width_of(grid->columns.items[i].title);
		vec_for_each(row, &grid->rows)
			widths[i] = max_u64(widths[i], width_of(row->items[i]));
	}
	if (grid->rows.count)
		print_row(out, grid, widths, NULL);
	vec_for_each(row, &grid->rows)
		print_row(out, grid, widths, row);
	pool_free(&pool);
}
