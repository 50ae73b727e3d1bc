/*
 * Each depth has the median of its IOPS and a standard error, both in logarithms. The range starts
 * at the first depth that is not surely short of 90% of the best, and ends at the first that
 * surely reaches it.
 */
#include "report/runs/knee.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "lib/quantity.h"
#include "lib/table.h"
#include "stats/ranks.h"

#define KNEE_SHARE 0.9
#define FEWEST_DEPTHS 3
#define FEWEST_PASSES 3
/* The deep end of a range, over its shallow end. */
#define WIDEST_RANGE 4
/* A smaller gain over the last quarter of the depths is a plateau. */
#define LEAST_RISE 1.05
/* Standard errors that make a difference sure: one-sided, at 95%. */
#define SURE 1.645
/* For normal noise: its deviation over the median step between two values. */
#define DEVIATION_PER_STEP 1.048
/* The standard error of the median of a few values, over that of their mean. */
#define MEDIAN_PENALTY 1.2

struct member {
	uint64_t depth;
	const struct subject *subject;
};

typedef VEC(struct member) member_list;

/* One depth, however it was spelt. */
struct level {
	uint64_t depth;
	VEC(double) logs;
	double centre, step, error;
};

typedef VEC(struct level) level_list;

static level_list levels_of(struct pool *pool, const member_list *members)
{
	level_list levels = { 0 };
	struct level *level = NULL;

	vec_for_each(member, members) {
		if (!level || level->depth != member->depth) {
			level = vec_push(pool, &levels);
			level->depth = member->depth;
		}
		vec_for_each(reading, &member->subject->readings)
			if (reading->ios_per_sec > 0)
				*vec_push(pool, &level->logs) = log(reading->ios_per_sec);
	}
	return levels;
}

/* A few passes can agree by luck, so no depth is taken to be quieter than the whole curve. */
static void measure_levels(struct pool *pool, level_list levels)
{
	VEC(double) steps = { 0 };
	double usual_step;

	vec_for_each(level, &levels) {
		const double *logs = level->logs.items;
		const size_t count = level->logs.count;

		for (size_t i = 0; i < count; i++)
			*vec_push(pool, &steps) = fabs(logs[i] - logs[(i + 1) % count]);
		level->centre = median_of(logs, count);
		level->step = median_of(steps.items + steps.count - count, count);
	}
	usual_step = median_of(steps.items, steps.count);
	vec_for_each(level, &levels)
		level->error = MEDIAN_PENALTY * DEVIATION_PER_STEP * fmax(level->step, usual_step) /
			       sqrt((double)level->logs.count);
}

/* Whether a's IOPS is surely more than so many times b's. */
static bool exceeds(const struct level *a, double times, const struct level *b)
{
	return a->centre - b->centre - log(times) > SURE * hypot(a->error, b->error);
}

static const struct level *best_but(level_list levels, const struct level *left_out)
{
	const struct level *best = &levels.items[left_out == levels.items];

	vec_for_each(level, &levels)
		if (level != left_out && level->centre > best->centre)
			best = level;
	return best;
}

/* Depths in small steps differ little from their neighbours, so this looks further back. */
static bool still_rises(level_list levels)
{
	const struct level *last = &levels.items[levels.count - 1], *earlier = last - 1;

	while (earlier > levels.items && (double)earlier->depth > 0.75 * (double)last->depth)
		earlier--;
	return exceeds(last, LEAST_RISE, earlier);
}

/* When even the quietest depth is unsure by the whole 10%, a narrow range is mere luck. */
static bool noise_hides_knee(level_list levels)
{
	vec_for_each(level, &levels)
		if (SURE * level->error < -log(KNEE_SHARE))
			return false;
	return true;
}

