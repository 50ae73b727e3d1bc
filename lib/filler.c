/* The bytes of a buffer: random, fixed, or a mix that compresses by a known share. */
#include "lib/filler.h"

#include "lib/random.h"

void filler_fill(const struct filler *filler, char *buffer, size_t bytes, uint64_t seed)
{
	size_t chunk = filler->chunk_bytes ? min_u64(filler->chunk_bytes, bytes) : bytes;
	size_t fixed = chunk * filler->fixed_percent / 100;

	if (filler->fixed_percent == 100) {
		pattern_fill_from(&filler->pattern, 0, 0, buffer, bytes);
		return;
	}
	random_fill(buffer, bytes, seed);
	for (size_t at = chunk - fixed; fixed && at < bytes; at += chunk)
		pattern_fill_from(&filler->pattern, 0, 0, buffer + at, min_u64(fixed, bytes - at));
}
