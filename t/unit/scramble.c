/* The default write payload: unique sectors, for one dirty cache line in each. */
#include "t/unit/support.h"

#include "io_u.h"

#define SECTORS 64
#define BYTES (SECTORS * SECTOR_BYTES)
#define LINES (SECTOR_BYTES / CACHE_LINE)

static char before[BYTES], after[BYTES];

static void scramble(uint64_t bytes, uint64_t offset, uint64_t stamp)
{
	random_fill(before, BYTES, 1);
	memcpy(after, before, BYTES);
	io_u_scramble(after, bytes, offset, stamp);
}

/* A mask of the sector's cache lines that changed. */
static unsigned dirty_lines(size_t sector)
{
	unsigned mask = 0;

	for (size_t line = 0, at = sector * SECTOR_BYTES; line < LINES; line++, at += CACHE_LINE)
		mask |= (unsigned)(memcmp(before + at, after + at, CACHE_LINE) != 0) << line;
	return mask;
}

static void each_sector_gets_its_offset_in_one_line(void **state)
{
	(void)state;
	for (size_t sectors = 1; sectors <= SECTORS; sectors++) {
		for (uint64_t write = 1; write <= 4; write++) {
			scramble(sectors * SECTOR_BYTES, write * GIB, write * GOLDEN_STEP);
			for (size_t i = 0; i < sectors; i++) {
				uint64_t offset = write * GIB + i * SECTOR_BYTES;

				assert_int_equal(__builtin_popcount(dirty_lines(i)), 1);
				assert_non_null(memmem(after + i * SECTOR_BYTES, SECTOR_BYTES,
						       &offset, sizeof(offset)));
			}
		}
	}
}

static void the_line_varies_by_sector_and_by_write(void **state)
{
	unsigned in_one_write = 0, in_one_sector = 0;

	(void)state;
	for (uint64_t i = 0; i < LINES; i++) {
		scramble(BYTES, 0, GOLDEN_STEP);
		in_one_write |= dirty_lines(i);
		scramble(BYTES, 0, i * GOLDEN_STEP);
		in_one_sector |= dirty_lines(0);
	}
	assert_int_equal(__builtin_popcount(in_one_write), LINES);
	assert_true(__builtin_popcount(in_one_sector) > 1);
}

static void any_length_is_marked_within_its_bounds(void **state)
{
	(void)state;
	for (size_t bytes = 1; bytes < 10 * SECTOR_BYTES; bytes += bytes < 600 ? 1 : 37) {
		size_t last_sector = round_down(bytes - 1, SECTOR_BYTES);

		scramble(bytes, 4096, GOLDEN_STEP);
		assert_memory_not_equal(before + last_sector, after + last_sector,
					bytes - last_sector);
		assert_int_equal(memcmp(before + bytes, after + bytes, BYTES - bytes), 0);
	}
}

static int compare_sectors(const void *a, const void *b)
{
	return memcmp(a, b, SECTOR_BYTES);
}

static void rewrites_of_one_place_are_unique_and_incompressible(void **state)
{
	static char written[32 * SECTORS][SECTOR_BYTES];

	(void)state;
	random_fill(after, BYTES, 1);
	for (size_t i = 0; i < 32; i++) {
		io_u_scramble(after, BYTES, 0, i * GOLDEN_STEP);
		memcpy(written[i * SECTORS], after, BYTES);
	}
	assert_true(deflated_share(after, BYTES) > 0.97);
	qsort(written, ARRAY_SIZE(written), SECTOR_BYTES, compare_sectors);
	for (size_t i = 1; i < ARRAY_SIZE(written); i++)
		assert_int_not_equal(compare_sectors(written[i - 1], written[i]), 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_sector_gets_its_offset_in_one_line),
		cmocka_unit_test(the_line_varies_by_sector_and_by_write),
		cmocka_unit_test(any_length_is_marked_within_its_bounds),
		cmocka_unit_test(rewrites_of_one_place_are_unique_and_incompressible),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
