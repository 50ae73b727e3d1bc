/* Arranges a sweep for its charts. */
#include "report/html/panels.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "lib/quantity.h"
#include "report/html/chart.h"

/* More than this in one chart are shared out, if there is something to share them by. */
#define FEW_STRANDS 4

/* NaN for a word. */
static double number_in(const char *text)
{
	struct error ignored = { 0 };
	uint64_t size;

	return parse_size(text, 1024, &size, &ignored) ? NAN : (double)size;
}

static bool has_only_numbers(const struct summary *summary, size_t option)
{
	vec_for_each(subject, &summary->subjects) {
		if (isnan(number_in(subject->point.items[option].value)))
			return false;
	}
	return true;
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

/* The count of the values, if the subject's is not among them. */
size_t place_on_axis(const struct sweep_layout *sweep, const struct subject *subject)
{
	size_t i = 0;

	while (i < sweep->values.count &&
	       strcmp(sweep->values.items[i], value_on_axis(sweep, subject)))
		i++;
	return i;
}

static void collect_values(struct sweep_layout *sweep, size_t option)
{
	sweep->axis = option;
	sweep->is_numeric = has_only_numbers(sweep->summary, option);
	sweep->values.count = 0;
	vec_for_each(subject, &sweep->summary->subjects) {
		if (place_on_axis(sweep, subject) == sweep->values.count)
			*vec_push(sweep->pool, &sweep->values) = value_on_axis(sweep, subject);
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
		if (!strcmp(sweep->summary->swept.items[i], "iodepth"))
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

static struct strand *strand_of(struct sweep_layout *sweep, const struct subject *subject,
				size_t shared)
{
	const char *panel_name = words_of(sweep, subject, 0, shared);
	const char *name = words_of(sweep, subject, shared, SIZE_MAX);
	struct panel *home = NULL;
	struct strand *added;

	vec_for_each(panel, &sweep->panels) {
		if (strcmp(panel->name, panel_name))
			continue;
		vec_for_each(strand, &panel->strands) {
			if (!strcmp(strand->name, name))
				return strand;
		}
		if (panel->strands.count < MOST_SERIES)
			home = panel;
	}
	if (!home) {
		home = vec_push(sweep->pool, &sweep->panels);
		*home = (struct panel){ .name = panel_name };
	}
	added = vec_push(sweep->pool, &home->strands);
	added->name = name;
	return added;
}

/* The first `shared` words name the panel. Gives the count of strands in the first. */
static size_t arrange(struct sweep_layout *sweep, size_t shared)
{
	sweep->panels.count = 0;
	vec_for_each(subject, &sweep->summary->subjects) {
		subject_list *list = &strand_of(sweep, subject, shared)->subjects;
		size_t at = list->count, place = place_on_axis(sweep, subject);

		vec_push(sweep->pool, list);
		for (; at && place_on_axis(sweep, list->items[at - 1]) > place; at--)
			list->items[at] = list->items[at - 1];
		list->items[at] = subject;
	}
	return sweep->panels.count ? sweep->panels.items[0].strands.count : 0;
}

static void attach_knees(struct sweep_layout *sweep)
{
	curve_list curves = depth_curves(sweep->pool, sweep->summary);

	vec_for_each(panel, &sweep->panels) {
		vec_for_each(strand, &panel->strands) {
			vec_for_each(curve, &curves) {
				if (curve->subjects.items[0] == strand->subjects.items[0])
					strand->knee = curve;
			}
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

struct sweep_layout lay_out_sweep(struct pool *pool, const struct summary *summary)
{
	struct sweep_layout sweep = { .pool = pool, .summary = summary };
	size_t shared = 0;

	choose_axis(&sweep);
	/* A job that all the strands have is better named once, in the caption. */
	if (summary->swept.count > 1 && is_one_job(summary))
		shared = 1;
	while (arrange(&sweep, shared) > FEW_STRANDS && shared + 1 < summary->swept.count)
		shared++;
	if (!strcmp(summary->swept.items[sweep.axis], "iodepth") && sweep.is_numeric)
		attach_knees(&sweep);
	return sweep;
}
