/*
 * The bytes on disk: fio's header at the head of each cell, and brio's tag in each sector.
 * A cell is one verify_interval of a write. doc/verify-formats.md describes both.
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

static inline bool same_write(const struct write_id *a, const struct write_id *b)
{
	return a->nonce == b->nonce && a->index == b->index && a->job == b->job &&
	       a->stream == b->stream;
}

/* What a cell holds after its header. */
enum content {
	CONTENT_EXACT,	 /* the bytes that the job asked for, with no tags */
	CONTENT_RANDOM,	 /* tags, and bytes that follow from the write's id */
	CONTENT_SHAPED,	 /* the same, but they also follow from the job's compression options */
	CONTENT_DEDUPED, /* no tags, and bytes that follow from the id and the job's dedupe options
			  */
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

/* What these bytes of the offset add to the CRC. */
static ALWAYS_INLINE uint32_t offset_crc(uint64_t offset, unsigned first, unsigned end)
{
	uint32_t crc = 0;

#pragma GCC unroll 8
	for (unsigned i = first; i < end; i++)
		crc ^= header_offset_crcs[i][(uint8_t)(offset >> 8 * i)];
	return crc;
}

/* Writes the header at each step of "bytes". Only the low bytes of their offsets often differ. */
static inline void headers_place(char *restrict cells, const struct header_image *restrict image,
				 uint64_t offset, uint64_t step, uint64_t bytes)
{
	const uint64_t end = offset + bytes;

	while (offset < end) {
		const uint64_t last_alike = min_u64(offset | 0xffffff, end - 1);
		const uint32_t high_crc = image->crc ^ offset_crc(offset, 3, 8);

		for (; offset <= last_alike; offset += step, cells += step) {
			const uint32_t crc = high_crc ^ offset_crc(offset, 0, 3);
			const uint64_t place = htole64(offset),
				       last = image->words[5] | htole64((uint64_t)crc << 32);

			memcpy(cells, &image->words[0], 16);
			memcpy(cells + 16, &place, 8);
			memcpy(cells + 24, &image->words[3], 16);
			memcpy(cells + 40, &last, 8);
		}
	}
}

/* False unless it is whole. */
bool header_read(const char *at, struct header *header);

/* The id's offset is the sector's. */
void tag_write(char *at, const struct write_id *id);
bool tag_read(const char *at, struct write_id *id);

/* Within an aligned span, a sector's tag is the span's first tag XOR the sector's step. */
#define TAG_SPAN_BYTES (128 * KIB)

typedef uint64_t tag_words __attribute__((vector_size(TAG_BYTES)));

extern tag_words tag_steps[TAG_SPAN_BYTES / SECTOR_BYTES];

/* The first tag of the span that holds this offset. The steps are ready once it has been called. */
void tag_of_span(tag_words *tag, const struct write_id *id, uint64_t offset);

static inline const tag_words *tag_step_at(uint64_t offset)
{
	return &tag_steps[offset % TAG_SPAN_BYTES / SECTOR_BYTES];
}

/* The tags of all these whole sectors. The id's offset is the first's. */
void tags_write(char *sectors, uint64_t bytes, const struct write_id *id);
bool tags_match(const char *sectors, uint64_t bytes, const struct write_id *id);

#endif
