/* The source that replays a trace. A pass is the whole trace. */
#include <errno.h>

#include "workload/source.h"
#include "workload/trace.h"

struct replay {
	struct source source;
	struct trace_reader reader;
	bool in_pass;
	uint64_t waited_ns; /* the trace's time at the last OP_WAIT */
	struct error error;
};

static void init(struct source *s, struct pool *pool)
{
	s->bytes_left = s->workload->endless ? NEVER : s->workload->total_bytes;
	trace_reader_init(&((struct replay *)s)->reader, s->workload->trace, pool);
}

static void copy_state(struct source *to, const struct source *from, struct pool *pool)
{
	const struct replay *replay = (const struct replay *)from;
	struct replay *copy = (struct replay *)to;
	struct trace_reader reader = copy->reader;

	trace_reader_copy(&reader, &replay->reader, pool);
	*copy = *replay;
	copy->reader = reader;
	to->error = from->error ? &copy->error : NULL;
}

/* The scan sized the buffers and informed the guard, so only what it saw may be issued. */
static bool was_scanned(const struct trace *trace, const struct trace_file *file,
			const struct trace_event *event)
{
	const unsigned d = event->action;

	if (!file || !file->used)
		return false;
	return !op_is(d, OPS_DATA) ||
	       (event->bytes && event->bytes <= trace->sizes[d].max &&
		event->offset >= file->extents[d].start &&
		add_saturating(event->offset, event->bytes) <= file->extents[d].end);
}

static struct op *add_wait(struct replay *r, uint64_t time_ns, struct op *out)
{
	const struct trace_edits *edits = &r->reader.trace->edits;

	if (edits->no_stall || time_ns == r->waited_ns)
		return out;
	r->waited_ns = time_ns;
	*out = (struct op){ max_u64(mul_div(time_ns, 100, edits->speed_percent), 1),
			    .kind = OP_WAIT };
	return out + 1;
}

static struct op *end_pass(struct source *s, struct op *out)
{
	struct replay *r = (struct replay *)s;

	out = add_wait(r, r->reader.time_ns, out);
	r->in_pass = false;
	s->ended = !s->bytes_left;
	*out = (struct op){ .kind = OP_END_PASS };
	return out + 1;
}

/* A file is opened when it is first needed, so adding and opening make no operation. */
static struct op *add_event(struct source *s, const struct trace_event *event, struct op *out)
{
	const struct trace *trace = s->workload->trace;
	struct replay *r = (struct replay *)s;
	const struct trace_file *file = table_find(&trace->names, event->name);
	const bool closes = event->action == TRACE_CLOSE && file && file->used;

	if (!trace_is_op(event->action) && !closes)
		return out;
	if (!was_scanned(trace, file, event)) {
		error_format(&r->error, EIO, "the trace has changed since the run began");
		trace_blame(trace, r->reader.place, &r->error);
		return out;
	}
	out = add_wait(r, event->time_ns, out);
	*out = (struct op){ event->offset, event->bytes, file->index,
			    .kind = closes ? OP_CLOSE : (uint8_t)event->action };
	s->bytes_left = sub_saturating(s->bytes_left, event->bytes);
	s->ios_made += op_is(event->action, OPS_DATA);
	return out + 1;
}

static void fill(struct source *s, struct op ops[SOURCE_BLOCK_OPS], unsigned max_ios)
{
	const uint64_t last_io = s->ios_made + max_ios;
	struct replay *r = (struct replay *)s;
	struct op *out = ops;
	struct trace_event event;

	if (s->ended) {
		*out++ = (struct op){ .kind = OP_END_JOB };
	} else if (!r->in_pass) {
		trace_rewind(&r->reader);
		r->in_pass = true;
		r->waited_ns = 0;
		*out++ = (struct op){ .kind = OP_WAIT };
	}
	while (r->in_pass && !s->ended && s->ios_made < last_io && out < ops + SOURCE_BLOCK_IOS) {
		int status = trace_next(&r->reader, &event, &r->error);

		if (status > 0)
			out = add_event(s, &event, out);
		else if (!status)
			out = end_pass(s, out);
		s->error = r->error.code ? &r->error : NULL;
		s->ended |= r->error.code != 0;
	}
	*out = (struct op){ .kind = OP_REFILL };
}

const struct source_type trace_source = { sizeof(struct replay), init, copy_state, .fill = fill };
