/* A recursive-descent reader of numbers with units. A long double holds any 64-bit value whole. */
#include "lib/quantity.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "lib/text.h"

#define DEEPEST_NESTING 32
#define DIGITS "0123456789"

struct reader {
	const char *at;
	unsigned kb_base; /* sizes only */
	uint64_t unit_ns; /* times only: what a bare number counts */
	unsigned depth;
	bool may_round; /* a unit or a division was met, so a fraction is no typing error */
	struct error *err;
};

static const struct {
	const char *names;
	uint64_t ns;
} time_units[] = {
	{ "ns nsec", 1 },
	{ "us usec usecs", NS_PER_US },
	{ "ms msec msecs", NS_PER_MS },
	{ "s sec secs second seconds", NS_PER_SEC },
	{ "m min mins minute minutes", 60 * NS_PER_SEC },
	{ "h hr hrs hour hours", 3600 * NS_PER_SEC },
	{ "d day days", 86400 * NS_PER_SEC },
};

static char peek(struct reader *r)
{
	r->at += strspn(r->at, " \t");
	return *r->at;
}

static bool is_word(const char *text, size_t length, const char *word)
{
	return length == strlen(word) && !strncasecmp(text, word, length);
}

static int time_unit(struct reader *r, size_t length, long double *scale)
{
	char word[16] = { 0 };

	for (size_t i = 0; i < length && i < sizeof(word) - 1; i++)
		word[i] = (char)tolower((unsigned char)r->at[i]);
	for (size_t i = 0; i < ARRAY_SIZE(time_units); i++) {
		if (text_has_word(time_units[i].names, word)) {
			*scale = (long double)time_units[i].ns / r->unit_ns;
			return 0;
		}
	}
	return fail(r->err, EINVAL, "'%.*s' is not a unit of time; use us, ms, s, m, h or d",
		    (int)min_u64(length, 200), r->at);
}

static int size_unit(struct reader *r, size_t length, long double *scale)
{
	static const char prefixes[] = "kmgtp";
	const char *prefix = strchr(prefixes, tolower((unsigned char)*r->at));
	const char *rest = r->at + 1;
	unsigned base = 0;

	*scale = 1;
	if (is_word(r->at, length, "b"))
		return 0;
	if (length == 1 || is_word(rest, length - 1, "b"))
		base = r->kb_base;
	else if (is_word(rest, length - 1, "i"))
		base = 1024;
	else if (is_word(rest, length - 1, "ib"))
		base = r->kb_base == 1024 ? 1000 : 1024;
	if (!prefix || !base)
		return fail(r->err, EINVAL, "'%.*s' is not a unit; use k, m, g, t or p",
			    (int)min_u64(length, 200), r->at);
	for (const char *power = prefixes; power <= prefix; power++)
		*scale *= base;
	return 0;
}

static int unexpected(struct reader *r)
{
	if (!peek(r))
		return fail(r->err, EINVAL, "a number is missing");
	if ((unsigned char)*r->at >= 0x80)
		return fail(
			r->err, EINVAL,
			"'%.200s' starts with a character that is not ASCII, perhaps a dash, space or quote pasted from a document; retype it",
			r->at);
	if (*r->at == ',')
		return fail(r->err, EINVAL, "this takes one number, with no comma in it");
	return fail(r->err, EINVAL, "cannot read '%.200s' as part of a number", r->at);
}

static int read_number(struct reader *r, long double *value)
{
	bool hex = !strncasecmp(r->at, "0x", 2) && isxdigit((unsigned char)r->at[2]);
	size_t length = hex ? 2 + strspn(r->at + 2, DIGITS "abcdefABCDEF") : strspn(r->at, DIGITS);
	long double scale = 1;
	char digits[64];

	if (!hex && r->at[length] == '.' && isdigit((unsigned char)r->at[length + 1]))
		length += 1 + strspn(r->at + length + 1, DIGITS);
	if (!length)
		return unexpected(r);
	if (length >= sizeof(digits))
		return fail(r->err, ERANGE, "the number is too large");
	*(char *)mempcpy(digits, r->at, length) = '\0';
	r->at += length;
	peek(r);
	for (length = 0; isalpha((unsigned char)r->at[length]);)
		length++;
	if (length && (r->unit_ns ? time_unit : size_unit)(r, length, &scale))
		return -1;
	r->at += length;
	r->may_round |= scale > 1;
	*value = strtold(digits, NULL) * scale;
	return 0;
}

static int read_sum(struct reader *r, long double *value);

