/* What verify can find wrong. It holds no pointer, so it travels from a worker to a report as is.
 */
#ifndef BRIO_LIB_VERDICT_H
#define BRIO_LIB_VERDICT_H

#include "lib/base.h"

enum verdict {
	VERDICT_CORRUPT,     /* the right write, with wrong bytes */
	VERDICT_TORN,	     /* a part of the write, and a part of what was there before */
	VERDICT_STALE,	     /* an earlier write to the same place */
	VERDICT_LOST,	     /* nothing that verify wrote */
	VERDICT_MISDIRECTED, /* a write that belongs elsewhere */
	VERDICT_HOST_MEMORY, /* the buffer was damaged before the device saw it */
	VERDICT_COUNT
};

static inline const char *verdict_name(enum verdict verdict)
{
	static const char *const names[] = { "corrupt", "torn",	       "stale",
					     "lost",	"misdirected", "host-memory" };

	return names[verdict];
}

/* One bad block, or a range of them with one verdict. The evidence is the first block's. */
struct verify_failure {
	enum verdict verdict;
	uint32_t file; /* or, in a tree, the index of an entry of the next kind */
	uint8_t entry_kind;
	uint64_t offset, bytes;
	uint64_t blocks;
	bool sparse; /* the range has good blocks in it too */
	uint64_t first_bad_offset, bad_bytes;
	uint64_t expected_write, found_write; /* NEVER where there is none to name */
	uint64_t belongs_at;		      /* NEVER unless it is misdirected */
	char evidence[232];
};

#define MOST_FAILURE_RANGES 64

struct failure_log {
	uint64_t blocks[VERDICT_COUNT];
	unsigned count;
	struct verify_failure ranges[MOST_FAILURE_RANGES];
};

#endif
