/* Prefilled patterns: when a buffer is filled again, and finding damage in one. */
#include "t/unit/blocks.h"

#include "lib/random.h"

/* In the second cell, and in no header. */
#define MARKED_BYTE (CELL_BYTES + 3000)

static const uint64_t header_offsets[] = { 0, 52, 1000, CELL_BYTES - 52 };

struct buffer {
	struct block_format format;
	uint64_t filled_bytes, writes;
	char data[WRITE_BYTES];
};

static struct buffer buffer_for(uint64_t header_offset)
{
	return (struct buffer){ .format = pattern_format(checksum_of_type(CHECKSUM_META),
							 header_offset) };
}

/* Makes the next write, and counts the bytes in which it differs from one into a new buffer. */
static unsigned stamp(struct buffer *b, uint64_t bytes)
{
	const struct write_id id = write_at(b->writes * WRITE_BYTES, b->writes);
	char fresh[WRITE_BYTES];
	unsigned differing = 0;

	b->writes++;
	verify_stamp(&b->format, &id, b->data, bytes, &b->filled_bytes);
	stamp_afresh(&b->format, id, fresh, bytes);
	for (uint64_t i = 0; i < bytes; i++)
		differing += fresh[i] != b->data[i];
	return differing;
}

static uint64_t audit(const struct buffer *b)
{
	char scratch[WRITE_BYTES];

	return verify_audit(&b->format, b->data, b->filled_bytes, scratch);
}

static void the_pattern_runs_on_behind_the_headers(void **state)
{
	struct buffer b = buffer_for(0);

	(void)state;
	stamp(&b, WRITE_BYTES);
	for (uint64_t i = 0; i < WRITE_BYTES; i++)
		if (i % CELL_BYTES >= HEADER_BYTES)
			assert_int_equal(b.data[i], "abcdefg"[i % 7]);
}

static void a_write_that_is_no_longer_rewrites_only_the_headers(void **state)
{
	(void)state;
	for_each_row(header_offset, header_offsets) {
		struct buffer b = buffer_for(*header_offset);

		stamp(&b, 3 * CELL_BYTES);
		b.data[MARKED_BYTE] = '#';
		for (uint64_t cells = 3; cells >= 2; cells--) {
			assert_int_equal(stamp(&b, cells * CELL_BYTES), 1);
			assert_int_equal(b.data[MARKED_BYTE], '#');
			assert_int_equal(b.filled_bytes, 3 * CELL_BYTES);
		}
		assert_int_equal(stamp(&b, 3 * CELL_BYTES), 1);
	}
}

static void a_longer_write_refills(void **state)
{
	(void)state;
	for_each_row(header_offset, header_offsets) {
		struct buffer b = buffer_for(*header_offset);

		stamp(&b, 2 * CELL_BYTES);
		b.data[MARKED_BYTE] = '#';
		assert_int_equal(stamp(&b, 3 * CELL_BYTES), 0);
		assert_int_equal(b.filled_bytes, 3 * CELL_BYTES);
	}
}

static void a_reset_refills(void **state)
{
	(void)state;
	for_each_row(header_offset, header_offsets) {
		struct buffer b = buffer_for(*header_offset);

		stamp(&b, WRITE_BYTES);
		verify_poison(b.data, WRITE_BYTES);
		b.filled_bytes = 0;
		assert_int_equal(stamp(&b, CELL_BYTES), 0);
		assert_int_equal(b.filled_bytes, CELL_BYTES);
		assert_int_equal(stamp(&b, WRITE_BYTES), 0);
	}
}

static void a_pattern_with_the_offset_is_filled_for_each_write(void **state)
{
	static const size_t offset_place = 0;

	(void)state;
	for_each_row(header_offset, header_offsets) {
		struct buffer b = buffer_for(*header_offset);

		b.format.pattern = (struct pattern){ .bytes = "\0\0\0\0\0\0\0\0",
						     .length = 8,
						     .offset_places = &offset_place,
						     .offset_count = 1 };
		assert_int_equal(stamp(&b, WRITE_BYTES), 0);
		assert_int_equal(stamp(&b, WRITE_BYTES), 0);
		assert_memory_equal(b.data + MARKED_BYTE, "\0\x40\0\0\0\0\0\0", 8);
		assert_int_equal(stamp(&b, 2 * CELL_BYTES), 0);
		assert_memory_equal(b.data + MARKED_BYTE, "\0\x80\0\0\0\0\0\0", 8);
		assert_int_equal(b.filled_bytes, 0);
	}
}

static void stamp_at_random(struct buffer *b)
{
	struct rng rng = { 1 };

	for (unsigned i = 0; i < 200; i++) {
		if (rng_percent(&rng, 15)) {
			verify_poison(b->data, WRITE_BYTES);
			b->filled_bytes = 0;
		}
		assert_int_equal(stamp(b, (1 + rng_below(&rng, 4)) * CELL_BYTES), 0);
		assert_int_equal(audit(b), NEVER);
	}
}

static void any_sequence_of_writes_equals_fresh_stamps(void **state)
{
	static const uint64_t intervals[] = { 0, 1000 };
	const struct checksum *const checksums[] = { NULL, checksum_of_type(CHECKSUM_META),
						     checksum_of_type(CHECKSUM_CRC32C) };

	(void)state;
	for_each_row(checksum, checksums)
		for_each_row(header_offset, header_offsets)
			for_each_row(interval, intervals) {
				struct buffer b = { .format = pattern_format(*checksum,
									     *header_offset) };

				b.format.pattern_interval = *interval;
				stamp_at_random(&b);
			}
}

static void an_audit_names_any_damaged_byte_of_the_pattern(void **state)
{
	(void)state;
	for_each_row(header_offset, header_offsets) {
		struct buffer b = buffer_for(*header_offset);

		stamp(&b, 2 * CELL_BYTES);
		stamp(&b, CELL_BYTES);
		for (uint64_t i = 0; i < 3 * CELL_BYTES; i++) {
			bool in_header = i % CELL_BYTES - *header_offset < HEADER_BYTES;

			b.data[i] ^= 4;
			assert_int_equal(audit(&b), in_header || i >= 2 * CELL_BYTES ? NEVER : i);
			b.data[i] ^= 4;
		}
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_pattern_runs_on_behind_the_headers),
		cmocka_unit_test(a_write_that_is_no_longer_rewrites_only_the_headers),
		cmocka_unit_test(a_longer_write_refills),
		cmocka_unit_test(a_reset_refills),
		cmocka_unit_test(a_pattern_with_the_offset_is_filled_for_each_write),
		cmocka_unit_test(any_sequence_of_writes_equals_fresh_stamps),
		cmocka_unit_test(an_audit_names_any_damaged_byte_of_the_pattern),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
