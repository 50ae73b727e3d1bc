/* The notations of random_distribution, and of the file service types that share them. */
#include <errno.h>
#include <math.h>
#include <string.h>

#include "job/parse/values.h"
#include "lib/quantity.h"

#define MOST_RANGES 256
#define LONGEST_SEQUENCE 64

int read_skew(const struct assignment *a, const char *text, struct distribution *d)
{
	text_list parts = text_split(a->pool, text ? text : "", ":");

	d->centre = -1;
	d->parameter = d->kind == DISTRIBUTION_ZIPF	? 1.1
		       : d->kind == DISTRIBUTION_PARETO ? 0.2
							: 0;
	if (parts.count > 2)
		return fail(a->err, EINVAL,
			    "this takes a parameter, and perhaps a centre, as in zipf:1.2:0.5");
	if (*parts.items[0] && parse_decimal(parts.items[0], &d->parameter, a->err))
		return -1;
	if (parts.count == 2 && parse_decimal(parts.items[1], &d->centre, a->err))
		return -1;
	if (parts.count == 2 && (d->centre < 0 || d->centre > 1))
		return fail(a->err, ERANGE, "the centre is from 0 to 1");
	if (d->kind == DISTRIBUTION_PARETO && (d->parameter <= 0 || d->parameter >= 1))
		return fail(a->err, ERANGE, "pareto takes a value between 0 and 1");
	if (d->parameter < 0 || d->parameter > 100)
		return fail(a->err, ERANGE, "the parameter is from 0 to 100");
	return 0;
}

/* A blank percentage is left negative. */
static int read_range_share(const struct assignment *a, const char *text, bool absolute,
			    struct range_share *range)
{
	text_list halves = text_split(a->pool, text, "/");
	uint64_t bytes;

	*range = (struct range_share){ -1, -1 };
	if (halves.count != 2)
		return fail(a->err, EINVAL, "'%s' is not PERCENTAGE/%s", text,
			    absolute ? "SIZE" : "PERCENTAGE");
	if (parse_decimal(without_percent_sign(a->pool, halves.items[0]), &range->percent, a->err))
		return -1;
	if (absolute) {
		if (parse_size(halves.items[1], (unsigned)a->options->kb_base, &bytes, a->err))
			return -1;
		range->extent = (double)min_u64(bytes, MAX_FILE_BYTES / MOST_RANGES);
	} else if (*halves.items[1] && parse_decimal(without_percent_sign(a->pool, halves.items[1]),
						     &range->extent, a->err)) {
		return -1;
	}
	if (range->percent < 0 || (*halves.items[1] && range->extent < 0))
		return fail(a->err, ERANGE, "a percentage cannot be negative");
	return 0;
}

static int read_ranges(const struct assignment *a)
{
	struct distribution *d = a->field;
	const bool absolute = d->kind == DISTRIBUTION_ZONED_ABSOLUTE;
	text_list entries = text_split(a->pool, a->text, ":");
	struct range_share *ranges = pool_new(a->pool, struct range_share, entries.count);
	double percent = 0, extent = 0, blanks = 0;

	if (entries.count > MOST_RANGES)
		return fail(a->err, ERANGE, "the most zones allowed is %d", MOST_RANGES);
	for (size_t i = 0; i < entries.count; i++) {
		if (read_range_share(a, entries.items[i], absolute, &ranges[i]))
			return -1;
		percent += ranges[i].percent;
		extent += fmax(ranges[i].extent, 0);
		blanks += ranges[i].extent < 0;
	}
	if (fabs(percent - 100) > 0.001)
		return fail(a->err, ERANGE, "the shares of the I/O add up to %g, not 100", percent);
	if (!absolute && extent > 100.001)
		return fail(a->err, ERANGE, "the zones add up to %g%% of the file", extent);
	for (size_t i = 0; i < entries.count; i++)
		ranges[i].extent =
			ranges[i].extent < 0 ? (100 - extent) / blanks : ranges[i].extent;
	d->ranges = ranges;
	d->range_count = (unsigned)entries.count;
	return 0;
}

static int read_sequence(const struct assignment *a, const char *text)
{
	text_list entries = text_split(a->pool, text ? text : "", ",");
	uint64_t *blocks = pool_new(a->pool, uint64_t, entries.count);

	if (entries.count > LONGEST_SEQUENCE)
		return fail(a->err, ERANGE, "the most block numbers allowed is %d",
			    LONGEST_SEQUENCE);
	for (size_t i = 0; i < entries.count; i++) {
		if (!*entries.items[i])
			return fail(a->err, EINVAL,
				    "a block number is missing; list them as in sequence:2,0,1");
		if (read_limited(a, entries.items[i], &blocks[i]))
			return -1;
	}
	a->options->random_sequence.blocks = blocks;
	a->options->random_sequence.count = (unsigned)entries.count;
	return 0;
}

static int read_distribution(const struct assignment *a)
{
	struct distribution *each = a->field, all = { 0 };
	struct assignment rest = *a;
	const struct choice *choice;

	if (read_choice_and_argument(a, &choice, &rest.text))
		return -1;
	all.kind = choice->value;
	if (all.kind != DISTRIBUTION_UNIFORM && all.kind < DISTRIBUTION_ZONED &&
	    read_skew(a, rest.text, &all))
		return -1;
	for_each_ddir(d)
		each[d] = all;
	if (all.kind < DISTRIBUTION_ZONED)
		return 0;
	if (all.kind == DISTRIBUTION_SEQUENCE)
		return read_sequence(a, rest.text);
	if (!rest.text)
		return fail(a->err, EINVAL, "the zones are missing, as in zoned:80/20:20/80");
	return read_each_ddir(&rest, sizeof(all), read_ranges);
}

const struct value_type distribution_value = { .description = "choice, with its parameters",
					       .read = read_distribution };
