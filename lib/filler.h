/* The bytes of a buffer: random, fixed, or a mix that compresses by a known share. */
#ifndef BRIO_LIB_FILLER_H
#define BRIO_LIB_FILLER_H

#include "lib/pattern.h"

struct filler {
	unsigned fixed_percent; /* of each chunk, which holds the pattern and not random bytes */
	uint64_t chunk_bytes;	/* 0 for the whole buffer */
	struct pattern pattern;
};

void filler_fill(const struct filler *filler, char *buffer, size_t bytes, uint64_t seed);

#endif
