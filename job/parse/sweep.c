/* Reads the axes of a sweep, and lists its points. */
#include "job/parse/sweep.h"

#include <inttypes.h>

#include "job/parse/values.h"
#include "lib/quantity.h"

#define ORIGIN "--sweep"

/* The value is NULL if there is no "=". */
static int split(struct pool *pool, const char *text, const struct option_row **row,
		 const char **value, struct error *err)
{
	const char *equals = strchr(text, '=');
	const char *name = text_trim(pool_strndup(pool, text, strcspn(text, "=")));

	*row = option_find(name + strspn(name, "-"));
	*value = equals ? text_trim(pool_strdup(pool, equals + 1)) : NULL;
	return *row ? 0 : option_unknown(name, NULL, err);
}

int setting_parse(struct pool *pool, struct expansion *expansion, const char *text,
		  const char *origin, struct setting *setting, struct error *err)
{
	const struct option_row *row;
	const char *value;

	return split(pool, text, &row, &value, err)
		       ? -1
		       : setting_make(pool, expansion, row, value, origin, setting, err);
}

/* In the largest unit that keeps it whole. */
static char *spell(struct pool *pool, uint64_t number, bool is_time, bool has_unit)
{
	static const char *const sizes[] = { "", "k", "m", "g", "t", "p", NULL };
	static const char *const times[] = { "ns", "us", "ms", "s", NULL };
	const char *const *unit = is_time ? times : sizes;
	const uint64_t step = is_time ? 1000 : KIB;

	for (; has_unit && number && number % step == 0 && unit[1]; unit++)
		number /= step;
	return pool_printf(pool, "%" PRIu64 "%s", number, *unit);
}

static int read_end(const char *text, uint64_t unit_ns, uint64_t *number, struct error *err)
{
	return unit_ns ? parse_time(text, unit_ns, number, err)
		       : parse_size(text, 1024, number, err);
}

/* Some options take FIRST-LAST as one value, as bsrange and cpus_allowed do. These never do. */
static bool takes_no_range(const struct option_row *row)
{
	static const struct value_type *const types[] = {
		&number_value,	 &numbers_value,    &block_sizes_value,	 &amount_value,
		&job_size_value, &complement_value, &at_least_one_value, &signed_value,
		&time_value,	 &times_value,
	};

	for (size_t i = 0; i < ARRAY_SIZE(types); i++)
		if (row->type == types[i])
			return true;
	return false;
}

/* Whether the item is two numbers around the mark. */
static bool read_ends(struct pool *pool, const char *item, const char *mark, uint64_t unit_ns,
		      uint64_t *first, uint64_t *last)
{
	const char *at = strstr(item, mark);
	struct error ignored;

	return at &&
	       !read_end(pool_strndup(pool, item, (size_t)(at - item)), unit_ns, first, &ignored) &&
	       !read_end(at + strlen(mark), unit_ns, last, &ignored);
}

/* Anything but two numbers around ".." is one value, as ../data is. */
static int expand(struct pool *pool, const struct option_row *row, char *item, text_list *values,
		  struct error *err)
{
	const bool has_unit = strpbrk(item, "kKmMgGtTpPsShH");
	const uint64_t unit_ns = has_unit ? row->unit_ns : 0;
	uint64_t number, last;

	if (takes_no_range(row) && read_ends(pool, item, "-", unit_ns, &number, &last))
		return fail(err, EINVAL, "a range is written with two dots; did you mean %s?",
			    text_replace(pool, item, "-", ".."));
	if (!read_ends(pool, item, "..", unit_ns, &number, &last)) {
		*vec_push(pool, values) = item;
		return *item ? 0 : fail(err, EINVAL, "a value is missing");
	}
	if (number > last)
		return fail(err, EINVAL, "the range %s must rise: put the smaller number first",
			    item);
	for (;; number = min_u64(
			max_u64(add_saturating(number, number), max_u64(unit_ns * !number, 1)),
			last)) {
		*vec_push(pool, values) = spell(pool, number, unit_ns, has_unit);
		if (number == last)
			return 0;
	}
}

/* Moves the text past "SECTION:". Only a colon before the "=" counts, since values have them too.
 */
static int read_section(struct pool *pool, struct sweep *sweep, const char **text,
			struct error *err)
{
	const char *colon = memrchr(*text, ':', strcspn(*text, "="));
	const char *name =
		colon ? text_trim(pool_strndup(pool, *text, (size_t)(colon - *text))) : NULL;

	if (name && !*name)
		return fail(err, EINVAL, "the section's name is missing before the colon");
	if (sweep->axes.count && strcmp(name ?: "", sweep->section ?: "") != 0)
		return fail(
			err, EINVAL,
			"every --sweep must name the same section, or none; an earlier one names %s",
			sweep->section ?: "none");
	sweep->section = name;
	*text = colon ? colon + 1 : *text;
	return 0;
}

int sweep_add_axis(struct pool *pool, struct expansion *expansion, struct sweep *sweep,
		   const char *text, struct error *err)
{
	text_list items, values = { 0 };
	const struct option_row *row;
	setting_list axis = { 0 };
	struct table seen = { 0 };
	const char *list;

	if (read_section(pool, sweep, &text, err) || split(pool, text, &row, &list, err))
		return -1;
	if (sweep->section && text_has_word("name stonewall wait_for", row->name))
		return fail(err, EINVAL, "%s cannot be swept in one section", row->name);
	if (!list)
		return fail(err, EINVAL, "give the values too, as in bs=4k,64k or iodepth=1..128");
	vec_for_each(other, &sweep->axes)
		if (other->items->row == row)
			return fail(err, EINVAL, "%s is swept twice; give its values in one list",
				    row->name);
	items = text_split(pool, list, ",");
	vec_for_each(item, &items)
		if (expand(pool, row, *item, &values, err))
			return -1;
	if (values.count * sweep_points(sweep) > MOST_POINTS)
		return fail(err, EINVAL, "a sweep may have at most %d points", MOST_POINTS);
	vec_for_each(value, &values)
		if (table_add(&seen, pool, *value) &&
		    setting_make(pool, expansion, row, *value, ORIGIN, vec_push(pool, &axis), err))
			return -1;
	*vec_push(pool, &sweep->axes) = axis;
	return 0;
}

size_t sweep_points(const struct sweep *sweep)
{
	size_t points = 1;

	vec_for_each(axis, &sweep->axes)
		points *= axis->count;
	return points;
}

setting_list sweep_point(struct pool *pool, const struct sweep *sweep, size_t point)
{
	size_t period = sweep_points(sweep);
	setting_list settings = { 0 };

	vec_for_each(axis, &sweep->axes) {
		period /= axis->count;
		*vec_push(pool, &settings) = axis->items[point / period % axis->count];
	}
	return settings;
}
