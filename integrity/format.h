/*
 * The bytes on disk: fio's header at the head of each cell, and brio's tag in each sector.
 * A cell is one verify_interval of a write. doc/verify.md describes both; they are a promise.
 */
#ifndef BRIO_INTEGRITY_FORMAT_H
#define BRIO_INTEGRITY_FORMAT_H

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

void header_write(char *at, const struct header *header);
/* False unless it is whole. */
bool header_read(const char *at, struct header *header);

/* The id's offset is the sector's. */
void tag_write(char *at, const struct write_id *id);
bool tag_read(const char *at, struct write_id *id);

#endif
