/* The writes of a job, made again from its workload, without the other operations. */
#ifndef BRIO_WORKLOAD_WRITE_STREAM_H
#define BRIO_WORKLOAD_WRITE_STREAM_H

#include "workload/source.h"

struct write_stream {
	struct source *source;
	const uint64_t *ramp_ios; /* the I/Os of the job's warm-up; NEVER until that has ended */
	uint64_t writes;	  /* so far, which is the index of the next */
	uint64_t lap_start;	  /* the index of the latest write that came round to used blocks */
	bool comes_round;	  /* the next write will */
	bool has_ended;
};

void write_stream_init(struct write_stream *stream, const struct workload *workload, bool warms_up,
		       const uint64_t *ramp_ios, struct pool *pool);

/* The copy is zeroed, or was a copy of this workload's. */
void write_stream_copy(struct write_stream *copy, const struct write_stream *stream,
		       struct pool *pool);

static inline bool write_stream_is_before(const struct write_stream *stream, uint64_t index)
{
	return stream->writes < index && !stream->has_ended;
}

/* Gives some of the writes below the index "until", and returns how many; that may be none. */
unsigned write_stream_next(struct write_stream *stream, struct op writes[SOURCE_BLOCK_OPS],
			   uint64_t until);

/* Passes over the writes below this index. */
void write_stream_skip(struct write_stream *stream, uint64_t until);

/* Whether any two of the writes so far, from this index on, may share a byte. */
bool write_stream_overwrites(const struct write_stream *stream, uint64_t from);

#endif
