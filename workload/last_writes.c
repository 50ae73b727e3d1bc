/* Lists the last write to each byte, a batch at a time. */
#include "workload/last_writes.h"

#include <string.h>

#define WRITES_PER_SKIP 65536

/* The writes from one index to another, and a stream that has not passed the first. */
struct write_span {
	struct write_stream stream;
	uint64_t from, until;
};

uint64_t last_writes_block_bytes(const struct workload *w, bool are_whole)
{
	uint64_t bytes = are_whole ? w->sizes[DDIR_WRITE].min : workload_grain(w, DDIR_WRITE);

	/* A trace's region may begin at a read. */
	for (uint32_t i = 0; w->trace && i < w->file_count; i++)
		bytes = gcd(bytes, w->regions[i].start);
	return bytes;
}

static void push_span(struct last_writes *last, uint64_t from, uint64_t until)
{
	struct write_span *span;

	if (last->span_count == last->spans.count)
		(void)vec_push(last->pool, &last->spans);
	span = &last->spans.items[last->span_count++];
	write_stream_copy(&span->stream, last->span_count > 1 ? &span[-1].stream : &last->stream,
			  last->pool);
	span->from = from;
	span->until = until;
}

void last_writes_begin(struct last_writes *last, uint64_t until)
{
	last->from = last->stream.writes;
	last->until = until;
	last->span_count = 0;
	last->phase = until - last->from <= LAST_WRITES_BATCH ? LAST_WRITES_ONE_BATCH
							      : LAST_WRITES_SCANNING;
	if (last->phase == LAST_WRITES_SCANNING)
		push_span(last, last->from, until);
}

static void take_batch(struct last_writes *last, struct write_stream *stream, uint64_t until)
{
	last_write_list *list = &last->found;
	struct op ops[SOURCE_BLOCK_OPS];

	while (write_stream_is_before(stream, until)) {
		const uint64_t first = stream->writes;
		const unsigned count = write_stream_next(stream, ops, until);

		while (list->room < list->count + count)
			list->items = pool_grow(last->pool, list->items, list->room, &list->room,
						sizeof(*list->items));
		for (unsigned i = 0; i < count; i++)
			list->items[list->count++] =
				(struct last_write){ { ops[i].offset, ops[i].bytes },
						     ops[i].offset,
						     first + i,
						     ops[i].file };
	}
}

/* A whole write is known by the block in which it starts, since no other can start there. */
static struct region blocks_of(const struct last_writes *last, const struct last_write *write)
{
	const struct block_map *map = &last->covered;
	const uint64_t origin = map->regions[write->file].start;

	if (!last->are_whole)
		return write->range;
	return (struct region){ origin + round_down(write->start - origin, map->block_bytes),
				map->block_bytes };
}

static void add_uncovered(struct last_writes *last, const struct last_write *write)
{
	const struct region blocks = blocks_of(last, write);
	bool is_covered;

	for (uint64_t done = 0, bytes; done < blocks.bytes; done += bytes) {
		struct last_write part = *write;

		bytes = block_map_run(&last->covered, write->file,
				      (struct region){ blocks.start + done, blocks.bytes - done },
				      &is_covered);
		if (is_covered)
			continue;
		part.range = last->are_whole ? write->range
					     : (struct region){ blocks.start + done, bytes };
		last->uncovered_bytes = sub_saturating(last->uncovered_bytes, part.range.bytes);
		*vec_push(last->pool, &last->found) = part;
	}
	block_map_set(&last->covered, write->file, blocks, true);
}

/* Moves the writes that were found to last->batch, and puts what is left of them in their place. */
static void keep_uncovered(struct last_writes *last)
{
	const struct workload *w = last->stream.source->workload;
	const last_write_list writes = last->found;

	if (!last->covered.words)
		last->covered =
			block_map_new(last->pool, w, last_writes_block_bytes(w, last->are_whole));
	last->found = last->batch;
	last->found.count = 0;
	last->batch = writes;
	for (size_t i = writes.count; i--;)
		add_uncovered(last, &writes.items[i]);
	for (size_t low = 0, high = last->found.count; low + 1 < high; low++) {
		const struct last_write kept = last->found.items[low];

		last->found.items[low] = last->found.items[--high];
		last->found.items[high] = kept;
	}
}

/* verify_backlog makes many short runs, so these clear only the bits that they set. */
static void do_one_batch(struct last_writes *last)
{
	take_batch(last, &last->stream, last->until);
	last->phase = LAST_WRITES_DONE;
	if (!write_stream_overwrites(&last->stream, last->from))
		return;
	keep_uncovered(last);
	vec_for_each(write, &last->batch)
		block_map_set(&last->covered, write->file, blocks_of(last, write), false);
}

static void skip_towards(struct write_stream *stream, uint64_t index)
{
	write_stream_skip(stream, min_u64(index, stream->writes + WRITES_PER_SKIP));
}

static void scan(struct last_writes *last)
{
	skip_towards(&last->stream, last->until);
	if (write_stream_is_before(&last->stream, last->until))
		return;
	last->spans.items->until = last->until = last->stream.writes;
	last->uncovered_bytes = workload_region_bytes(last->stream.source->workload);
	last->phase = write_stream_overwrites(&last->stream, last->from) ? LAST_WRITES_BACKWARDS
									 : LAST_WRITES_FORWARDS;
}

static void go_forwards(struct last_writes *last)
{
	struct write_stream *stream = &last->spans.items->stream;

	take_batch(last, stream, min_u64(last->until, stream->writes + SOURCE_BLOCK_IOS));
	if (!write_stream_is_before(stream, last->until))
		last->phase = LAST_WRITES_DONE;
}

static void go_backwards(struct last_writes *last)
{
	struct write_span *span = &last->spans.items[last->span_count - 1];
	const uint64_t until = span->until;

	if (write_stream_is_before(&span->stream, span->from)) {
		skip_towards(&span->stream, span->from);
	} else if (until - span->from > LAST_WRITES_BATCH) {
		span->until = span->from + (until - span->from) / 2;
		push_span(last, span->until, until);
	} else {
		take_batch(last, &span->stream, until);
		keep_uncovered(last);
		if (--last->span_count && last->uncovered_bytes)
			return;
		memset(last->covered.words, 0, last->covered.word_count * sizeof(uint64_t));
		last->phase = LAST_WRITES_DONE;
	}
}

static void drop_removed(struct last_writes *last)
{
	const struct source *source = last->stream.source;
	size_t kept = 0;

	vec_for_each(write, &last->found)
		if (source->type->holds_write(source, write->start, write->index))
			last->found.items[kept++] = *write;
	last->found.count = kept;
}

void last_writes_step(struct last_writes *last)
{
	last->found.count = 0;
	if (last->phase == LAST_WRITES_ONE_BATCH)
		do_one_batch(last);
	else if (last->phase == LAST_WRITES_SCANNING)
		scan(last);
	else if (last->phase == LAST_WRITES_FORWARDS)
		go_forwards(last);
	else if (last->phase == LAST_WRITES_BACKWARDS)
		go_backwards(last);
	if (last->stream.source->type->holds_write)
		drop_removed(last);
}