/* Recursion is bounded by DEEPEST_NESTING. */
static int read_power(struct reader *r, long double *value)
{
	long double exponent;

	if (++r->depth > DEEPEST_NESTING)
		return fail(r->err, EINVAL, "the expression is nested too deeply");
	if (peek(r) == '-' || *r->at == '+') {
		bool negative = *r->at++ == '-';

		if (read_power(r, value))
			return -1;
		*value = negative ? -*value : *value;
	} else if (*r->at == '(') {
		r->at++;
		if (read_sum(r, value))
			return -1;
		if (peek(r) != ')')
			return *r->at ? unexpected(r) : fail(r->err, EINVAL, "a ')' is missing");
		r->at++;
	} else if (read_number(r, value)) {
		return -1;
	}
	if (peek(r) == '^') {
		r->at++;
		if (read_power(r, &exponent))
			return -1;
		*value = powl(*value, exponent);
	}
	r->depth--;
	return 0;
}

static int read_product(struct reader *r, long double *value)
{
	if (read_power(r, value))
		return -1;
	while (peek(r) == '*' || *r->at == '/' || (*r->at == '%' && r->at[1])) {
		char sign = *r->at++;
		long double right;

		if (read_power(r, &right))
			return -1;
		if (sign != '*' && right == 0)
			return fail(r->err, EINVAL, "division by zero");
		r->may_round = true;
		if (sign == '*')
			*value *= right;
		else
			*value = sign == '/' ? *value / right : fmodl(*value, right);
	}
	return 0;
}

static int read_sum(struct reader *r, long double *value)
{
	if (read_product(r, value))
		return -1;
	while (peek(r) == '+' || *r->at == '-') {
		bool subtract = *r->at++ == '-';
		long double right;

		/* Outside parentheses, 1-4 is far more likely to be meant as a range. */
		if (subtract && !r->depth && !r->may_round)
			return fail(r->err, EINVAL, "this takes one number, not a range");
		if (read_product(r, &right))
			return -1;
		*value += subtract ? -right : right;
	}
	return 0;
}

static int read_all(struct reader *r, long double *value)
{
	if (read_sum(r, value))
		return -1;
	return peek(r) ? unexpected(r) : 0;
}

/* Rounds towards zero, but not where a decimal fraction such as 0.3 only just falls short. */
static int to_whole(struct reader *r, long double *value, long double lowest, long double limit)
{
	long double nearest = roundl(*value);

	if (fabsl(*value - nearest) > 1e-6L && !r->may_round)
		return fail(r->err, EINVAL, "this must be a whole number");
	*value = fabsl(*value - nearest) > 1e-6L ? truncl(*value) : nearest;
	if (*value < lowest)
		return fail(r->err, ERANGE,
			    lowest ? "the number is too large" : "this cannot be negative");
	return *value < limit ? 0 : fail(r->err, ERANGE, "the number is too large");
}

int parse_size(const char *text, unsigned kb_base, uint64_t *value, struct error *err)
{
	struct reader r = { .at = text, .kb_base = kb_base, .err = err };
	long double number;

	if (read_all(&r, &number) || to_whole(&r, &number, 0, 0x1p64L))
		return -1;
	*value = (uint64_t)number;
	return 0;
}

int parse_signed_size(const char *text, unsigned kb_base, int64_t *value, struct error *err)
{
	struct reader r = { .at = text, .kb_base = kb_base, .err = err };
	long double number;

	if (read_all(&r, &number) || to_whole(&r, &number, -0x1p62L, 0x1p62L))
		return -1;
	*value = (int64_t)number;
	return 0;
}

int parse_time(const char *text, uint64_t unit_ns, uint64_t *ns, struct error *err)
{
	struct reader r = { .at = text, .unit_ns = *text == '(' ? NS_PER_US : unit_ns, .err = err };
	long double number;

	if (read_all(&r, &number))
		return -1;
	number *= r.unit_ns;
	r.may_round = true;
	/* The limit leaves room to add a few times to the clock. */
	if (to_whole(&r, &number, 0, 0x1p62L))
		return -1;
	*ns = (uint64_t)number;
	return 0;
}

int parse_decimal(const char *text, double *value, struct error *err)
{
	char *end;

	*value = strtod(text, &end);
	if (end == text || *end || !isfinite(*value))
		return fail(err, EINVAL, "'%.200s' is not a decimal number", text);
	return 0;
}

int parse_arithmetic(const char *text, double *value, struct error *err)
{
	struct reader r = { .at = text, .kb_base = 1024, .err = err };
	long double number;

	if (read_all(&r, &number))
		return -1;
	*value = (double)number;
	return isfinite(*value) ? 0 : fail(err, ERANGE, "the number is too large");
}
