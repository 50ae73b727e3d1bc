/* Reads a whole trace before the run, to check it and to learn what it touches. */
#include <errno.h>
#include <linux/blktrace_api.h>
#include <unistd.h>

#include "lib/random.h"
#include "workload/trace.h"
#include "workload/workload.h"

static uint64_t lowest_bit(uint64_t value)
{
	return value ? value & -value : NEVER;
}

static void note_alignment(struct least_aligned *least, uint64_t value, uint64_t place)
{
	if (lowest_bit(value) < lowest_bit(least->value))
		*least = (struct least_aligned){ value, place };
}

/* Reservoir sampling. */
static void note_read(struct trace *trace, struct trace_read read)
{
	const uint64_t seen = trace->read_count++;
	const uint64_t place = seen < SAMPLED_READS ? seen : scale_below(mix64(seen), seen + 1);

	if (place < SAMPLED_READS)
		trace->sampled_reads[place] = read;
}

static int note_io(struct trace *trace, struct trace_file *file, const struct trace_event *event,
		   uint64_t place, struct error *err)
{
	const unsigned d = event->action;
	struct extent *extent = &file->extents[d];

	if (!event->bytes)
		return fail(err, EINVAL, "a %s cannot have a length of 0", ddir_name(d));
	if (d != DDIR_TRIM && event->bytes > MAX_BLOCK_BYTES)
		return fail(err, EINVAL, "a %s cannot be longer than %dg", ddir_name(d),
			    (int)(MAX_BLOCK_BYTES / GIB));
	if (add_saturating(event->offset, event->bytes) > MAX_FILE_BYTES)
		return fail(err, EINVAL, "this %s lies beyond the largest file", ddir_name(d));
	extent->start = extent->end ? min_u64(extent->start, event->offset) : event->offset;
	extent->end = max_u64(extent->end, event->offset + event->bytes);
	if (d == DDIR_READ)
		note_read(trace, (struct trace_read){ file->index, event->offset, event->bytes });
	note_alignment(&file->least_aligned[d], event->offset, place);
	note_alignment(&file->least_aligned[d], event->bytes, place);
	trace->sizes[d].min =
		trace->sizes[d].max ? min_u64(trace->sizes[d].min, event->bytes) : event->bytes;
	trace->sizes[d].max = max_u64(trace->sizes[d].max, event->bytes);
	trace->sizes[d].unit = gcd(gcd(event->bytes, trace->sizes[d].unit), event->offset);
	trace->bytes = add_saturating(trace->bytes, event->bytes);
	trace->hash = derive_seed(derive_seed(trace->hash, event->offset), event->bytes);
	trace->hash = derive_seed(derive_seed(trace->hash, d), file->index);
	return 0;
}

static int note_event(struct trace *trace, struct pool *pool, const struct trace_event *event,
		      uint64_t place, struct error *err)
{
	struct trace_file *file = table_find(&trace->names, event->name);

	trace->duration_ns = event->time_ns;
	if (event->action == TRACE_WAIT)
		return 0;
	if (!file) {
		if (event->action != TRACE_ADD && !trace->is_binary && !trace->edits.redirect)
			return fail(err, EINVAL, "no earlier line adds the file %s", event->name);
		file = pool_new(pool, struct trace_file, 1);
		file->name = pool_strdup(pool, event->name);
		*table_place(&trace->names, pool, file->name) = file;
	}
	if (!trace_is_op(event->action))
		return 0;
	if (!file->used) {
		file->used = true;
		file->index = (uint32_t)trace->files.count;
		*vec_push(pool, &trace->files) = file;
	}
	return op_is(event->action, OPS_DATA) ? note_io(trace, file, event, place, err) : 0;
}

static bool is_blktrace_magic(uint32_t word)
{
	return (word & ~0xffU) == BLK_IO_TRACE_MAGIC;
}

int trace_scan(struct trace *trace, struct pool *pool, struct error *err)
{
	struct pool scratch = { 0 };
	struct trace_reader reader;
	struct trace_event event;
	uint32_t first_word = 0;
	int status = 1;

	if (pread(trace->fd, &first_word, sizeof(first_word), 0) < 0)
		return fail_errno(err, errno, "cannot read %s", trace->path);
	trace->is_swapped = is_blktrace_magic(__builtin_bswap32(first_word));
	trace->is_binary = is_blktrace_magic(first_word) || trace->is_swapped;
	trace_reader_init(&reader, trace, &scratch);
	while (status > 0) {
		status = trace_next(&reader, &event, err);
		if (status > 0 && note_event(trace, pool, &event, reader.place, err))
			status = trace_blame(trace, reader.place, err);
	}
	pool_free(&scratch);
	if (!status && !trace->bytes)
		return fail(err, EINVAL, "%s has no read, write or trim%s", trace->path,
			    trace->edits.skipped ? " that replay_skip leaves in" : "");
	return status;
}
