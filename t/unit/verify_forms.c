/* Each form of the vector code accepts what any form stamps, and nothing that differs by a bit. */
#include "t/unit/blocks.h"

#include "integrity/cell.h"
#include "integrity/one_pass.h"
#include "lib/random.h"

/* Sectors on both sides of 4 GiB, where many bits of a tag's offset change at once. */
#define PLACE (4 * GIB - SECTOR_BYTES)
#define LARGEST_CELL (260 * KIB)

static char cell[LARGEST_CELL], scratch[LARGEST_CELL];

static void in_each_form(void (*check)(void))
{
	__typeof__(one_pass_matches) one_pass = one_pass_matches;

	one_pass_matches = NULL;
	for (unsigned width = 16; random_use_vectors(width); width *= 2)
		check();
	one_pass_matches = one_pass;
	if (one_pass)
		check();
}

static struct block_format stamp(enum checksum_type type, uint64_t bytes)
{
	struct block_format format = tagged_format(type);

	format.cell_bytes = bytes;
	stamp_afresh(&format, write_at(PLACE, 5), cell, bytes);
	return format;
}

/* With no scratch space, since such a cell is checked where it lies. */
static bool matches(const struct block_format *format)
{
	const struct reading reading = { .cell = cell, .offset = PLACE };
	struct header header;

	return header_read(cell, &header) && cell_matches(format, &header, &reading);
}

static bool is_judged_bad(const struct block_format *format)
{
	const struct expectation expected = { KNOWN_RUN, write_at(PLACE, 5), .write_start = PLACE };
	struct judgement judgement;

	verify_judge(format, &expected, cell, format->cell_bytes, scratch, &judgement);
	return judgement.kind == JUDGED_BAD;
}

static void flip(uint64_t bit)
{
	cell[bit / 8] ^= (char)(1 << bit % 8);
}

static void check_healthy_cells(void)
{
	static const uint64_t sizes[] = { SECTOR_BYTES, KIB, 4 * KIB, LARGEST_CELL };

	for (unsigned type = 0; type <= CHECKSUM_PATTERN_HEADER; type++) {
		if (!checksum_of_type(type) || checksum_of_type(type)->missing_package)
			continue;
		for_each_row(bytes, sizes) {
			const struct block_format format = stamp(type, *bytes);

			require(matches(&format), "type %u, %" PRIu64 " bytes", type, *bytes);
		}
	}
}

static void check_every_bit(void)
{
	static const enum checksum_type types[] = { CHECKSUM_META, CHECKSUM_CRC32C, CHECKSUM_CRC7,
						    CHECKSUM_SHA512 };

	for_each_row(type, types) {
		struct block_format format;

		if (checksum_of_type(*type)->missing_package)
			continue;
		format = stamp(*type, UINT64_C(3) * SECTOR_BYTES);
		for (uint64_t bit = 0; bit < 8 * format.cell_bytes; bit++) {
			flip(bit);
			require(!matches(&format) && is_judged_bad(&format),
				"type %u, bit %" PRIu64, *type, bit);
			flip(bit);
		}
	}
}

static void renew_checksum(const struct block_format *format)
{
	const uint64_t head_bytes = cell_head_bytes(format);

	format->checksum->digest(cell + HEADER_BYTES, cell + head_bytes,
				 format->cell_bytes - head_bytes);
}

static void check_every_bit_under_a_new_checksum(void)
{
	const struct block_format format = stamp(CHECKSUM_CRC32C, UINT64_C(3) * SECTOR_BYTES);
	const uint64_t head_bytes = cell_head_bytes(&format);

	for (uint64_t bit = 8 * head_bytes; bit < 8 * format.cell_bytes; bit++) {
		flip(bit);
		renew_checksum(&format);
		require(!matches(&format), "bit %" PRIu64, bit);
		flip(bit);
	}
}

static void check_every_sector_of_a_large_cell(void)
{
	const struct block_format format = stamp(CHECKSUM_META, LARGEST_CELL);

	for (uint64_t at = 0; at < LARGEST_CELL; at += SECTOR_BYTES) {
		const uint64_t places[] = { at + at / SECTOR_BYTES % TAG_PLACE,
					    at + TAG_PLACE + at / SECTOR_BYTES % TAG_BYTES };

		for_each_row(place, places) {
			flip(8 * *place);
			require(!matches(&format), "byte %" PRIu64, *place);
			flip(8 * *place);
		}
	}
}

static void check_every_tag_under_a_new_checksum(void)
{
	const struct block_format format = stamp(CHECKSUM_CRC32C, LARGEST_CELL);

	for (uint64_t at = 0; at < LARGEST_CELL; at += SECTOR_BYTES) {
		const uint64_t bit = 8 * (at + TAG_PLACE + at / SECTOR_BYTES % TAG_BYTES);

		flip(bit);
		renew_checksum(&format);
		require(!matches(&format), "bit %" PRIu64, bit);
		flip(bit);
	}
}

static void healthy_cells_match(void **state)
{
	(void)state;
	in_each_form(check_healthy_cells);
}

static void any_flipped_bit_is_caught(void **state)
{
	(void)state;
	in_each_form(check_every_bit);
	in_each_form(check_every_sector_of_a_large_cell);
}

static void a_checksum_that_fits_hides_no_flipped_bit(void **state)
{
	(void)state;
	in_each_form(check_every_bit_under_a_new_checksum);
	in_each_form(check_every_tag_under_a_new_checksum);
}

static void tags_in_bulk_are_those_made_singly(void **state)
{
	struct write_id id = write_at(PLACE, 5);
	char tag[TAG_BYTES];

	(void)state;
	tags_write(cell, LARGEST_CELL, &id);
	for (uint64_t at = 0; at < LARGEST_CELL; at += SECTOR_BYTES, id.offset += SECTOR_BYTES) {
		tag_write(tag, &id);
		assert_memory_equal(cell + at + TAG_PLACE, tag, TAG_BYTES);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(healthy_cells_match),
		cmocka_unit_test(any_flipped_bit_is_caught),
		cmocka_unit_test(a_checksum_that_fits_hides_no_flipped_bit),
		cmocka_unit_test(tags_in_bulk_are_those_made_singly),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
