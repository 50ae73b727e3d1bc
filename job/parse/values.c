/* The types of value that many options share. */
#include "job/parse/values.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "job/parse/settings.h"
#include "lib/quantity.h"

#define DIGITS "0123456789"

static unsigned kb_base(const struct assignment *a)
{
	return (unsigned)a->options->kb_base;
}

int read_text(const struct assignment *a)
{
	*(const char **)a->field = a->text;
	return 0;
}

int read_another(const struct assignment *a)
{
	*vec_push(a->pool, (text_list *)a->field) = pool_strdup(a->pool, a->text);
	return 0;
}

static int read_truth(const struct assignment *a, uint64_t highest, bool *truth)
{
	static const char *const words[] = { "false", "true", "no", "yes", "off", "on" };
	uint64_t number;

	for (size_t i = 0; i < ARRAY_SIZE(words); i++) {
		if (!strcasecmp(a->text, words[i])) {
			*truth = i % 2;
			return 0;
		}
	}
	if (parse_size(a->text, kb_base(a), &number, a->err) || number > highest)
		return fail(a->err, EINVAL, "this is either 1 or 0");
	*truth = number;
	return 0;
}

static int read_boolean(const struct assignment *a)
{
	return read_truth(a, 1, a->field);
}

/* Job files in the wild hold time_based=10, and fio takes it as true. */
static int read_flag(const struct assignment *a)
{
	return read_truth(a, NEVER, a->field);
}

static int read_inverse(const struct assignment *a)
{
	bool *truth = a->field;

	if (read_truth(a, 1, truth))
		return -1;
	*truth = !*truth;
	return 0;
}

const char *without_percent_sign(struct pool *pool, const char *text)
{
	size_t length = strlen(text);

	return length && text[length - 1] == '%' ? text_trim(pool_strndup(pool, text, length - 1))
						 : text;
}

int read_limited(const struct assignment *a, const char *text, uint64_t *value)
{
	if (a->row->max == 100)
		text = without_percent_sign(a->pool, text);
	if (parse_size(text, kb_base(a), value, a->err))
		return -1;
	if (*value < (uint64_t)a->row->min)
		return fail(a->err, ERANGE, "the least allowed is %" PRId64, a->row->min);
	if (a->row->max && *value > a->row->max)
		return fail(a->err, ERANGE, "the most allowed is %" PRIu64, a->row->max);
	return 0;
}

static int read_number(const struct assignment *a)
{
	return read_limited(a, a->text, a->field);
}

/* fio runs with 0 here, so that is taken as the least that has a meaning. */
static int read_at_least_one(const struct assignment *a)
{
	uint64_t *number = a->field;

	if (read_number(a))
		return -1;
	*number = max_u64(*number, 1);
	return 0;
}

static int read_complement(const struct assignment *a)
{
	uint64_t *percent = a->field;

	if (read_number(a))
		return -1;
	*percent = 100 - *percent;
	return 0;
}

static int read_signed(const struct assignment *a)
{
	int64_t *value = a->field;

	if (parse_signed_size(a->text, kb_base(a), value, a->err))
		return -1;
	if (*value < a->row->min || *value > (int64_t)a->row->max)
		return fail(a->err, ERANGE, "this must be from %" PRId64 " to %" PRIu64,
			    a->row->min, a->row->max);
	return 0;
}

/*
 * 4,096 is either 4096, or 4 for reads and 96 for writes. So it is with 1,500 and bs=65,536, and
 * with the decimal comma of 1,5m; but 50,100 and 512,512 are likely to be pairs.
 */
static bool looks_like_one_number(const struct assignment *a)
{
	const size_t before = strspn(a->text, DIGITS);
	const char *rest = a->text + before + 1;
	unsigned long first;
	size_t after;

	if (!before || before > 3 || rest[-1] != ',' || *a->text == '0')
		return false;
	after = strspn(rest, DIGITS);
	if (after == 3 && *rest == '0')
		return true;
	if (a->row->max && a->row->max < 1000)
		return false;
	if (before == 1)
		return after == 3 ||
		       (after && after < 3 && *rest != '0' && isalpha((unsigned char)rest[after]));
	first = strtoul(a->text, NULL, 10);
	return after == 3 && a->row->type == &block_sizes_value && first % SECTOR_BYTES &&
	       (1000 * first + strtoul(rest, NULL, 10)) % SECTOR_BYTES == 0;
}

