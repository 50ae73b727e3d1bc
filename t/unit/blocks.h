/* Block formats and writes for the tests of verify. */
#ifndef BRIO_T_UNIT_BLOCKS_H
#define BRIO_T_UNIT_BLOCKS_H

#include "t/unit/support.h"

#include "verify.h"

#define CELL_BYTES (4 * KIB)
#define WRITE_BYTES (4 * CELL_BYTES)

/* 2023-11-14 22:13:20 UTC */
#define NONCE_SECONDS UINT64_C(1700000000)
#define NONCE (NONCE_SECONDS * 1000000 << 12 | 0xabc)

static inline struct block_format tagged_format(enum checksum_type type)
{
	return (struct block_format){
		.checksum = checksum_of_type(type),
		.cell_bytes = CELL_BYTES,
		.content = CONTENT_RANDOM,
	};
}

/* The pattern's length divides no cell, so a cell that starts it afresh is noticed. */
static inline struct block_format pattern_format(const struct checksum *checksum,
						 uint64_t header_offset)
{
	return (struct block_format){
		.checksum = checksum,
		.cell_bytes = CELL_BYTES,
		.header_offset = header_offset,
		.content = CONTENT_EXACT,
		.pattern = { .bytes = "abcdefg", .length = 7 },
		.pattern_reach = WRITE_BYTES,
	};
}

static inline struct write_id write_at(uint64_t offset, uint64_t index)
{
	return (struct write_id){ NONCE, index, offset, .stream = 77, .job = 2 };
}

static inline void stamp_afresh(const struct block_format *format, struct write_id id, char *buffer,
				uint64_t bytes)
{
	uint64_t filled_bytes = 0;

	verify_stamp(format, &id, buffer, bytes, &filled_bytes);
}

#endif
