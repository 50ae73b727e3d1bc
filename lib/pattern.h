/* A byte pattern as job files write it: 0xdeadbeef, "text", -12, 'file' and %o, in any sequence. */
#ifndef BRIO_LIB_PATTERN_H
#define BRIO_LIB_PATTERN_H

#include "lib/error.h"
#include "lib/text.h"

#define LONGEST_PATTERN (128 * MIB)

/* An empty pattern stands for zeros. */
struct pattern {
	const char *bytes;
	size_t length;
	const size_t *offset_places; /* where each %o stands, as eight bytes of zeros */
	size_t offset_count;
	text_list files; /* that it was read from */
	bool is_uniform; /* one byte, repeated */
	uint32_t crc;	 /* CRC-32C of the bytes, for saved states; pattern_parse() leaves it 0 */
};

int pattern_parse(struct pool *pool, const char *text, struct pattern *pattern, struct error *err);

/* The memory that pattern_parse() sets aside for the bytes. It opens no file. */
size_t pattern_room(const char *text);

/* Repeats the pattern over the buffer, from "skip" bytes into it, with this offset for each %o. */
void pattern_fill_from(const struct pattern *pattern, uint64_t skip, uint64_t offset, char *buffer,
		       size_t bytes);

/* The bytes of a buffer: random, fixed, or a mix that compresses by a known share. */
struct filler {
	unsigned fixed_percent; /* of each chunk, which holds the pattern and not random bytes */
	uint64_t chunk_bytes;	/* 0 for the whole buffer */
	struct pattern pattern;
};

void filler_fill(const struct filler *filler, char *buffer, size_t bytes, uint64_t seed);

#endif
