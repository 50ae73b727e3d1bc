/* The charts of a sweep: curves if an option is a number, and bars if all are words. */
#include <math.h>
#include <stdlib.h>

#include "report/html/panels.h"
#include "report/html/sections.h"

#define MOST_PANELS 6
#define MOST_TAGGED_POINTS 32

static const char *panel_caption(struct pool *pool, const struct panel *panel, const char *y,
				 const char *x)
{
	return caption_of(pool, pool_printf(pool, "%s against %s", y, x),
			  *panel->name ? panel->name : NULL);
}

static bool is_in_knee(const struct sweep_layout *sweep, const struct strand *strand,
		       const struct subject *subject)
{
	uint64_t depth = strtoull(value_on_axis(sweep, subject), NULL, 0);

	return strand->knee && strand->knee->knee_low && depth >= strand->knee->knee_low &&
	       depth <= strand->knee->knee_high;
}

/* Whiskers at one place on the axis would hide each other. */
static double sidestep(const struct sweep_layout *sweep, const struct panel *panel, size_t strand)
{
	const double count = (double)panel->strands.count;

	if (sweep->summary->run_count < 2)
		return 0;
	return ((double)strand - (count - 1) / 2) *
	       fmin(0.012 * (double)sweep->values.count, 0.5 / count);
}

static const char *panel_unit(const struct panel *panel)
{
	const char *unit = NULL;

	vec_for_each(strand, &panel->strands)
		vec_for_each(subject, &strand->subjects)
			unit = joint_rate_unit(unit, *subject);
	return unit;
}

static void put_against_option(struct document *doc, const struct sweep_layout *sweep,
			       const struct panel *panel, enum metric_kind kind)
{
	const struct metric metric = main_metrics[kind];
	struct pool *pool = doc->pool;
	const char *title = metric_title(pool, metric, panel_unit(panel));
	struct chart chart = {
		.caption = panel_caption(pool, panel, title, sweep->axis_name),
		.form = FORM_MARKED_LINES,
		.x = { sweep->axis_name,
		       ordinal_scale(sweep->values.items, sweep->values.count, AXIS_COLUMNS) },
	};

	vec_for_each(strand, &panel->strands) {
		const double aside = sidestep(sweep, panel, chart.series.count);
		struct series *series =
			add_series(pool, &chart, strand->name, look_of(doc, strand->name));

		vec_for_each(subject, &strand->subjects) {
			struct spread spread = spread_of(pool, *subject, metric);
			struct point *point;

			if (!spread.count)
				continue;
			point = add_point(pool, series,
					  (double)place_on_axis(sweep, *subject) + aside,
					  spread.median);
			point->low = spread.min;
			point->high = spread.max;
			point->is_shaded = measure_of(kind) != MEASURE_TIME &&
					   is_in_knee(sweep, strand, *subject);
			if (point->is_shaded)
				chart.note = "The knee lies in the shaded range.";
			point->tip = tip_of(pool, *subject, kind, spread);
		}
	}
	chart.y.title = title;
	chart.y.scale = measure_of(kind) == MEASURE_TIME
				? log_scale(y_extent(&chart), MEASURE_TIME)
				: fitting_y_scale(&chart, measure_of(kind));
	put_chart(doc, &chart);
}