static text_list split_by_ddir(struct pool *pool, const struct value_type *type, const char *text)
{
	/* As in fio, bs=4k-64k and bs=4k:64k are for reads and for writes, and not a range. */
	if (type == &block_sizes_value && *text != '-')
		return text_split(pool, text, ",-:");
	/* Between two ranges a slash is a separator, as in 1k-4k/8k-32k; elsewhere it divides. */
	if (type == &bsrange_value && strpbrk(text, "-:"))
		return text_split(pool, text, ",/");
	return text_split(pool, text, ",");
}

static const char *part_for(const text_list *parts, unsigned ddir)
{
	return parts->items[min_u64(ddir, parts->count - 1)];
}

unsigned ddirs_given(struct pool *pool, const struct setting *setting)
{
	const text_list parts = split_by_ddir(pool, setting->row->type, setting_text(setting));
	unsigned ddirs = 0;

	for_each_ddir(d)
		ddirs |= *part_for(&parts, d) ? 1U << d : 0;
	return ddirs;
}

int read_each_ddir(const struct assignment *a, size_t item_bytes,
		   int (*read)(const struct assignment *part))
{
	const text_list parts = split_by_ddir(a->pool, a->row->type, a->text);
	struct assignment part = *a;

	if (parts.count > DDIR_COUNT)
		return fail(a->err, EINVAL, "this takes at most three values: read,write,trim");
	if (looks_like_one_number(a))
		return fail(
			a->err, EINVAL,
			"a comma separates the values for reads and writes; write one number with no comma, or put a space after the comma if two are meant");
	for_each_ddir(d) {
		part.text = part_for(&parts, d);
		part.field = (char *)a->field + d * item_bytes;
		if (*part.text && read(&part))
			return -1;
	}
	return 0;
}

static int read_numbers(const struct assignment *a)
{
	return read_each_ddir(a, sizeof(uint64_t), read_number);
}

/* The planner judges a size over 100%, since a device allows it. */
/* "4z" is four zones. */
static bool read_zones(const struct assignment *a, uint64_t *zones)
{
	const char *suffix = a->text + strspn(a->text, "0123456789");

	if (suffix == a->text || strcasecmp(suffix, "z") != 0)
		return false;
	*zones = strtoull(a->text, NULL, 10);
	return true;
}

static int read_zone_skip(const struct assignment *a)
{
	a->options->zoneskip = a->options->zoneskip_zones = 0;
	return read_zones(a, &a->options->zoneskip_zones) ? 0 : read_number(a);
}

static int read_fraction(const struct assignment *a)
{
	double *fraction = a->field;

	if (parse_decimal(a->text, fraction, a->err))
		return -1;
	return *fraction < 0 || *fraction > 1 ? fail(a->err, ERANGE, "this is from 0 to 1") : 0;
}

static int read_amount(const struct assignment *a)
{
	struct amount *amount = a->field;
	const char *number = without_percent_sign(a->pool, a->text);

	*amount = (struct amount){ 0 };
	if (read_zones(a, &amount->zones))
		return 0;
	if (number != a->text) {
		if ((strpbrk(number, "*/(") ? parse_arithmetic
					    : parse_decimal)(number, &amount->percent, a->err))
			return -1;
		if (amount->percent < 0 ||
		    (amount->percent > 100 && a->row->type != &job_size_value))
			return fail(a->err, ERANGE, "a percentage is from 0 to 100");
		return 0;
	}
	if (parse_size(a->text, kb_base(a), &amount->bytes, a->err))
		return -1;
	return amount->bytes > MAX_FILE_BYTES ? fail(a->err, ERANGE, "the number is too large") : 0;
}

static int read_time(const struct assignment *a)
{
	return parse_time(a->text, a->row->unit_ns, a->field, a->err);
}

static int read_times(const struct assignment *a)
{
	return read_each_ddir(a, sizeof(uint64_t), read_time);
}

static int read_decimal(const struct assignment *a)
{
	return parse_decimal(a->text, a->field, a->err);
}

