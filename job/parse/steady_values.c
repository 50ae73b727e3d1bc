/* The value of steadystate. */
#include <errno.h>

#include "job/parse/values.h"
#include "lib/quantity.h"

/*
 * A limit may have a fraction, as in iops_slope:0.5. One that is no percentage may have a unit;
 * a bare latency is in microseconds.
 */
static int read_limit(const struct assignment *a, const char *text, struct steady_goal *goal)
{
	const char *number = without_percent_sign(a->pool, text);
	uint64_t whole;

	goal->is_percent = number != text;
	if (!goal->is_percent && (goal->criterion & STEADY_LATENCY)) {
		if (parse_time(text, NS_PER_US, &whole, a->err))
			return -1;
		goal->limit = (double)whole;
		return 0;
	}
	if (!parse_decimal(number, &goal->limit, a->err))
		return goal->limit < 0 ? fail(a->err, ERANGE, "the limit cannot be negative") : 0;
	if (goal->is_percent || parse_size(text, (unsigned)a->options->kb_base, &whole, a->err))
		return -1;
	goal->limit = (double)whole;
	return 0;
}

static int read_steadystate(const struct assignment *a)
{
	text_list parts = text_split(a->pool, a->text, ":");
	struct steady_goal *goal = a->field;
	const struct choice *choice;

	if (read_choice(a, parts.items[0], &choice))
		return -1;
	if (parts.count != 2 || !*parts.items[1])
		return fail(a->err, EINVAL, "this takes a criterion and a limit, as in %s:0.5%%",
			    choice->word);
	goal->criterion = choice->value;
	return read_limit(a, parts.items[1], goal);
}

const struct value_type steadystate_value = {
	.description = "criterion:limit, or criterion:percentage",
	.read = read_steadystate,
};