static void put_against_throughput(struct document *doc, const struct sweep_layout *sweep,
				   const struct panel *panel, struct metric throughput)
{
	struct pool *pool = doc->pool;
	struct chart chart = {
		.caption = panel_caption(pool, panel, "Latency", "throughput"),
		.note = pool_printf(pool, "Points are labelled with their %s.", sweep->axis_name),
		.form = FORM_MARKED_LINES,
	};

	vec_for_each(strand, &panel->strands) {
		struct series *series =
			add_series(pool, &chart, strand->name, look_of(doc, strand->name));

		vec_for_each(subject, &strand->subjects) {
			struct spread x = spread_of(pool, *subject, throughput);
			struct spread y =
				spread_of(pool, *subject, main_metrics[METRIC_MEAN_LATENCY]);
			struct point *point;

			if (!x.count || !y.count)
				continue;
			point = add_point(pool, series, x.median, y.median);
			if (strand->subjects.count <= MOST_TAGGED_POINTS)
				point->tag = value_on_axis(sweep, *subject);
			point->tip = pool_printf(pool, "%s: %s at %s", subject_key(pool, *subject),
						 label_metric(METRIC_MEAN_LATENCY, y.median).text,
						 label_metric(throughput.kind, x.median).text);
		}
	}
	chart.x = (struct axis){ metric_title(pool, throughput, panel_unit(panel)),
				 linear_scale(x_extent(&chart), measure_of(throughput.kind)) };
	chart.y = (struct axis){ "Mean latency", log_scale(y_extent(&chart), MEASURE_TIME) };
	put_chart(doc, &chart);
}

/* With one size, IOPS and bandwidth would be the same picture. */
static bool has_several_sizes(const struct panel *panel)
{
	struct extent sizes = { 0 };

	vec_for_each(strand, &panel->strands) {
		vec_for_each(subject, &strand->subjects)
			extent_add(&sizes, mean_block_bytes(*subject));
	}
	return sizes.max > 1.1 * sizes.least_positive;
}

static void put_knees(struct document *doc, const struct panel *panel)
{
	struct pool *pool = doc->pool;
	struct grid grid = { .pool = pool };

	vec_for_each(strand, &panel->strands) {
		if (!strand->knee)
			continue;
		(void)vec_push(pool, &grid.rows);
		add_cell(&grid, "curve", false, strand->knee->name);
		add_cell(&grid, "knee: the least depth with 90% of the best IOPS", false,
			 strand->knee->words);
	}
	if (grid.rows.count)
		put_table(doc, &grid, NULL);
}

static void put_curves(struct document *doc, const struct sweep_layout *sweep,
		       const struct panel *panel)
{
	const bool has_both = has_several_sizes(panel);

	fputs("<div class=\"columns\">\n", doc->out);
	put_against_throughput(doc, sweep, panel,
			       main_metrics[has_both ? METRIC_BANDWIDTH : METRIC_IOPS]);
	put_against_option(doc, sweep, panel, METRIC_IOPS);
	if (has_both)
		put_against_option(doc, sweep, panel, METRIC_BANDWIDTH);
	if (has_both || sweep->panels.count == 1)
		put_against_option(doc, sweep, panel, METRIC_PERCENTILE);
	if (!has_both && sweep->panels.count == 1)
		put_against_option(doc, sweep, panel, METRIC_MEAN_LATENCY);
	fputs("</div>\n", doc->out);
	put_knees(doc, panel);
}

static void put_word_bars(struct document *doc, const struct summary *summary)
{
	named_subjects subjects = { 0 };

	vec_for_each(subject, &summary->subjects)
		if (subjects.count < MOST_CHART_ROWS)
			*vec_push(doc->pool, &subjects) =
				(struct named_subject){ subject_key(doc->pool, subject), subject };
	put_bars(doc, subjects, METRIC_PERCENTILE);
	put_left_out(doc, summary->subjects.count, subjects.count, "bars");
}

void put_sweep_charts(struct document *doc, const struct summary *summary)
{
	struct sweep_layout sweep;

	if (!summary->subjects.count)
		return;
	sweep = lay_out_sweep(doc->pool, summary);
	begin_section(doc, "Sweep");
	if (summary->run_count > 1)
		put_note(doc, pool_printf(doc->pool,
					  "Medians of %zu runs, with whiskers from the lowest to "
					  "the highest.",
					  summary->run_count));
	if (sweep.is_numeric) {
		for (size_t i = 0; i < sweep.panels.count && i < MOST_PANELS; i++)
			put_curves(doc, &sweep, &sweep.panels.items[i]);
		put_left_out(doc, sweep.panels.count, MOST_PANELS, "sets of curves");
	} else {
		put_word_bars(doc, summary);
	}
	end_section(doc);
}
