/* Builds the tables, and prints one for a terminal. */
#include "report/runs/grid.h"

#include <sys/ioctl.h>

#include "report/text.h"

void add_cell(struct grid *grid, const char *title, bool is_figure, const char *text)
{
	grid_row *row = &grid->rows.items[grid->rows.count - 1];

	if (grid->rows.count == 1)
		*vec_push(grid->pool, &grid->columns) = (struct column){ title, is_figure };
	*vec_push(grid->pool, row) = pool_strdup(grid->pool, text);
}

static void add_quoted(struct grid *grid, const char *title, enum metric_kind kind,
		       const struct spread *spread)
{
	add_cell(grid, title, true, spread->count ? label_metric(kind, spread->quoted).text : "-");
}

static const char *range_of(struct pool *pool, double low, double high)
{
	return pool_printf(pool, "%s to %s", label_change(low).text, label_change(high).text);
}

static void add_subject(struct grid *grid, const struct summary *summary, const char *unit,
			const struct subject *subject, const char *direction)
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
		{ "max", { METRIC_MAX_LATENCY, 0 } },
	};
	const struct spread iops = spread_of(grid->pool, subject, main_metrics[METRIC_IOPS]);

	(void)vec_push(grid->pool, &grid->rows);
	add_cell(grid, "job", false, subject->point.count ? subject->job : subject->label);
	for (size_t i = 0; i < subject->point.count; i++)
		add_cell(grid, subject->point.items[i].name, true,
			 subject->runs_once ? "-" : subject->point.items[i].value);
	add_cell(grid, "I/O", false, direction);
	add_cell(grid, unit, true,
		 iops.count ? rate_words(grid->pool, subject, unit, iops.quoted) : "-");
	if (summary->run_count > 1) {
		add_cell(grid, "spread", true,
			 iops.count > 1 ? range_of(grid->pool, iops.min / iops.median,
						   iops.max / iops.median)
					: "-");
		add_cell(grid, "runs", true, pool_printf(grid->pool, "%zu", iops.count));
	}
	for (size_t i = 0; i < ARRAY_SIZE(figures); i++) {
		const struct spread spread = spread_of(grid->pool, subject, figures[i].metric);

		add_quoted(grid, figures[i].title, figures[i].metric.kind, &spread);
	}
}

static struct grid grid_of_subjects(struct pool *pool, const struct summary *summary,
				    bool has_totals)
{
	struct grid grid = { .pool = pool };
	const char *unit = NULL;

	vec_for_each(subject, &summary->subjects)
		unit = joint_rate_unit(unit, subject);
	vec_for_each(subject, &summary->subjects) {
		add_subject(&grid, summary, unit, subject, direction_name(subject->direction));
		if (has_totals && subject->total)
			add_subject(&grid, summary, unit, subject->total, "total");
	}
	return grid;
}

struct grid grid_of_summary(struct pool *pool, const struct summary *summary)
{
	return grid_of_subjects(pool, summary, false);
}

struct grid grid_with_totals(struct pool *pool, const struct summary *summary)
{
	return grid_of_subjects(pool, summary, true);
}

static void add_shift(struct grid *grid, const struct change *change)
{
	const struct shift *shift = &change->shift;

	add_cell(grid, "change", true, change->base.count ? label_change(shift->ratio).text : "-");
	add_cell(grid, "90% interval", true,
		 shift->bounded ? range_of(grid->pool, shift->low, shift->high) : "-");
	add_cell(grid, "detectable", true,
		 shift->bounded ? label_change(detectable_ratio(change)).text : "-");
}

struct grid grid_of_changes(struct pool *pool, change_list changes, bool has_base)
{
	struct grid grid = { .pool = pool };

	vec_for_each(change, &changes) {
		(void)vec_push(pool, &grid.rows);
		add_cell(&grid, "job", false, change->subject->label);
		add_cell(&grid, "figure", false, figure_name(change).text);
		if (has_base)
			add_quoted(&grid, "base", change->metric.kind, &change->base);
		add_quoted(&grid, has_base ? "new" : "measured", change->metric.kind, &change->new);
		if (has_base)
			add_shift(&grid, change);
		add_cell(&grid, "fails if", false, change->rule ? change->rule->condition : "");
		add_cell(&grid, "verdict", false, change_verdict_name(change));
	}
	return grid;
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

		if (!widths[i])
			continue;
		if (*text) {
			fprintf(out, "%*s", (int)(owed + (column->is_figure ? spare : 0)), "");
			print_line_text(out, text);
			owed = 0;
		}
		owed += 2 + (*text && column->is_figure ? 0 : spare);
	}
	fputc('\n', out);
}

/* A terminal that is too narrow for the table goes without some columns, whose width becomes 0. */
static void fit_terminal(FILE *out, const struct grid *grid, size_t *widths)
{
	static const char *const dispensable[] = { "mean lat", "p50", "runs", "p99.9" };
	struct winsize size;
	size_t width = 0;

	if (ioctl(fileno(out), TIOCGWINSZ, &size) || !size.ws_col)
		return;
	for (size_t i = 0; i < grid->columns.count; i++)
		width += widths[i] + (i ? 2 : 0);
	for (size_t d = 0; d < ARRAY_SIZE(dispensable) && width > size.ws_col; d++) {
		for (size_t i = 0; i < grid->columns.count; i++) {
			if (strcmp(grid->columns.items[i].title, dispensable[d]) != 0)
				continue;
			width -= widths[i] + 2;
			widths[i] = 0;
		}
	}
}

void grid_print(FILE *out, const struct grid *grid)
{
	size_t *widths = pool_new(grid->pool, size_t, grid->columns.count);

	for (size_t i = 0; i < grid->columns.count; i++) {
		widths[i] = width_of(grid->columns.items[i].title);
		vec_for_each(row, &grid->rows)
			widths[i] = max_u64(widths[i], width_of(row->items[i]));
	}
	fit_terminal(out, grid, widths);
	if (grid->rows.count)
		print_row(out, grid, widths, NULL);
	vec_for_each(row, &grid->rows)
		print_row(out, grid, widths, row);
}
