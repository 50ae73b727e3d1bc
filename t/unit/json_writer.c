/* The JSON writer's layout and escapes. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <math.h>
#include <stdlib.h>

#include "result/json_writer.h"

static void nests_with_no_blank_line(void **state)
{
	char *text;
	size_t size;
	struct json_writer json = { .out = open_memstream(&text, &size) };

	(void)state;
	json_begin_object(&json, NULL);
	json_begin_object(&json, "empty");
	json_end_object(&json);
	json_begin_array(&json, "items");
	json_put_int(&json, NULL, -1);
	json_put_uint(&json, NULL, UINT64_MAX);
	json_begin_array(&json, NULL);
	json_end_array(&json);
	json_end_array(&json);
	json_begin_row(&json, "row");
	json_put_uint(&json, NULL, 1);
	json_put_bool(&json, NULL, true);
	json_end_array(&json);
	json_put_float(&json, "half", 0.5);
	json_put_float(&json, "a", NAN);
	json_put_float(&json, "b", -INFINITY);
	json_end_object(&json);
	fclose(json.out);
	assert_string_equal(text, "{\n"
				  "  \"empty\" : {},\n"
				  "  \"items\" : [\n"
				  "    -1,\n"
				  "    18446744073709551615,\n"
				  "    []\n"
				  "  ],\n"
				  "  \"row\" : [1,true],\n"
				  "  \"half\" : 0.500000,\n"
				  "  \"a\" : 0.000000,\n"
				  "  \"b\" : 0.000000\n"
				  "}\n");
	free(text);
}

static void any_bytes_make_a_valid_string(void **state)
{
	static const char *const cases[][2] = {
		{ "a\"b\\c;", "\"a\\\"b\\\\c;\"" },
		{ "\n\t\x01\x7f", "\"\\u000a\\u0009\\u0001\\u007f\"" },
		{ "é€😀", "\"é€😀\"" },
		{ "\xf4\x8f\xbf\xbf", "\"\xf4\x8f\xbf\xbf\"" },		    /* the last code */
		{ "\xf4\x90\x80\x80", "\"\\ufffd\\ufffd\\ufffd\\ufffd\"" }, /* one past it */
		{ "\xe9t\xe9", "\"\\ufffdt\\ufffd\"" },			    /* Latin-1 */
		{ "\xe2\x82", "\"\\ufffd\\ufffd\"" },			    /* cut short */
		{ "\xc0\xaf", "\"\\ufffd\\ufffd\"" },			    /* overlong */
		{ "\xed\xa0\x80", "\"\\ufffd\\ufffd\\ufffd\"" },	    /* a surrogate */
		{ "\xff", "\"\\ufffd\"" },
	};

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		char *text;
		size_t size;
		struct json_writer json = { .out = open_memstream(&text, &size) };

		json_put_string(&json, NULL, cases[i][0]);
		fclose(json.out);
		assert_string_equal(text, cases[i][1]);
		free(text);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(nests_with_no_blank_line),
		cmocka_unit_test(any_bytes_make_a_valid_string),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
