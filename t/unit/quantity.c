/* Numbers with units, and arithmetic on them. */
#include "t/unit/support.h"

#include "lib/quantity.h"

struct reading {
	const char *text;
	uint64_t value;
};

static void require_size(const char *text, unsigned kb_base, uint64_t expected)
{
	struct error err;
	uint64_t value;

	require(!parse_size(text, kb_base, &value, &err), "'%s': %s", text, err.text);
	require(value == expected, "'%s' is %" PRIu64 " with kb_base=%u", text, value, kb_base);
}

static void sizes_are_exact(void **state)
{
	static const struct reading rows[] = {
		{ "0", 0 },
		{ "010", 10 },
		{ "0x1000", 4096 },
		{ "0X1b", 27 },
		{ " 4 k ", 4096 },
		{ "0.5m", 524288 },
		{ ".5k", 512 },
		{ "0.3k", 307 },
		{ "2.0", 2 },
		{ "9007199254740993", 9007199254740993 },
		{ "18446744073709551615", UINT64_MAX },
		{ "16383p", UINT64_C(16383) << 50 },
	};

	(void)state;
	for_each_row(row, rows)
		require_size(row->text, 1024, row->value);
}

static void units_follow_kb_base(void **state)
{
	static const struct {
		const char *text;
		uint64_t with_1024, with_1000;
	} rows[] = {
		{ "7B", 7, 7 },
		{ "1k", 1024, 1000 },
		{ "1KB", 1024, 1000 },
		{ "1ki", 1024, 1024 },
		{ "1KiB", 1000, 1024 },
		{ "1M", MIB, 1000000 },
		{ "1mib", 1000000, MIB },
		{ "1g", GIB, 1000000000 },
		{ "1t", KIB * GIB, 1000000000000 },
		{ "1p", MIB * GIB, 1000000000000000 },
	};

	(void)state;
	for_each_row(row, rows) {
		require_size(row->text, 1024, row->with_1024);
		require_size(row->text, 1000, row->with_1000);
	}
}

static void arithmetic_has_the_usual_precedence(void **state)
{
	static const struct reading rows[] = {
		{ "128*4k", 524288 },
		{ "2+3*4", 14 },
		{ "(2+3)*4", 20 },
		{ "(10-3-2)", 5 },
		{ "64/4/2", 8 },
		{ "7/2", 3 },
		{ "17%5", 2 },
		{ "2^3^2", 512 },
		{ "3*2^4", 48 },
		{ "(-2^2+5)", 1 },
		{ "1m-4k", 1044480 },
		{ "0.7*10", 7 },
		{ "(2^64-1)", UINT64_MAX },
	};

	(void)state;
	for_each_row(row, rows)
		require_size(row->text, 1024, row->value);
}

static void bad_sizes_are_refused_with_the_cause(void **state)
{
	static const struct refusal rows[] = {
		{ "", "missing" },
		{ "4*", "missing" },
		{ "(4", "')' is missing" },
		{ "4)", "')'" },
		{ "4q", "'q' is not a unit" },
		{ "4kk", "'kk' is not a unit" },
		{ "4k4", "'4'" },
		{ "1e3", "'e' is not a unit" },
		{ "1 2", "'2'" },
		{ "1,2,4", "comma" },
		{ "1-4", "range" },
		{ "1.5", "whole number" },
		{ "-1", "negative" },
		{ "1/0", "by zero" },
		{ "1%0", "by zero" },
		{ "\u22121", "not ASCII" },
		{ "18446744073709551616", "too large" },
		{ "0x10000000000000000", "too large" },
		{ "16384p", "too large" },
		{ "4g*4g", "too large" },
		{ "9^9^9", "too large" },
	};
	struct error err;
	uint64_t value;

	(void)state;
	for_each_row(row, rows)
		require_refusal(row, parse_size(row->text, 1024, &value, &err), &err);
}

static void very_long_texts_are_refused(void **state)
{
	static const struct refusal rows[] = { { "(", "deeply" },
					       { "-", "deeply" },
					       { "9", "too large" } };
	static char text[100000];
	struct error err;
	uint64_t value;

	(void)state;
	for_each_row(row, rows) {
		memset(text, *row->text, sizeof(text) - 1);
		require_refusal(row, parse_size(text, 1024, &value, &err), &err);
	}
}

static void signed_sizes_keep_their_sign(void **state)
{
	struct error err;
	int64_t value;

	(void)state;
	assert_int_equal(parse_signed_size("-8k", 1024, &value, &err), 0);
	assert_int_equal(value, -8192);
	assert_int_equal(parse_signed_size("+3", 1024, &value, &err), 0);
	assert_int_equal(value, 3);
	assert_int_equal(parse_signed_size("8192p", 1024, &value, &err), -1);
	assert_int_equal(parse_signed_size("-8193p", 1024, &value, &err), -1);
}

static void times_are_exact(void **state)
{
	static const struct reading rows[] = {
		{ "30", 30 * NS_PER_SEC },
		{ "1.5", 1500 * NS_PER_MS },
		{ "0.3", 300 * NS_PER_MS },
		{ "7ns", 7 },
		{ "9usec", 9000 },
		{ "250ms", 250 * NS_PER_MS },
		{ "2s", 2 * NS_PER_SEC },
		{ "5M", 300 * NS_PER_SEC },
		{ "1h+30min", 5400 * NS_PER_SEC },
		{ "365d", 31536000 * NS_PER_SEC },
		{ "(2*500)", NS_PER_MS },
	};
	struct error err;
	uint64_t ns;

	(void)state;
	for_each_row(row, rows) {
		require(!parse_time(row->text, NS_PER_SEC, &ns, &err), "'%s': %s", row->text,
			err.text);
		require(ns == row->value, "'%s' is %" PRIu64 " ns", row->text, ns);
	}
	assert_int_equal(parse_time("30", NS_PER_US, &ns, &err), 0);
	assert_int_equal(ns, 30000);
}

static void bad_times_are_refused_with_the_cause(void **state)
{
	static const struct refusal rows[] = {
		{ "4k", "not a unit of time" }, { "-1", "negative" },
		{ "1m30s", "'30s'" },		{ "1,5", "comma" },
		{ "99999999d", "too large" },
	};
	struct error err;
	uint64_t ns;

	(void)state;
	for_each_row(row, rows)
		require_refusal(row, parse_time(row->text, NS_PER_SEC, &ns, &err), &err);
}

static void decimals_are_whole_texts_and_finite(void **state)
{
	static const char *const bad[] = { "", "99,9", "1.5x", "nan", "inf", "1e999" };
	struct error err;
	double value;

	(void)state;
	assert_int_equal(parse_decimal("99.5", &value, &err), 0);
	assert_true(value == 99.5);
	for_each_row(text, bad)
		require(parse_decimal(*text, &value, &err), "'%s' was accepted", *text);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(sizes_are_exact),
		cmocka_unit_test(units_follow_kb_base),
		cmocka_unit_test(arithmetic_has_the_usual_precedence),
		cmocka_unit_test(bad_sizes_are_refused_with_the_cause),
		cmocka_unit_test(very_long_texts_are_refused),
		cmocka_unit_test(signed_sizes_keep_their_sign),
		cmocka_unit_test(times_are_exact),
		cmocka_unit_test(bad_times_are_refused_with_the_cause),
		cmocka_unit_test(decimals_are_whole_texts_and_finite),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
