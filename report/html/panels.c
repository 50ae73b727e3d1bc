/* Arranges a sweep for its charts. */
#include "report/html/panels.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "lib/quantity.h"
#include "lib/table.h"

/* More than this in one chart are shared out, if there is something to share them by. */
#define FEW_STRANDS 4

/* NaN for a word. */
static double number_in(const char *text)
{
	struct error ignored = { 0 };
	uint64_t size;

	return parse_size(text, 1024, &size, &ignored) ? NAN : (double)size;
}

static int by_number(const void *a, const void *b)
{
	double x = number_in(*(const char *const *)a), y = number_in(*(const char *const *)b);

	return (x > y) - (x < y);
}

const char *value_on_axis(const struct sweep_layout *sweep, const struct subject *subject)
{
	return subject->point.items[sweep->axis].value;
}

size_t place_on_axis(const struct sweep_layout *sweep, const struct subject *subject)
{
	size_t place = 0;

	while (strcmp(sweep->values.items[place], value_on_axis(sweep, subject)) != 0)
		place++;
	return place;
}

static void collect_values(struct sweep_layout *sweep, size_t option)
{
	struct table known = { 0 };

	sweep->axis = option;
	sweep->axis_name = sweep->summary->swept.items[option];
	sweep->is_numeric = true;
	sweep->values.count = 0;
	vec_for_each(subject, &sweep->summary->subjects) {
		const char *value = value_on_axis(sweep, subject);

		sweep->is_numeric &= !isnan(number_in(value));
		if (table_add(&known, sweep->pool, value))
			*vec_push(sweep->pool, &sweep->values) = value;
	}
	if (sweep->is_numeric && sweep->values.count)
		qsort(sweep->values.items, sweep->values.count, sizeof(const char *), by_number);
}

/* The depth if it varies, or else the number with the most values, or else the last option. */
static void choose_axis(struct sweep_layout *sweep)
{
	const size_t count = sweep->summary->swept.count;
	size_t best = count - 1, most = 2;

	for (size_t i = 0; i < count; i++) {
		collect_values(sweep, i);
		if (!sweep->is_numeric || sweep->values.count < 2)
			continue;
		if (!strcmp(sweep->axis_name, "iodepth"))
			return;
		if (sweep->values.count >= most) {
			best = i;
			most = sweep->values.count;
		}
	}
	collect_values(sweep, best);
}

/* The job and direction, and then each option but the axis. This gives a range of them. */
static const char *words_of(const struct sweep_layout *sweep, const struct subject *subject,
			    size_t from, size_t to)
{
	struct pool *pool = sweep->pool;
	const char *text = "";
	size_t word = 0;

	if (from == 0 && to > 0)
		text = pool_printf(pool, "%s %s", subject->job, direction_name(subject->direction));
	for (size_t i = 0; i < subject->point.count; i++) {
		if (i != sweep->axis && ++word >= from && word < to)
			text = pool_printf(pool, "%s%s%s=%s", text, *text ? ", " : "",
					   subject->point.items[i].name,
					   subject->point.items[i].value);
	}
	return text;
}

/* Adds the strand if it is new. Of the panels of one name, all but the last are full. */
static struct strand *strand_of(struct sweep_layout *sweep, const struct subject *subject,
				size_t shared)
{
	const char *panel_name = words_of(sweep, subject, 0, shared);
	const char *name = words_of(sweep, subject, shared, SIZE_MAX);
	struct panel *last = NULL;

	vec_for_each(panel, &sweep->panels) {
		if (strcmp(panel->name, panel_name) != 0)
			continue;
		vec_for_each(strand, &panel->strands)
			if (!strcmp(strand->name, name))
				return strand;
		last = panel;
	}
	if (!last || last->strands.count == MOST_SERIES) {
		last = vec_push(sweep->pool, &sweep->panels);
		last->name = panel_name;
	}
	vec_push(sweep->pool, &last->strands)->name = name;
	return &last->strands.items[last->strands.count - 1];
}

/* The first `shared` words name the panel. Gives the count of strands in the first. */
static size_t arrange(struct sweep_layout *sweep, size_t shared)
{
	memset(&sweep->panels, 0, sizeof(sweep->panels));
	vec_for_each(subject, &sweep->summary->subjects)
		strand_of(sweep, subject, shared);
	return sweep->panels.count ? sweep->panels.items[0].strands.count : 0;
}

/* In the order of the axis. A strand has the knee of the curve that starts where it does. */
static void fill_strands(struct sweep_layout *sweep, size_t shared)
{
	curve_list curves = { 0 };

	if (!strcmp(sweep->axis_name, "iodepth") && sweep->is_numeric)
		curves = depth_curves(sweep->pool, sweep->summary);
	vec_for_each(value, &sweep->values) {
		vec_for_each(subject, &sweep->summary->subjects) {
			struct strand *strand;

			if (strcmp(value_on_axis(sweep, subject), *value) != 0)
				continue;
			strand = strand_of(sweep, subject, shared);
			vec_for_each(curve, &curves)
				if (!strand->subjects.count && curve->subjects.items[0] == subject)
					strand->knee = curve;
			*vec_push(sweep->pool, &strand->subjects) = subject;
		}
	}
}

static bool is_one_job(const struct summary *summary)
{
	const struct subject *first = summary->subjects.items;

	vec_for_each(subject, &summary->subjects) {
		if (subject->direction != first->direction || strcmp(subject->job, first->job))
			return false;
	}
	return true;
}

/* A job that ran once has no place on an axis. */
static const struct summary *only_points(struct pool *pool, const struct summary *summary)
{
	struct summary points = { .swept = summary->swept, .run_count = summary->run_count };

	vec_for_each(subject, &summary->subjects)
		if (!subject->runs_once)
			*vec_push(pool, &points.subjects) = *subject;
	return pool_copy(pool, &points, sizeof(points));
}

struct sweep_layout lay_out_sweep(struct pool *pool, const struct summary *summary)
{
	struct sweep_layout sweep = { .pool = pool, .summary = only_points(pool, summary) };
	size_t shared = 0;

	choose_axis(&sweep);
	/* A job that all the strands have is better named once, in the caption. */
	if (summary->swept.count > 1 && is_one_job(sweep.summary))
		shared = 1;
	while (arrange(&sweep, shared) > FEW_STRANDS && shared + 1 < summary->swept.count)
		shared++;
	fill_strands(&sweep, shared);
	return sweep;
}
