/*
 * Finds, for each byte that a run of writes covers, the last of them that covered it.
 *
 * Writes that cannot overlap are listed in their order, and take no memory. The others are taken
 * from the last to the first, with a bit for each block: the first write to reach a block is its
 * last. A stream only goes forwards, so the run is halved again and again, with a copy of the
 * stream at each cut, until a part fits in a batch. For N writes that takes log N copies.
 */
#ifndef BRIO_WORKLOAD_LAST_WRITES_H
#define BRIO_WORKLOAD_LAST_WRITES_H

#include "workload/block_map.h"
#include "workload/write_stream.h"

#define LAST_WRITES_BATCH 8192

/* A write, or a part of one that no later write covers. */
struct last_write {
	struct region range;
	uint64_t start; /* of the whole write */
	uint64_t index;
	uint32_t file;
};

typedef VEC(struct last_write) last_write_list;

/* It starts zeroed, but for the stream, the pool and are_whole. */
struct last_writes {
	struct write_stream stream; /* at the end of the run, once anything is found */
	last_write_list found;	    /* by the latest step, in the order of their writing */

	struct pool *pool;
	/* Two writes either coincide or do not meet, though their sizes have no common factor. */
	bool are_whole;
	enum {
		LAST_WRITES_DONE,
		LAST_WRITES_ONE_BATCH,
		LAST_WRITES_SCANNING,
		LAST_WRITES_FORWARDS,
		LAST_WRITES_BACKWARDS,
	} phase;
	uint64_t from, until;
	VEC(struct write_span) spans; /* a stack; those above span_count keep their memory */
	size_t span_count;
	last_write_list batch;
	struct block_map covered; /* made when it is first needed */
	uint64_t uncovered_bytes;
};

/* The run goes from where the stream stands to this index, or to the stream's end. */
void last_writes_begin(struct last_writes *last, uint64_t until);

static inline bool last_writes_are_done(const struct last_writes *last)
{
	return last->phase == LAST_WRITES_DONE;
}

/* Does a few milliseconds' work at most, and replaces last->found. */
void last_writes_step(struct last_writes *last);

/* The bytes for which it keeps a bit. */
uint64_t last_writes_block_bytes(const struct workload *workload, bool are_whole);

#endif
