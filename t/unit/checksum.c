/* Every checksum against known answers, and the back ends against each other. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "crc/backends.h"
#include "crc/checksum.h"
#include "lib/random.h"

/* cmocka has a fail() of its own. */
#undef fail
#include "crc/speed.h"

#define HEADER_BYTES 48

struct answer {
	unsigned type;
	const char *name;
	const char *stored; /* in hexadecimal, in the order of the bytes on disk */
};

static void check_answer(const struct answer *answer, const void *data, size_t bytes)
{
	const struct checksum *checksum = checksum_of_type(answer->type);
	uint8_t digest[LONGEST_CHECKSUM_FIELD + 1];
	char text[2 * LONGEST_CHECKSUM_FIELD + 1] = "";

	assert_string_equal(checksum->name, answer->name);
	assert_int_equal(checksum->type, answer->type);
	assert_true(!checksum->digest != !checksum->missing_package);
	if (!checksum->digest) {
		print_message("%s is not in this build\n", checksum->name);
		return;
	}
	memset(digest, 0xee, sizeof(digest));
	checksum->digest(digest, data, bytes);
	for (size_t i = 0; i < checksum->digest_bytes; i++)
		snprintf(text + 2 * i, 3, "%02x", digest[i]);
	assert_string_equal(text, answer->stored);
	for (size_t i = checksum->digest_bytes; i < sizeof(digest); i++)
		assert_int_equal(digest[i], 0xee);
}

static void digests_are_the_standard_ones(void **state)
{
	static const struct answer answers[] = {
		{ CHECKSUM_CRC7, "crc7", "75" },
		{ CHECKSUM_CRC16, "crc16", "3dbb" },
		{ CHECKSUM_CRC32, "crc32", "7f89a189" },
		{ CHECKSUM_CRC32C, "crc32c", "7c6df91c" },
		{ CHECKSUM_CRC64, "crc64", "cad9b8c414d9c6e9" },
		{ CHECKSUM_MD5, "md5", "25f9e794323b453885f5181f1b624d0b" },
		{ CHECKSUM_SHA1, "sha1", "f7c3bc1d808e04732adf679965ccc34ca7ae3441" },
		{ CHECKSUM_SHA256, "sha256",
		  "15e2b0d3c33891ebb0f1ef609ec419420c20e320ce94c65fbc8c3312448eb225" },
		{ CHECKSUM_SHA512, "sha512",
		  "d9e6762dd1c8eaf6d61b3c6192fc408d4d6d5f1176d0c29169bc24e71c3f274a"
		  "d27fcd5811b313d681f7e55ec02d73d499c95455b6b5bb503acf574fba8ffe85" },
		{ CHECKSUM_SHA3_224, "sha3-224",
		  "5795c3d628fd638c9835a4c79a55809f265068c88729a1a3fcdf8522" },
		{ CHECKSUM_SHA3_256, "sha3-256",
		  "87cd084d190e436f147322b90e7384f6a8e0676c99d21ef519ea718e51d45f9c" },
		{ CHECKSUM_SHA3_384, "sha3-384",
		  "8b90ede4d095409f1a12492c2520599683a9478dc70b7566d23b3e41ece8538c"
		  "6cde92382a5e38786490375c54672abf" },
		{ CHECKSUM_SHA3_512, "sha3-512",
		  "e1e44d20556e97a180b6dd3ed7ae5c465cafd553fa8747dca038fb95635b77a3"
		  "7318f7ddf7aec1f6c3c14bb160ba2497007decf38dd361cab199e3b8c8fe1f5c" },
	};

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(answers); i++)
		check_answer(&answers[i], "123456789", 9);
	assert_int_equal(checksum_of_type(CHECKSUM_SHA1)->field_bytes, 20);
	assert_int_equal(checksum_of_type(CHECKSUM_SHA256)->field_bytes, 64);
}

/* From fio 3.41, with bs=4k verify=NAME verify_pattern="123456789". */
static void digests_are_those_in_fios_blocks(void **state)
{
	static const struct answer answers[] = {
		{ 2, "md5", "de09019489eae9cb7f8da30d70848ab6" },
		{ 3, "crc64", "a24f36066a2ed783" },
		{ 4, "crc32", "7c933fe5" },
		{ 5, "crc32c", "50a36171" },
		{ 7, "crc16", "bea5" },
		{ 8, "crc7", "23" },
		{ 10, "sha512",
		  "1c891657401e8752b21a7a8f25b06e13b1aa222cf4af570c64bccb0f2c097ed3"
		  "bbd6145c7fcfdc65a5bda4a77d56bd592df0ef3823d1d5f4b2525fe8e2e1152e" },
		{ 15, "xxhash", "38d353b9" },
		{ 11, "sha3-224", "bcac724fa02106d0b83cb9f6608fd142a40c102920345fdd4b00e4a7" },
		{ 12, "sha3-256",
		  "f366a24f4a40e03db6b42a28c24a4c6e6fcc0a097def736bd509aaa674f6122f" },
		{ 13, "sha3-384",
		  "c64271f97fdeff6297137a92f78243fef1833824167856d37b7b1cbb2ace2847"
		  "fc2df6bc9a11fe010668e08667ae610e" },
		{ 14, "sha3-512",
		  "fdc6547376a67ddf2bdd6a0d85ef1c408e3d96aa96926729dc89b653a1b3a2cf"
		  "9d55c8b5b218b960fc891dc8962a683cc6f5e78629dc74d31ece132a4859ee30" },
	};
	char block[4096];

	(void)state;
	for (size_t i = 0; i < sizeof(block); i++)
		block[i] = '1' + i % 9;
	for (size_t i = 0; i < ARRAY_SIZE(answers); i++) {
		size_t payload = HEADER_BYTES + checksum_of_type(answers[i].type)->field_bytes;

		check_answer(&answers[i], block + payload, sizeof(block) - payload);
	}
}

