/* The value of cmdprio_bssplit. */
#include <errno.h>
#include <inttypes.h>

#include "job/parse/values.h"

#define MOST_PRIORITY_SHARES 1024

enum share_field {
	FIELD_SIZE,
	FIELD_PERCENT,
	FIELD_CLASS,
	FIELD_LEVEL,
	FIELD_HINT,
	FIELD_COUNT,
};

/* As in fio, a size with no percentage gets none. */
static int read_share(const struct assignment *a, const char *text, struct priority_share *share)
{
	static const struct option_row limits[FIELD_COUNT] = {
		{ "size", .min = 1, .max = MAX_BLOCK_BYTES },
		{ "percentage", .max = 100 },
		{ "class", .max = PRIORITY_LAST_CLASS },
		{ "level", .max = PRIORITY_LAST_LEVEL },
		{ "hint", .max = PRIORITY_LAST_HINT },
	};
	text_list fields = text_split(a->pool, text, "/");
	uint64_t values[FIELD_COUNT] = { 0 };
	struct assignment field = *a;

	if (fields.count == FIELD_LEVEL || fields.count > FIELD_COUNT)
		return fail(a->err, EINVAL, "'%s' is not size/percentage[/class/level[/hint]]",
			    text);
	for (size_t i = 0; i < fields.count; i++) {
		field.row = &limits[i];
		if ((i != FIELD_PERCENT || *fields.items[i]) &&
		    read_limited(&field, fields.items[i], &values[i]))
			return fail_within(a->err, "the %s in '%s': ", limits[i].name, text);
	}
	share->bytes = values[FIELD_SIZE];
	share->percent = (unsigned)values[FIELD_PERCENT];
	if (fields.count > FIELD_CLASS)
		share->ioprio =
			ioprio_of(values[FIELD_CLASS], values[FIELD_LEVEL], values[FIELD_HINT]);
	return 0;
}

static int read_shares(const struct assignment *a)
{
	text_list entries = text_split(a->pool, a->text, ":");
	priority_shares *shares = a->field;

	*shares = (priority_shares){ 0 };
	vec_for_each(entry, &entries) {
		struct priority_share *added;
		unsigned total = 0;

		if (!**entry)
			continue;
		if (shares->count == MOST_PRIORITY_SHARES)
			return fail(a->err, ERANGE,
				    "the most entries allowed is %d for a direction",
				    MOST_PRIORITY_SHARES);
		added = vec_push(a->pool, shares);
		if (read_share(a, *entry, added))
			return -1;
		vec_for_each(share, shares)
			total += share->bytes == added->bytes ? share->percent : 0;
		if (total > 100)
			return fail(a->err, ERANGE,
				    "the percentages for %" PRIu64 " bytes add up to more than 100",
				    added->bytes);
	}
	return 0;
}

static int read_cmdprio_bssplit(const struct assignment *a)
{
	return read_each_ddir(a, sizeof(priority_shares), read_shares);
}

const struct value_type cmdprio_bssplit_value = {
	.description = "size/percentage[/class/level[/hint]]:..., or read,write",
	.read = read_cmdprio_bssplit,
};
