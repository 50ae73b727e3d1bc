/* The state file: its text, its replacement, and the refusal of any that is damaged. */
#include "t/unit/support.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "integrity/state.h"

#define PATH "job.state"

static const struct verify_state sample = { 1,	2,  3, 1,  NEVER, 6, 7,	 4, 9, 0, 11, 1,
					    13, 14, 0, 16, 17,	  1, 19, 0, 1, 2, 23 };
static const char sample_text[] =
	"brio verify state 3\n"
	"generator 1\nplan_hash 2\nseed 3\nrepeats 1\nramp_ios 18446744073709551615\n"
	"nonce 6\njob 7\nfirst_job 4\nlast_job 9\nshared 0\nflushed_writes 11\ncomplete 1\n"
	"targets 13\nbudget 14\nwarms_up 0\ncell_bytes 16\ncompleted_writes 17\n"
	"trusts_completion 1\nelapsed_ns 19\nfinished 0\nresumed 1\nholes 2\nopen_zones 23\ncrc32c 214573038\n";
static const char first_version[] = "brio verify state 1\n"
				    "generator 1\n"
				    "plan_hash 2\n"
				    "seed 3\n"
				    "repeats 1\n"
				    "ramp_ios 18446744073709551615\n"
				    "nonce 6\n"
				    "job 7\n"
				    "first_job 4\n"
				    "last_job 9\n"
				    "shared 0\n"
				    "flushed_writes 11\n"
				    "complete 1\n"
				    "crc32c 1356678333\n";
static char folder[] = "/tmp/brio-state-XXXXXX";

static int enter_folder(void **state)
{
	(void)state;
	return !mkdtemp(folder) || chdir(folder);
}

static int remove_folder(void **state)
{
	(void)state;
	unlink(PATH);
	return rmdir(folder);
}

static int load_text(const char *text, size_t bytes, struct verify_state *loaded, struct error *err)
{
	FILE *file;

	unlink(PATH);
	file = fopen(PATH, "w");
	require(file, "cannot create %s", PATH);
	assert_int_equal(fwrite(text, 1, bytes, file), bytes);
	assert_int_equal(fclose(file), 0);
	return state_load(PATH, loaded, err);
}

static void the_text_is_as_promised(void **state)
{
	char text[sizeof(sample_text) + 1] = "";
	struct verify_state loaded;
	struct error err;
	FILE *file;

	(void)state;
	require(!state_save(PATH, &sample, &err), "%s", err.text);
	file = fopen(PATH, "r");
	require(file, "no %s", PATH);
	assert_int_equal(fread(text, 1, sizeof(text) - 1, file), strlen(sample_text));
	fclose(file);
	assert_string_equal(text, sample_text);
	require(!state_load(PATH, &loaded, &err), "%s", err.text);
	assert_memory_equal(&loaded, &sample, sizeof(sample));
}

static void version_1_still_loads(void **state)
{
	const struct verify_state expected = {
		1, 2, 3, 1, NEVER, 6, 7, 4, 9, 0, 11, 1, .completed_writes = 11
	};
	struct verify_state loaded;
	struct error err;

	(void)state;
	require(!load_text(first_version, strlen(first_version), &loaded, &err), "%s", err.text);
	assert_memory_equal(&loaded, &expected, sizeof(expected));
}

static void the_largest_values_survive(void **state)
{
	struct verify_state largest, loaded;
	struct error err;

	(void)state;
	memset(&largest, 0xff, sizeof(largest));
	require(!state_save(PATH, &largest, &err) && !state_load(PATH, &loaded, &err), "%s",
		err.text);
	assert_memory_equal(&loaded, &largest, sizeof(largest));
}

static void a_failed_save_leaves_the_state_before(void **state)
{
	struct verify_state loaded = { 0 };
	struct error err;

	(void)state;
	require(!state_save(PATH, &sample, &err), "%s", err.text);
	assert_int_equal(mkdir(PATH ".new", 0700), 0);
	require_refusal(&(struct refusal){ "a blocked draft", PATH },
			state_save(PATH, &loaded, &err), &err);
	assert_int_equal(rmdir(PATH ".new"), 0);
	require(!state_load(PATH, &loaded, &err), "%s", err.text);
	assert_memory_equal(&loaded, &sample, sizeof(sample));
}

static void any_cut_or_flipped_bit_is_refused(void **state)
{
	const size_t length = strlen(sample_text);
	char text[sizeof(sample_text)];
	struct verify_state loaded;
	struct error err;

	(void)state;
	require(!load_text(sample_text, length, &loaded, &err), "%s", err.text);
	for (size_t bytes = 0; bytes < length; bytes++)
		require(load_text(sample_text, bytes, &loaded, &err), "cut at %zu", bytes);
	for (size_t bit = 0; bit < 8 * length; bit++) {
		memcpy(text, sample_text, sizeof(text));
		text[bit / 8] ^= (char)(1 << bit % 8);
		require(load_text(text, length, &loaded, &err), "bit %zu", bit);
	}
}

static void a_refusal_names_the_file_and_the_cause(void **state)
{
	static const struct refusal rows[] = {
		{ "", PATH " is not one of brio's" },
		{ "\3binary", "fio's cannot be used" },
		{ "brio verify state 4\n", PATH " was saved by a later release" },
		{ "brio verify state 1\ngenerator 1\n", PATH " is damaged" },
	};
	struct verify_state loaded;
	struct error err;

	(void)state;
	for_each_row(row, rows)
		require_refusal(row, load_text(row->text, strlen(row->text), &loaded, &err), &err);
	require_refusal(&(struct refusal){ "none", "cannot open the verify state none" },
			state_load("none", &loaded, &err), &err);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_text_is_as_promised),
		cmocka_unit_test(version_1_still_loads),
		cmocka_unit_test(the_largest_values_survive),
		cmocka_unit_test(a_failed_save_leaves_the_state_before),
		cmocka_unit_test(any_cut_or_flipped_bit_is_refused),
		cmocka_unit_test(a_refusal_names_the_file_and_the_cause),
	};

	return cmocka_run_group_tests(tests, enter_folder, remove_folder);
}
