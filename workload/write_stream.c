/* Runs a second source, and keeps only its writes. */
#include "workload/write_stream.h"

void write_stream_init(struct write_stream *stream, const struct workload *workload, bool warms_up,
		       const uint64_t *ramp_ios, struct pool *pool)
{
	*stream = (struct write_stream){ source_create(workload, warms_up, pool),
					 .ramp_ios = ramp_ios };
}

void write_stream_copy(struct write_stream *copy, const struct write_stream *stream,
		       struct pool *pool)
{
	const struct source_type *type = stream->source->type;
	struct source *source =
		copy->source ? copy->source : pool_array(pool, 1, type->state_bytes);

	type->copy(source, stream->source, pool);
	*copy = *stream;
	copy->source = source;
}

unsigned write_stream_next(struct write_stream *stream, struct op writes[SOURCE_BLOCK_OPS],
			   uint64_t until)
{
	struct source *source = stream->source;
	uint64_t ios = min_u64(until - stream->writes, SOURCE_BLOCK_IOS);
	unsigned count = 0;

	/* It must leave its warm-up at the same I/O as the job did. */
	if (source->warming_up && source->ios_made >= *stream->ramp_ios) {
		source_end_warm_up(source);
		stream->comes_round = true;
	}
	if (source->warming_up)
		ios = min_u64(ios, *stream->ramp_ios - source->ios_made);
	source_fill(source, writes, (unsigned)ios);
	for (const struct op *op = writes; op->kind != OP_REFILL; op++) {
		if (unlikely(op->kind != OP_WRITE)) {
			stream->comes_round |= op->kind == OP_WRAP || op->kind == OP_END_PASS;
			stream->has_ended |= op->kind == OP_END_JOB;
			continue;
		}
		if (unlikely(stream->comes_round)) {
			stream->lap_start = stream->writes + count;
			stream->comes_round = false;
		}
		writes[count++] = *op;
	}
	stream->writes += count;
	return count;
}

void write_stream_skip(struct write_stream *stream, uint64_t until)
{
	struct op writes[SOURCE_BLOCK_OPS];

	while (write_stream_is_before(stream, until))
		write_stream_next(stream, writes, until);
}

bool write_stream_overwrites(const struct write_stream *stream, uint64_t from)
{
	const struct workload *w = stream->source->workload;

	/* In a mix on zones, a read can turn into a write. */
	return stream->writes > from + 1 && (stream->lap_start > from || workload_may_overlap(w) ||
					     (w->zones && workload_is_mixed(w)));
}
