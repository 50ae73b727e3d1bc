/* The header and the sector tag, byte for byte as doc/verify-formats.md promises them. */
#include "t/unit/blocks.h"

static const struct write_id sample = {
	.nonce = NONCE,
	.index = 0x060504030201,
	.offset = 0x1817161514131000,
	.stream = 0x14232221,
	.job = 0x3231,
};

#define NONCE_TEXT "\xbc\x0a\x00\xe4\x81\x41\xa2\x60"
#define OFFSET_TEXT "\x00\x10\x13\x14\x15\x16\x17\x18"
#define STREAM_TEXT "\x21\x22\x23\x14"

/* Bit by bit, so that it shares nothing with the code under test. */
static void put_crc(char *at, uint32_t crc, const char *data, size_t bytes)
{
	for (size_t i = 0; i < bytes; i++) {
		crc ^= (uint8_t)data[i];
		for (unsigned bit = 0; bit < 8; bit++)
			crc = crc >> 1 ^ (crc & 1 ? 0x82f63b78 : 0);
	}
	for (unsigned i = 0; i < 4; i++)
		at[i] = (char)(crc >> 8 * i);
}

static void require_sample(const struct write_id *id, uint64_t offset)
{
	assert_int_equal(id->nonce, sample.nonce);
	assert_int_equal(id->index, sample.index);
	assert_int_equal(id->offset, offset);
	assert_int_equal(id->stream, sample.stream);
	assert_int_equal(id->job, sample.job);
}

static void the_header_has_its_layout(void **state)
{
	const struct block_format format = tagged_format(CHECKSUM_CRC32C);
	char expected[HEADER_BYTES + 4] = "\xca\xac\x81\x05" /* magic, version, type */
					  "\x00\x10\x00\x00" /* length */
		NONCE_TEXT OFFSET_TEXT "\x00\xf1\x53\x65"    /* seconds */
		STREAM_TEXT "\1\2\3\4\5\6\0\0"		     /* index */
					  "\x32\x32\1\1";    /* job from 1, format, content */
	char cell[CELL_BYTES];
	struct header header;

	(void)state;
	stamp_afresh(&format, sample, cell, CELL_BYTES);
	put_crc(expected + 44, ~0U, expected, 44);
	put_crc(expected + 48, ~0U, cell + 52, CELL_BYTES - 52);
	assert_memory_equal(cell, expected, sizeof(expected));

	require(header_read(expected, &header), "%s", "unreadable");
	require_sample(&header.id, sample.offset);
	assert_ptr_equal(header.checksum, format.checksum);
	assert_int_equal(header.cell_bytes, CELL_BYTES);
	assert_int_equal(header.content, CONTENT_RANDOM);
	assert_true(header.is_ours);
}

static void each_sector_ends_in_its_tag(void **state)
{
	const struct block_format format = tagged_format(CHECKSUM_META);
	char expected[TAG_BYTES] = NONCE_TEXT OFFSET_TEXT "\x31\x32\1\2\3\4\5\6" STREAM_TEXT;
	char data[WRITE_BYTES];
	struct write_id id;

	(void)state;
	stamp_afresh(&format, sample, data, WRITE_BYTES);
	for (uint64_t at = 0; at < WRITE_BYTES; at += 512) {
		expected[9] = (char)(0x10 + at / 256);
		put_crc(expected + 28, 0x62720001, expected, 28);
		assert_memory_equal(data + at + 480, expected, sizeof(expected));
		assert_true(tag_read(expected, &id));
		require_sample(&id, sample.offset + at);
	}
}

static void no_flipped_bit_leaves_a_header_or_a_tag_readable(void **state)
{
	const struct block_format format = tagged_format(CHECKSUM_META);
	char cell[CELL_BYTES];
	struct header header;
	struct write_id id;

	(void)state;
	stamp_afresh(&format, sample, cell, CELL_BYTES);
	for (unsigned bit = 0; bit < 8 * SECTOR_BYTES; bit++) {
		cell[bit / 8] ^= (char)(1 << bit % 8);
		assert_int_equal(header_read(cell, &header), bit / 8 >= HEADER_BYTES);
		assert_int_equal(tag_read(cell + TAG_PLACE, &id), bit / 8 < TAG_PLACE);
		cell[bit / 8] ^= (char)(1 << bit % 8);
	}
	memset(cell, 0, sizeof(cell));
	assert_false(header_read(cell, &header));
	assert_false(tag_read(cell, &id));
}

static void both_of_fios_headers_are_read(void **state)
{
	static const struct {
		const char *start;
		unsigned bytes;
	} rows[] = { { "\xca\xac\x81\x05", 48 }, { "\xca\xac\x05\x00", 40 } };

	(void)state;
	for_each_row(row, rows) {
		char text[HEADER_BYTES] = "....\x00\x02\x00\x00" NONCE_TEXT OFFSET_TEXT;
		struct header header;

		memcpy(text, row->start, 4);
		put_crc(text + row->bytes - 4, ~0U, text, row->bytes - 4);
		require(header_read(text, &header), "%u bytes", row->bytes);
		assert_int_equal(header.bytes, row->bytes);
		assert_int_equal(header.checksum->type, CHECKSUM_CRC32C);
		assert_int_equal(header.cell_bytes, 512);
		assert_int_equal(header.id.offset, sample.offset);
		assert_int_equal(header.content, CONTENT_EXACT);
		assert_false(header.is_ours);
	}
}

static void verify_offset_trades_the_head_with_the_bytes_there(void **state)
{
	struct block_format format = pattern_format(checksum_of_type(CHECKSUM_CRC32C), 0);
	char plain[CELL_BYTES], moved[CELL_BYTES];

	(void)state;
	stamp_afresh(&format, sample, plain, CELL_BYTES);
	format.header_offset = 1000;
	stamp_afresh(&format, sample, moved, CELL_BYTES);
	assert_memory_equal(moved, plain + 1000, 52);
	assert_memory_equal(moved + 52, plain + 52, 1000 - 52);
	assert_memory_equal(moved + 1000, plain, 52);
	assert_memory_equal(moved + 1052, plain + 1052, CELL_BYTES - 1052);
}

static void every_header_of_a_write_is_whole(void **state)
{
	enum {
		CELL = 777,
		CELLS = 9
	};
	static const uint64_t lines[] = { UINT64_C(1) << 24, UINT64_C(1) << 32, UINT64_C(1) << 40 };
	char cells[CELL * CELLS];
	struct header_image image;
	struct header header;

	(void)state;
	header_prepare(&image, &(struct write_id){ .nonce = 1 }, CHECKSUM_CRC32C, CELL,
		       CONTENT_EXACT);
	for (size_t i = 0; i < ARRAY_SIZE(lines); i++) {
		const uint64_t start = lines[i] - sizeof(cells) / 2;

		headers_place(cells, &image, start, CELL, sizeof(cells));
		for (size_t at = 0; at < sizeof(cells); at += CELL) {
			assert_true(header_read(cells + at, &header));
			assert_int_equal(header.id.offset, start + at);
		}
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_header_of_a_write_is_whole),
		cmocka_unit_test(the_header_has_its_layout),
		cmocka_unit_test(each_sector_ends_in_its_tag),
		cmocka_unit_test(no_flipped_bit_leaves_a_header_or_a_tag_readable),
		cmocka_unit_test(both_of_fios_headers_are_read),
		cmocka_unit_test(verify_offset_trades_the_head_with_the_bytes_there),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
