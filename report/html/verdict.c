/* The verdict of a comparison or of limits, and the evidence for it. */
#include <math.h>

#include "report/html/sections.h"
#include "report/html/subjects.h"

#define MOST_NOTES 20
#define MOST_SIDE_CHANGES 4
/* One wild figure must not squeeze the others out of sight. */
#define WIDEST_PERCENT 150.0
#define WIDEST_ESTIMATE_PERCENT 400.0

/* At most so many of the changes: the gravest, in their own order. */
static change_list gravest(struct pool *pool, change_list changes, size_t most)
{
	size_t room[GATE_REGRESSION + 1] = { 0 };
	change_list kept = { 0 };

	vec_for_each(change, &changes)
		room[change->verdict]++;
	for (size_t gate = ARRAY_SIZE(room); gate--;) {
		room[gate] = min_u64(room[gate], most);
		most -= room[gate];
	}
	vec_for_each(change, &changes) {
		if (room[change->verdict]) {
			room[change->verdict]--;
			*vec_push(pool, &kept) = *change;
		}
	}
	return kept;
}

static const char *class_of(enum gate gate)
{
	return gate == GATE_UNJUDGED ? "unjudged" : gate_name(gate);
}

static void put_changes(struct document *doc, const struct comparison *comparison)
{
	change_list kept = gravest(doc->pool, comparison->changes, MOST_TABLE_ROWS);
	struct grid grid = grid_of_changes(doc->pool, kept, comparison->request.base.name);
	const char **classes = pool_new(doc->pool, const char *, kept.count);

	for (size_t i = 0; i < kept.count; i++)
		classes[i] = class_of(kept.items[i].verdict);
	put_table(doc, &grid, classes);
	put_left_out(doc, comparison->changes.count, kept.count, "rows, the least grave");
}

static double percent_of_ratio(double ratio)
{
	return 100 * (ratio - 1);
}

static struct row row_of_change(struct pool *pool, const struct change *change)
{
	const struct shift *shift = &change->shift;
	struct row row = {
		.name = pool_printf(pool, "%s %s", change->subject->label,
				    figure_name(change).text),
		.class = class_of(change->verdict),
		.figure = pool_printf(pool, "%s %s", change_verdict_name(change),
				      label_change(shift->ratio).text),
		.value = percent_of_ratio(shift->ratio),
		.limit = change->rule && change->rule->is_relative
				 ? percent_of_ratio(change->rule->limit)
				 : NAN,
	};

	row.tip = caption_of(pool, row.name, shift_words(pool, shift));
	if (shift->bounded) {
		row.low = percent_of_ratio(shift->low);
		row.high = percent_of_ratio(shift->high);
	}
	return row;
}

static void put_forest(struct document *doc, const struct comparison *comparison)
{
	change_list kept = gravest(doc->pool, comparison->changes, MOST_CHART_ROWS);
	struct row_chart chart = {
		.caption = "Changes",
		.note = "A dot is the estimate and a line its interval. A dashed mark is the "
			"threshold of the rule. Grey figures are not judged.",
		.axis.title = "Change from the base",
	};
	struct extent extent;
	double widest = WIDEST_PERCENT;

	vec_for_each(change, &kept) {
		struct row row = row_of_change(doc->pool, change);

		if (!change->base.count || !change->new.count || !isfinite(row.value))
			continue;
		*vec_push(doc->pool, &chart.rows) = row;
		widest = fmax(widest, fmax(fmin(row.value, WIDEST_ESTIMATE_PERCENT), row.limit));
	}
	extent = rows_extent(&chart);
	extent.max = fmin(extent.max, widest);
	chart.axis.scale = linear_scale(extent, MEASURE_CHANGE);
	put_row_chart(doc, &chart);
	put_left_out(doc, comparison->changes.count, kept.count, "changes, the least grave");
}

void put_verdict(struct document *doc, const struct comparison *comparison)
{
	fprintf(doc->out, "<div class=\"box verdict %s\">", class_of(comparison->verdict));
	put_element(doc, "p class=\"headline\"", comparison->headline);
	put_element(doc, "p", pool_printf(doc->pool, "Judged on %s.", comparison->method));
	fputs("<ul>", doc->out);
	for (size_t i = 0; i < comparison->notes.count && i < MOST_NOTES; i++)
		put_element(doc, "li", comparison->notes.items[i]);
	fputs("</ul>", doc->out);
	put_left_out(doc, comparison->notes.count, MOST_NOTES, "notes");
	fputs("</div>\n", doc->out);
}