static const char *place_knee(struct pool *pool, level_list levels, struct curve *curve)
{
	const struct level *first = levels.items, *last = first + levels.count - 1;
	const struct level *best = best_but(levels, NULL), *second = best_but(levels, best);
	const struct level *low = first, *high = first;
	bool some_fall_short = false;

	if (still_rises(levels) && !exceeds(best, 1, last))
		return "none: IOPS is still rising; sweep deeper";
	vec_for_each(level, &levels)
		some_fall_short |= exceeds(best, 1 / KNEE_SHARE, level);
	while (exceeds(best, 1 / KNEE_SHARE, low))
		low++;
	while (high < last && !exceeds(high, KNEE_SHARE, high == best ? second : best))
		high++;

	if (high == first)
		return some_fall_short ? "none: a deeper queue only loses IOPS"
				       : "none: depth makes no difference";
	if (!some_fall_short)
		return "none: no difference between the depths stands out from the noise";
	if (low == first || high == last || high < low || high->depth > WIDEST_RANGE * low->depth ||
	    noise_hides_knee(levels))
		return "none: too noisy to place; raise --repeat or runtime";
	curve->knee_low = low->depth;
	curve->knee_high = high->depth;
	if (low == high)
		return pool_printf(pool, "depth %" PRIu64, low->depth);
	return pool_printf(pool, "depth %" PRIu64 " to %" PRIu64, low->depth, high->depth);
}

static const char *find_knee(struct pool *pool, level_list levels, struct curve *curve)
{
	size_t passes = SIZE_MAX;

	if (levels.count < FEWEST_DEPTHS)
		return "none: too few depths; sweep at least 3";
	vec_for_each(level, &levels)
		passes = min_u64(passes, level->logs.count);
	if (passes < FEWEST_PASSES)
		return passes == 2 ? "none: two passes cannot show the noise; use --repeat=5"
				   : "none: one pass cannot show the noise; use --repeat=5";
	measure_levels(pool, levels);
	return place_knee(pool, levels, curve);
}

static const char *label_without(struct pool *pool, const struct subject *subject, size_t axis)
{
	const char *others = NULL;

	for (size_t i = 0; i < subject->point.count; i++)
		if (i != axis)
			others = pool_printf(pool, "%s%s%s=%s", others ? others : "",
					     others ? " " : "", subject->point.items[i].name,
					     subject->point.items[i].value);
	return others ? pool_printf(pool, "%s (%s)", subject->job, others) : subject->job;
}

static const char *name_without(struct pool *pool, const struct subject *subject, size_t axis)
{
	return pool_printf(pool, "%s %s", label_without(pool, subject, axis),
			   direction_name(subject->direction));
}

static int by_depth(const void *a, const void *b)
{
	const struct member *x = a, *y = b;

	if (x->depth != y->depth)
		return x->depth > y->depth ? 1 : -1;
	return (x->subject > y->subject) - (x->subject < y->subject);
}

static struct curve curve_of(struct pool *pool, member_list *members, size_t axis)
{
	const struct subject *first = members->items->subject;
	struct curve curve = { .label = label_without(pool, first, axis),
			       .direction = first->direction };

	qsort(members->items, members->count, sizeof(struct member), by_depth);
	vec_for_each(member, members)
		*vec_push(pool, &curve.subjects) = member->subject;
	curve.name = name_without(pool, first, axis);
	curve.words = find_knee(pool, levels_of(pool, members), &curve);
	return curve;
}

curve_list depth_curves(struct pool *pool, const struct summary *summary)
{
	VEC(member_list *) families = { 0 };
	struct table by_name = { 0 };
	curve_list curves = { 0 };
	size_t axis = 0;

	while (axis < summary->swept.count && strcmp(summary->swept.items[axis], "iodepth") != 0)
		axis++;
	if (axis == summary->swept.count)
		return curves;

	vec_for_each(subject, &summary->subjects) {
		struct error err;
		uint64_t depth;
		void **place;

		if (subject->direction == DIRECTION_SYNC ||
		    parse_size(subject->point.items[axis].value, 1024, &depth, &err))
			continue;
		place = table_place(&by_name, pool, name_without(pool, subject, axis));
		if (!*place)
			*place = *vec_push(pool, &families) = pool_new(pool, member_list, 1);
		*vec_push(pool, (member_list *)*place) = (struct member){ depth, subject };
	}
	vec_for_each(members, &families)
		*vec_push(pool, &curves) = curve_of(pool, *members, axis);
	return curves;
}