static void types_without_a_digest(void **state)
{
	(void)state;
	assert_int_equal(checksum_of_type(CHECKSUM_META)->field_bytes, 0);
	assert_int_equal(checksum_of_type(CHECKSUM_PATTERN_HEADER)->field_bytes, 0);
	assert_null(checksum_of_type(0));
	assert_null(checksum_of_type(6));
	assert_null(checksum_of_type(CHECKSUM_PATTERN_HEADER + 1));
	assert_null(checksum_of_type(UINT32_MAX));
}

static void check_backends(const uint8_t *data, size_t bytes, uint32_t start)
{
	uint32_t expected = table_crc32c(start, data, bytes);

	assert_int_equal(crc32c(start, data, bytes), expected);
	if (hardware_crc32c())
		assert_int_equal(hardware_crc32c()(start, data, bytes), expected);
#if HAVE_ISAL
	assert_int_equal(isal_crc32c(start, data, bytes), expected);
	assert_int_equal(isal_crc32(data, bytes), table_crc(&crc32_model, 0, data, bytes));
	assert_int_equal(isal_crc64(data, bytes), table_crc(&crc64_model, 0, data, bytes));
#endif
}

static void backends_agree_at_every_length_and_alignment(void **state)
{
	static uint8_t data[1 << 17];
	struct rng rng = { 1 };

	(void)state;
	random_fill(data, sizeof(data), 1);
	for (size_t bytes = 0; bytes < 600; bytes++)
		for (size_t offset = 0; offset < 64; offset++)
			check_backends(data + offset, bytes, rng_next(&rng));
	for (size_t bytes = 600; bytes < 9000; bytes++)
		check_backends(data + rng_below(&rng, 64), bytes, rng_next(&rng));
	for (unsigned round = 0; round < 100; round++)
		check_backends(data + rng_below(&rng, 64), rng_below(&rng, sizeof(data) - 64),
			       rng_next(&rng));
}

/* The mapping is mostly the kernel's one page of zeros, so it takes little memory. */
static void lengths_past_four_gib_are_not_cut_short(void **state)
{
	size_t bytes = 4 * GIB + 4099, part = 700 * MIB;
	uint8_t *data = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
			     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	uint32_t in_parts = UINT32_MAX;

	(void)state;
	assert_ptr_not_equal(data, MAP_FAILED);
	madvise(data, bytes, MADV_HUGEPAGE);
	for (size_t at = 0; at < bytes; at += part) {
		data[at] = 1 + at / part;
		in_parts = crc32c(in_parts, data + at, min_u64(part, bytes - at));
	}
	assert_int_equal(crc32c(UINT32_MAX, data, bytes), in_parts);
	munmap(data, bytes);
}

static char *speed_test(const char *names, int status, struct error *err)
{
	struct pool pool = { 0 };
	char *text;
	size_t bytes;
	FILE *out = open_memstream(&text, &bytes);

	assert_int_equal(checksum_speed_test(out, &pool, names, err), status);
	pool_free(&pool);
	fclose(out);
	return text;
}

static void speed_test_times_only_what_is_named(void **state)
{
	struct error err = { 0 };
	char *text = speed_test("crc7, crc32c,", 0, &err), *rest;

	(void)state;
	assert_memory_equal(text, "crc32c:\t\t", 9);
	assert_true(strtod(text + 9, &rest) > 0);
	assert_memory_equal(rest, " MiB/sec\ncrc7:\t\t", 16);
	assert_true(strtod(rest + 16, &rest) > 0);
	assert_string_equal(rest, " MiB/sec\n");
	free(text);
}

static void speed_test_refuses_an_unknown_name_before_timing(void **state)
{
	struct error err = { 0 };
	char *text = speed_test("crc7,murmur3", -1, &err);

	(void)state;
	assert_string_equal(text, "");
	assert_non_null(strstr(err.text, "'murmur3'"));
	assert_non_null(strstr(err.text, "sha3-512"));
	free(text);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(digests_are_the_standard_ones),
		cmocka_unit_test(digests_are_those_in_fios_blocks),
		cmocka_unit_test(types_without_a_digest),
		cmocka_unit_test(backends_agree_at_every_length_and_alignment),
		cmocka_unit_test(lengths_past_four_gib_are_not_cut_short),
		cmocka_unit_test(speed_test_times_only_what_is_named),
		cmocka_unit_test(speed_test_refuses_an_unknown_name_before_timing),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
