/* Random bytes in bulk. */
#include "t/unit/support.h"

#include "lib/random.h"

static unsigned char data[256 * KIB];

static void a_fill_does_not_compress(void **state)
{
	(void)state;
	for (uint64_t seed = 0; seed < 3; seed++) {
		random_fill(data, sizeof(data), seed);
		assert_true(deflated_share(data, sizeof(data)) >= 1);
	}
}

static void fills_from_neighbouring_seeds_share_nothing(void **state)
{
	(void)state;
	for (size_t sector = 0; sector < sizeof(data) / SECTOR_BYTES; sector++)
		random_fill(data + sector * SECTOR_BYTES, SECTOR_BYTES, sector);
	assert_true(deflated_share(data, sizeof(data)) >= 1);
}

static void each_byte_of_a_word_is_even(void **state)
{
	(void)state;
	random_fill(data, sizeof(data), 1);
	for (size_t place = 0; place < 8; place++) {
		unsigned bins[256] = { 0 };

		for (size_t i = place; i < sizeof(data); i += 8)
			bins[data[i]]++;
		require(fabs(unevenness(bins, 256)) < MOST_UNEVENNESS, "byte %zu", place);
	}
}

static void any_length_and_alignment_gives_the_same_bytes(void **state)
{
	unsigned char part[300];

	(void)state;
	random_fill(data, sizeof(part), 7);
	for (size_t bytes = 1; bytes < sizeof(part) - 1; bytes++) {
		memset(part, '#', sizeof(part));
		random_fill(part + 1, bytes, 7);
		assert_memory_equal(part + 1, data, bytes);
		assert_int_equal(part[0], '#');
		assert_int_equal(part[bytes + 1], '#');
	}
}

static void every_width_gives_the_same_bytes(void **state)
{
	char plain[1001], wide[sizeof(plain)];

	(void)state;
	assert_true(random_use_vectors(16));
	random_fill(plain, sizeof(plain), 7);
	for (unsigned width = 16; random_use_vectors(width); width *= 2) {
		memset(wide, 0, sizeof(wide));
		random_fill(wide, sizeof(wide), 7);
		assert_memory_equal(wide, plain, sizeof(plain));
	}
}

static void chunks_hold_the_same_bytes_and_then_zeros(void **state)
{
	char plain[3 * SECTOR_BYTES], chunked[sizeof(plain)];

	(void)state;
	random_fill(plain, sizeof(plain), 7);
	for (unsigned width = 16; random_use_vectors(width); width *= 2) {
		for (size_t chunk = CACHE_LINE; chunk <= SECTOR_BYTES; chunk *= 2) {
			for (size_t kept = 0; kept < chunk; kept++) {
				memset(chunked, '#', sizeof(chunked));
				random_fill_chunks(chunked, sizeof(chunked), 7, chunk, kept);
				for (size_t at = 0; at < sizeof(plain); at++)
					require(chunked[at] == (at % chunk < kept ? plain[at] : 0),
						"byte %zu, with %zu of %zu", at, kept, chunk);
			}
		}
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_width_gives_the_same_bytes),
		cmocka_unit_test(chunks_hold_the_same_bytes_and_then_zeros),
		cmocka_unit_test(a_fill_does_not_compress),
		cmocka_unit_test(fills_from_neighbouring_seeds_share_nothing),
		cmocka_unit_test(each_byte_of_a_word_is_even),
		cmocka_unit_test(any_length_and_alignment_gives_the_same_bytes),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
