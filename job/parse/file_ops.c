/* Reads file_ops: one operation, or several with their weights, as in stat/60:read/40. */
#include "job/parse/values.h"
#include "lib/quantity.h"

static int find_op(const struct assignment *a, const char *name, unsigned *found)
{
	text_list names = { 0 };

	for_each_file_op(op) {
		*found = op;
		if (!strcasecmp(name, file_op_name(op)))
			return 0;
		*vec_push(a->pool, &names) = (char *)file_op_name(op);
	}
	return fail(a->err, EINVAL, "'%s' is not one of %s; a mix is written stat/60:read/40", name,
		    text_join(a->pool, &names, ", "));
}

/* Operations without a weight share what is left of 100, as the sizes of bssplit do. */
static int read_file_ops(const struct assignment *a)
{
	const text_list parts = text_split(a->pool, a->text, ":");
	struct file_op_mix mix = { 0 };
	unsigned named = 0, blank = 0, op;
	double given = 0;

	vec_for_each(part, &parts) {
		const text_list halves = text_split(a->pool, *part, "/");

		if (halves.count > 2)
			return fail(a->err, EINVAL,
				    "'%s' is not OPERATION/WEIGHT; colons separate the operations",
				    *part);
		if (find_op(a, halves.items[0], &op))
			return -1;
		if (file_op_is(op, named))
			return fail(a->err, EINVAL, "%s is named twice", file_op_name(op));
		if (halves.count == 2 &&
		    parse_decimal(without_percent_sign(a->pool, halves.items[1]), &mix.weights[op],
				  a->err))
			return -1;
		if (mix.weights[op] < 0 || mix.weights[op] > 1e9)
			return fail(a->err, ERANGE, "a weight lies between 0 and 1000000000");
		named |= 1U << op;
		blank |= (unsigned)(halves.count == 1) << op;
		given += mix.weights[op];
	}
	if (blank && given >= 100)
		return fail(a->err, ERANGE, "%s has no weight, and the others leave nothing of 100",
			    file_op_name(log2_floor(blank)));
	for_each_file_op(each) {
		if (file_op_is(each, blank))
			mix.weights[each] = (100 - given) / __builtin_popcount(blank);
		mix.ops |= (unsigned)(mix.weights[each] > 0) << each;
	}
	*(struct file_op_mix *)a->field = mix;
	return mix.ops ? 0 : fail(a->err, ERANGE, "some weight must be more than 0");
}

const struct value_type file_ops_value = { .description = "OPERATION, or OPERATION/WEIGHT:...",
					   .read = read_file_ops };
