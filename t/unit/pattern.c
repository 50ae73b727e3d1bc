/* Byte patterns: reading them, and repeating them over a buffer. */
#include "t/unit/support.h"

#include <stdio.h>
#include <unistd.h>

#include "lib/pattern.h"

static void require_pattern(const char *text, const char *bytes, size_t length)
{
	struct pool pool = { 0 };
	struct pattern pattern;
	struct error err;

	require(!pattern_parse(&pool, text, &pattern, &err), "%s: %s", text, err.text);
	require(pattern.length == length, "%s has %zu bytes", text, pattern.length);
	assert_memory_equal(pattern.bytes, bytes, length);
	pool_free(&pool);
}

static void each_notation_gives_its_bytes(void **state)
{
	(void)state;
	require_pattern("0xdeadBEEF", "\xde\xad\xbe\xef", 4);
	require_pattern("0x0001", "\0\1", 2);
	require_pattern("0xabc", "\x0a\xbc", 2);
	require_pattern("70xab", "\7\xab", 2);
	require_pattern("100x1", "\x0a\1", 2);
	require_pattern("00xab", "\0\xab", 2);
	require_pattern("-10x1", "\xff\xff\xff\xff\1", 5);
	require_pattern("0x10x2", "\1\2", 2);
	require_pattern("0", "\0", 1);
	require_pattern("258", "\2\1", 2);
	require_pattern("-12", "\xf4\xff\xff\xff", 4);
	require_pattern("4294967295", "\xff\xff\xff\xff", 4);
	require_pattern("\"it's 0x1\"", "it's 0x1", 8);
	require_pattern("0xff\"z\"7", "\xffz\7", 3);
}

static void a_file_gives_all_its_bytes(void **state)
{
	FILE *file = tmpfile();
	char text[64];

	(void)state;
	require(file, "%s", "no temporary file");
	assert_int_equal(fwrite("a\0\xff\n", 1, 4, file), 4);
	assert_int_equal(fflush(file), 0);
	snprintf(text, sizeof(text), "'/proc/self/fd/%d'0x01", fileno(file));
	require_pattern(text, "a\0\xff\n\1", 5);
	fclose(file);
}

static void a_pipe_gives_more_than_was_set_aside(void **state)
{
	char bytes[1000], text[64];
	int ends[2];

	(void)state;
	for (size_t i = 0; i < sizeof(bytes); i++)
		bytes[i] = (char)(i % 251);
	assert_int_equal(pipe(ends), 0);
	assert_int_equal(write(ends[1], bytes + 1, sizeof(bytes) - 1), sizeof(bytes) - 1);
	close(ends[1]);
	snprintf(text, sizeof(text), "0'/proc/self/fd/%d'", ends[0]);
	require_pattern(text, bytes, sizeof(bytes));
	close(ends[0]);
}

static void endless_files_stop_at_the_longest_pattern(void **state)
{
	const char *text = "1'/dev/zero''/dev/zero'";
	struct pool pool = { 0 };
	struct pattern pattern;
	struct error err;

	(void)state;
	require(!pattern_parse(&pool, text, &pattern, &err), "%s", err.text);
	assert_int_equal(pattern.length, LONGEST_PATTERN);
	assert_in_range(pattern_room(text), LONGEST_PATTERN, pool.bytes);
	assert_in_range(pool.bytes, LONGEST_PATTERN, LONGEST_PATTERN + KIB);
	assert_in_range(pattern_room("\"'/dev/zero'\""), 11, KIB);
	pool_free(&pool);
}

static void bad_patterns_are_refused_with_the_cause(void **state)
{
	static const struct refusal rows[] = {
		{ "", "empty" },
		{ "\"\"", "empty" },
		{ "'/dev/null'", "empty" },
		{ "\"open", "closing \"" },
		{ "word", "'word'" },
		{ "0x12zz", "'zz'" },
		{ "4294967296", "32 bits" },
		{ "-2147483649", "32 bits" },
		{ "'/dev/null/none'", "cannot open /dev/null/none" },
		{ "'/'", "cannot read /" },
	};
	struct pool pool = { 0 };
	struct pattern pattern;
	struct error err;

	(void)state;
	for_each_row(row, rows)
		require_refusal(row, pattern_parse(&pool, row->text, &pattern, &err), &err);
	pool_free(&pool);
}

static void a_fill_repeats_the_pattern_and_stops_at_the_end(void **state)
{
	struct pattern pattern = { .bytes = "abcdefg" };
	char buffer[70];

	(void)state;
	for (; pattern.length <= 7; pattern.length++) {
		for (size_t bytes = 0; bytes < sizeof(buffer); bytes++) {
			memset(buffer, '#', sizeof(buffer));
			pattern_fill_from(&pattern, 0, 0, buffer, bytes);
			for (size_t i = 0; i < bytes; i++)
				assert_int_equal(buffer[i],
						 pattern.length ? pattern.bytes[i % pattern.length]
								: 0);
			assert_int_equal(buffer[bytes], '#');
		}
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_notation_gives_its_bytes),
		cmocka_unit_test(a_file_gives_all_its_bytes),
		cmocka_unit_test(a_pipe_gives_more_than_was_set_aside),
		cmocka_unit_test(endless_files_stop_at_the_longest_pattern),
		cmocka_unit_test(bad_patterns_are_refused_with_the_cause),
		cmocka_unit_test(a_fill_repeats_the_pattern_and_stops_at_the_end),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
