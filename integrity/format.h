/*
 * The bytes on disk: fio's header at the head of each cell, and brio's tag in each sector.
 * A cell is one verify_interval of a write. doc/verify.md describes both; they are a promise.
 */
#ifndef BRIO_INTEGRITY_FORMAT_H
#define BRIO_INTEGRITY_FORMAT_H

#include <endian.h>
#include <string.h>

#include "crc/checksum.h"

#define HEADER_BYTES 48

#define OLD_HEADER_BYTES 40
#define TAG_BYTES 32
#define TAG_PLACE (SECTOR_BYTES - TAG_BYTES)
#define STREAM_MASK ((1U << 29) - 1)

/* Which write this is, and where it was meant to go. */
struct write_id {
	uint64_t nonce; /* of the run */
	uint64_t index; /* among the job's writes */
	uint64_t offset;
	uint32_t stream; /* a hash of the job's workload and the file's number in it */
	uint16_t job;
};

/* What a cell holds after its header. */
enum content {
	CONTENT_EXACT,	/* the bytes that the job asked for, with no tags */
	CONTENT_RANDOM, /* tags, and bytes that follow from the write's id */
	CONTENT_SHAPED, /* the same, but they also follow from the job's compression options */
};

struct header {
	struct write_id id; /* of fio's, only the offset means anything here */
	const struct checksum *checksum;
	uint32_t cell_bytes;
	unsigned bytes; /* without the checksum */
	bool is_ours;
	enum content content;
};

/* A later run has a larger nonce, as long as the clock is not set back. */
uint64_t nonce_new(void);
uint64_t nonce_epoch_us(uint64_t nonce);

/* The headers of one write differ only in their offsets, so all else is worked out once. */
struct header_image {
	uint64_t words[HEADER_BYTES / 8];
	uint32_t crc; /* with an offset of 0 */
};

/* A CRC is linear: this is what each byte of the offset changes in it. */
extern uint32_t header_offset_crcs[8][256];

void header_prepare(struct header_image *image, const struct write_id *id, enum checksum_type type,
		    uint64_t cell_bytes, enum content content);

static ALWAYS_INLINE void header_place(char *at, const struct header_image *image, uint64_t offset)
{
	uint32_t crc = image->crc;
	uint64_t last;

#pragma GCC unroll 8
	for (unsigned i = 0; i < 8; i++)
		crc ^= header_offset_crcs[i][(uint8_t)(offset >> 8 * i)];
	last = image->words[5] | htole64((uint64_t)crc << 32);
#pragma GCC unroll 6
	for (size_t i = 0; i < ARRAY_SIZE(image->words); i++) {
		const uint64_t word = i == 2 ? htole64(offset) : i == 5 ? last : image->words[i];

		memcpy(at + i * sizeof(word), &word, sizeof(word));
	}
}

void header_write(char *at, const struct header *header);
/* False unless it is whole. */
bool header_read(const char *at, struct header *header);

/* The id's offset is the sector's. */
void tag_write(char *at, const struct write_id *id);
bool tag_read(const char *at, struct write_id *id);

#endif