static int read_percentage(const struct assignment *a)
{
	double *percent = a->field;

	if (parse_decimal(without_percent_sign(a->pool, a->text), percent, a->err))
		return -1;
	return *percent < 0 || *percent > 100
		       ? fail(a->err, ERANGE, "a percentage is from 0 to 100")
		       : 0;
}

static int read_end(const struct assignment *a, const char *text, uint64_t *end)
{
	return a->row->unit_ns ? parse_time(text, a->row->unit_ns, end, a->err)
			       : read_limited(a, text, end);
}

int read_bounds(const struct assignment *a, const char *text, struct range *range)
{
	text_list parts = text_split(a->pool, text, *text == '-' ? ":" : "-:");
	uint64_t first, second;

	if (parts.count > 2)
		return fail(a->err, EINVAL, "a range has two ends, as in 4k-64k");
	if (read_end(a, parts.items[0], &first) ||
	    read_end(a, parts.items[parts.count - 1], &second))
		return -1;
	*range = (struct range){ min_u64(first, second), max_u64(first, second) };
	return 0;
}

static int read_range(const struct assignment *a)
{
	return read_bounds(a, a->text, a->field);
}

int read_choice(const struct assignment *a, const char *text, const struct choice **choice)
{
	const char *words = NULL;

	for (*choice = a->row->choices; (*choice)->word; ++*choice)
		if (!strcasecmp((*choice)->word, text))
			return 0;
	for (const struct choice *c = a->row->choices; c->word; c++)
		words = words ? pool_printf(a->pool, "%s, %s", words, c->word) : c->word;
	return fail(a->err, EINVAL, "'%.200s' is not supported; the choices are %s", text, words);
}

static int read_one_choice(const struct assignment *a)
{
	const struct choice *choice;

	if (read_choice(a, a->text, &choice))
		return -1;
	*(unsigned *)a->field = choice->value;
	return 0;
}

int read_choices(const struct assignment *a)
{
	text_list words = text_split(a->pool, a->text, ",");
	unsigned *mask = a->field;

	*mask = 0;
	vec_for_each(word, &words) {
		const struct choice *choice;

		if (read_choice(a, *word, &choice))
			return -1;
		*mask |= choice->value;
	}
	return 0;
}

/* clang-format off */
const struct value_type
	any_value = { .description = "any", .need = VALUE_BOOLEAN },
	text_value = { .description = "text", .read = read_text },
	free_text_value = { .description = "text", .read = read_text, .need = VALUE_OPTIONAL },
	secret_value = { .description = "secret", .read = read_text },
	texts_value = { .description = "text", .read = read_another },
	boolean_value = { .description = "0 or 1", .read = read_boolean, .need = VALUE_BOOLEAN },
	flag_value = { .description = "flag", .read = read_flag, .need = VALUE_BOOLEAN },
	inverse_value = { .description = "0 or 1", .read = read_inverse, .need = VALUE_BOOLEAN },
	number_value = { .description = "integer", .read = read_number },
	at_least_one_value = { .description = "integer; 0 means 1", .read = read_at_least_one },
	count_flag_value = { .description = "integer", .read = read_number, .need = VALUE_BOOLEAN },
	complement_value = { .description = "integer", .read = read_complement },
	signed_value = { .description = "integer", .read = read_signed },
	signed_flag_value = { .description = "integer", .read = read_signed, .need = VALUE_BOOLEAN },
	numbers_value = { .description = "integer, or read,write,trim", .read = read_numbers },
	block_sizes_value = { .description = "size, or read,write,trim", .read = read_numbers },
	fraction_value = { .description = "number from 0 to 1", .read = read_fraction },
	zone_skip_value = { .description = "integer", .read = read_zone_skip },
	amount_value = { .description = "size or percentage", .read = read_amount },
	job_size_value = { .description = "size or percentage", .read = read_amount },
	range_value = { .description = "size or range", .read = read_range },
	time_value = { .description = "time", .read = read_time },
	times_value = { .description = "time, or read,write,trim", .read = read_times },
	decimal_value = { .description = "decimal", .read = read_decimal },
	percentage_value = { .description = "decimal", .read = read_percentage },
	time_range_value = { .description = "time or range", .read = read_range },
	choice_value = { .description = "choice", .read = read_one_choice },
	choices_value = { .description = "words, separated by commas", .read = read_choices };
/* clang-format on */