void put_judged_figures(struct document *doc, const struct comparison *comparison)
{
	put_changes(doc, comparison);
	if (comparison->request.base.name)
		put_forest(doc, comparison);
}

static void add_runs(struct pool *pool, struct chart *chart, const char *name,
		     const struct change *change, struct spread spread)
{
	struct series *series = add_series(pool, chart, name, chart->series.count);

	for (size_t i = 0; i < spread.count; i++)
		add_point(pool, series, (double)i, spread.values[i])->tip =
			pool_printf(pool, "Run %zu: %s", i + 1,
				    label_metric(change->metric.kind, spread.values[i]).text);
}

static void put_runs(struct document *doc, const struct comparison_request *request,
		     const struct change *change)
{
	const size_t count = max_u64(change->base.count, change->new.count);
	struct pool *pool = doc->pool;
	const char *title = metric_title(pool, change->metric, rate_unit(change->subject));
	const char **numbers = pool_new(pool, const char *, count);
	struct chart chart = {
		.caption = caption_of(pool, pool_printf(pool, "%s of each run", title),
				      subject_key(pool, change->subject)),
	};

	for (size_t i = 0; i < count; i++)
		numbers[i] = pool_printf(pool, "%zu", i + 1);
	add_runs(pool, &chart, caption_of(pool, "base", request->base.name), change, change->base);
	add_runs(pool, &chart, caption_of(pool, "new", request->new.name), change, change->new);
	chart.x = (struct axis){ request->paired ? "Pair" : "Run",
				 ordinal_scale(numbers, count, AXIS_COLUMNS) };
	chart.y = (struct axis){ title, fitting_y_scale(&chart, measure_of(change->metric.kind)) };
	put_chart(doc, &chart);
}

static void put_tails(struct document *doc, const struct comparison_request *request,
		      const struct change *change)
{
	struct pool *pool = doc->pool;
	struct chart chart = {
		.caption = caption_of(pool, "Tail latency", subject_key(pool, change->subject)),
	};

	if (change->base_subject)
		add_tail(pool, &chart, change->base_subject,
			 caption_of(pool, "base", request->base.name), 0);
	add_tail(pool, &chart, change->subject, caption_of(pool, "new", request->new.name), 1);
	put_tail_chart(doc, &chart);
}

/* With one block size, bandwidth would be the picture of IOPS again. */
static bool repeats_iops(const struct change *change, const struct change *before)
{
	return before && before->subject == change->subject && before->metric.kind == METRIC_IOPS &&
	       change->metric.kind == METRIC_BANDWIDTH && before->verdict == change->verdict;
}

/* Those that a rule covers, even if the runs were too few for it. */
static change_list only_ruled(struct pool *pool, const struct comparison *comparison)
{
	change_list ruled = { 0 };
	const struct change *before = NULL;

	vec_for_each(change, &comparison->changes) {
		if (change->rule && !repeats_iops(change, before))
			*vec_push(pool, &ruled) = *change;
		before = change;
	}
	return ruled;
}

static bool has_several_runs(const struct change *change)
{
	return change->base.count > 1 || change->new.count > 1;
}

void put_sides(struct document *doc, const struct comparison *comparison)
{
	const struct comparison_request *request = &comparison->request;
	change_list ruled = only_ruled(doc->pool, comparison);
	change_list kept = gravest(doc->pool, ruled, MOST_SIDE_CHANGES);
	bool has_any = false;

	vec_for_each(change, &kept)
		has_any |= has_several_runs(change) || has_distribution(change->subject);
	if (!has_any)
		return;
	begin_section(doc, "Both sides");
	fputs("<div class=\"columns\">\n", doc->out);
	for (size_t i = 0; i < kept.count; i++) {
		const struct change *change = &kept.items[i];

		if (has_several_runs(change))
			put_runs(doc, request, change);
		if (i + 1 == kept.count || change[1].subject != change->subject)
			put_tails(doc, request, change);
	}
	fputs("</div>\n", doc->out);
	put_left_out(doc, ruled.count, MOST_SIDE_CHANGES, "judged figures, the least grave");
	end_section(doc);
}
