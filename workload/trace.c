/* Reads the events of a trace, through a buffer of a fixed size. */
#include "workload/trace.h"

#include <byteswap.h>
#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <linux/blktrace_api.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Holds a binary record with the longest payload that one can have. */
#define BUFFER_BYTES (128 * KIB)
#define LONGEST_LINE (8 * KIB)
#define SHORTEST_WAIT_US 100
#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define KERNEL_MINOR_BITS 20

const char *const trace_words[TRACE_ACTION_COUNT] = {
	[TRACE_READ] = "read", [TRACE_WRITE] = "write",	      [TRACE_TRIM] = "trim",
	[TRACE_SYNC] = "sync", [TRACE_DATASYNC] = "datasync", [TRACE_ADD] = "add",
	[TRACE_OPEN] = "open", [TRACE_CLOSE] = "close",	      [TRACE_WAIT] = "wait",
};

/* What came of reading one line or record. */
enum step {
	STEP_FAILED = -1,
	STEP_END,
	STEP_EVENT,
	STEP_NOTHING,
};

int trace_blame(const struct trace *trace, uint64_t place, struct error *err)
{
	return fail_within(err, "%s:%s%" PRIu64 ": ", trace->path,
			   trace->is_binary ? " record " : "", place);
}

void trace_reader_init(struct trace_reader *r, const struct trace *trace, struct pool *pool)
{
	r->trace = trace;
	r->buffer = pool_new(pool, char, BUFFER_BYTES + 1);
	trace_rewind(r);
}

void trace_reader_copy(struct trace_reader *copy, const struct trace_reader *r, struct pool *pool)
{
	char *buffer = copy->buffer ? copy->buffer : pool_new(pool, char, BUFFER_BYTES + 1);

	*copy = *r;
	copy->buffer = copy->next = buffer;
	copy->end = mempcpy(buffer, r->next, (size_t)(r->end - r->next));
	if (r->has_held)
		copy->held.name = copy->device_name;
}

void trace_rewind(struct trace_reader *r)
{
	*r = (struct trace_reader){ r->trace, r->buffer, r->buffer, .end = r->buffer };
}

static size_t buffered(const struct trace_reader *r)
{
	return (size_t)(r->end - r->next);
}

/* Afterwards this many bytes are buffered, or all that the trace still has. */
static int look_ahead(struct trace_reader *r, size_t bytes, struct error *err)
{
	while (buffered(r) < bytes && r->position < r->trace->length) {
		size_t kept = buffered(r);
		ssize_t got;

		r->next = memmove(r->buffer, r->next, kept);
		r->end = r->next + kept;
		got = pread(r->trace->fd, r->end,
			    min_u64(BUFFER_BYTES - kept, r->trace->length - r->position),
			    (off_t)r->position);
		if (got < 0)
			return fail_errno(err, errno, "cannot read the trace");
		if (!got)
			return fail(err, EIO, "the trace has changed since the run began");
		r->end += got;
		r->position += (uint64_t)got;
	}
	return 0;
}

/* The clock starts at the first I/O, or at any earlier timestamp that is not 0. */
static void follow_stamp(struct trace_reader *r, uint64_t stamp_ns, enum trace_action action)
{
	if (!r->has_origin) {
		r->has_origin = stamp_ns || trace_is_op(action);
		r->origin_stamp_ns = stamp_ns;
		r->origin_ns = r->time_ns;
	}
	r->time_ns =
		max_u64(r->time_ns,
			add_saturating(r->origin_ns, sub_saturating(stamp_ns, r->origin_stamp_ns)));
}

/* Words are taken from the right, so that what is left, the file's name, may hold spaces. */
static char *cut_last_word(char *line, char **end)
{
	char *word;

	while (*end > line && isblank((unsigned char)(*end)[-1]))
		--*end;
	**end = '\0';
	for (word = *end; word > line && !isblank((unsigned char)word[-1]);)
		word--;
	*end = word > line ? word - 1 : word;
	return word;
}

static int read_number(const char *word, const char *what, uint64_t *value, struct error *err)
{
	char *end;

	errno = 0;
	*value = strtoull(word, &end, 10);
	if (!isdigit((unsigned char)*word) || *end || errno)
		return fail(err, EINVAL, "the %s '%.40s' is not a whole number below 2^64", what,
			    word);
	return 0;
}

static enum trace_action action_of(const char *word)
{
	unsigned action = 0;

	while (action < TRACE_ACTION_COUNT && strcmp(word, trace_words[action]) != 0)
		action++;
	return action;
}

/* NAME ACTION [OFFSET LENGTH] */
static int parse_event(char *line, struct trace_event *event, struct error *err)
{
	char *end = line + strlen(line);
	const char *word = cut_last_word(line, &end), *offset = NULL, *length = NULL;

	*event = (struct trace_event){ .action = action_of(word) };
	if (event->action == TRACE_ACTION_COUNT && end > line) {
		length = word;
		offset = cut_last_word(line, &end);
		word = cut_last_word(line, &end);
		event->action = action_of(word);
	}
	if (end == line)
		return fail(err, EINVAL,
			    "expected FILE add, open or close, or FILE ACTION OFFSET LENGTH");
	if (event->action == TRACE_ACTION_COUNT)
		return fail(
			err, EINVAL,
			"'%.40s' is not read, write, trim, sync, datasync, wait, add, open or close",
			word);
	if (!offset && (op_is(event->action, OPS_DATA) || event->action == TRACE_WAIT))
		return fail(err, EINVAL, "%s needs an offset and a length", word);
	if (offset && (read_number(offset, "offset", &event->offset, err) ||
		       read_number(length, "length", &event->bytes, err)))
		return -1;
	*end = '\0';
	event->name = text_trim(line);
	return 0;
}

static enum step parse_line(struct trace_reader *r, char *line, struct trace_event *event,
			    struct error *err)
{
	uint64_t stamp_us = 0;

	/* A recording is appended to its file, so a header may come again. */
	if (!strcmp(line, TRACE_HEADER_2) || !strcmp(line, TRACE_HEADER_3)) {
		r->version = strcmp(line, TRACE_HEADER_2) ? 3 : 2;
		r->has_origin = false;
		return STEP_NOTHING;
	}
	if (!r->version)
		return fail(err, EINVAL,
			    "a trace starts with '" TRACE_HEADER_2 "' or '" TRACE_HEADER_3
			    "', or is the binary output of blkparse -d");
	if (r->version == 3) {
		const char *stamp = strsep(&line, " \t");

		if (read_number(stamp, "timestamp", &stamp_us, err))
			return STEP_FAILED;
		if (!line)
			return fail(err, EINVAL, "nothing follows the timestamp");
	}
	if (parse_event(text_trim(line), event, err))
		return STEP_FAILED;
	if (r->version == 3 && event->action == TRACE_WAIT)
		return fail(err, EINVAL, "version 3 has timestamps, and no wait");
	if (r->version == 3)
		follow_stamp(r, mul_div(stamp_us, NS_PER_US, 1), event->action);
	else if (event->action == TRACE_WAIT && event->offset >= SHORTEST_WAIT_US)
		r->time_ns = add_saturating(r->time_ns, mul_div(event->offset, NS_PER_US, 1));
	return STEP_EVENT;
}

static enum step read_line(struct trace_reader *r, struct trace_event *event, struct error *err)
{
	char *line, *end;

	r->place++;
	if (look_ahead(r, LONGEST_LINE, err))
		return STEP_FAILED;
	if (!buffered(r))
		return STEP_END;
	line = r->next;
	end = memchr(line, '\n', min_u64(buffered(r), LONGEST_LINE));
	if (!end && buffered(r) >= LONGEST_LINE)
		return fail(err, EINVAL, "the line is too long for a trace, which allows %d bytes",
			    (int)LONGEST_LINE - 1);
	r->next = end ? end + 1 : r->end;
	end = end ? end : r->end;
	*end = '\0';
	if (line + strlen(line) != end)
		return fail(
			err, EINVAL,
			"this is neither plain text nor a blktrace; is it compressed, or UTF-16?");
	if (!strncmp(line, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)))
		line += strlen(BYTE_ORDER_MARK);
	line = text_trim(line);
	return *line ? parse_line(r, line, event, err) : STEP_NOTHING;
}

static int take_bytes(struct trace_reader *r, void *to, size_t bytes, struct error *err)
{
	if (look_ahead(r, bytes, err))
		return -1;
	if (buffered(r) < bytes)
		return fail(err, EINVAL, "the trace ends in the middle of this record");
	if (to)
		memcpy(to, r->next, bytes);
	r->next += bytes;
	return 0;
}

static int take_record(struct trace_reader *r, struct blk_io_trace *record, struct error *err)
{
	if (take_bytes(r, record, sizeof(*record), err))
		return -1;
	if (r->trace->is_swapped)
		*record = (struct blk_io_trace){
			.magic = bswap_32(record->magic),
			.time = bswap_64(record->time),
			.sector = bswap_64(record->sector),
			.bytes = bswap_32(record->bytes),
			.action = bswap_32(record->action),
			.device = bswap_32(record->device),
			.pdu_len = bswap_16(record->pdu_len),
		};
	if (record->magic != (BLK_IO_TRACE_MAGIC | BLK_IO_TRACE_VERSION))
		return fail(err, EINVAL, "this is not a blktrace record of version %d",
			    BLK_IO_TRACE_VERSION);
	return take_bytes(r, NULL, record->pdu_len, err);
}

/* A request leaves a record at each step of its life. The one that is replayed is its queueing. */
static enum step read_record(struct trace_reader *r, struct trace_event *event, struct error *err)
{
	struct blk_io_trace record;
	unsigned classes;

	if (r->has_held) {
		r->has_held = false;
		*event = r->held;
		return STEP_EVENT;
	}
	if (!buffered(r) && r->position == r->trace->length)
		return STEP_END;
	r->place++;
	if (take_record(r, &record, err))
		return STEP_FAILED;
	classes = record.action >> BLK_TC_SHIFT;
	if ((record.action & 0xff) != __BLK_TA_QUEUE || (classes & (BLK_TC_NOTIFY | BLK_TC_PC)) ||
	    !(record.bytes || (classes & BLK_TC_FLUSH)))
		return STEP_NOTHING;
	if (!*r->device_name || record.device != r->device)
		snprintf(r->device_name, sizeof(r->device_name), "%u:%u",
			 record.device >> KERNEL_MINOR_BITS,
			 record.device & ((1U << KERNEL_MINOR_BITS) - 1));
	r->device = record.device;
	*event = (struct trace_event){
		.action = classes & BLK_TC_DISCARD ? TRACE_TRIM
			  : classes & BLK_TC_WRITE ? TRACE_WRITE
						   : TRACE_READ,
		.name = r->device_name,
		.offset = mul_div(record.sector, SECTOR_BYTES, 1),
		.bytes = record.bytes,
	};
	follow_stamp(r, record.time, event->action);
	if (classes & BLK_TC_FLUSH) {
		r->held = *event;
		r->has_held = record.bytes;
		event->action = TRACE_SYNC;
	}
	return STEP_EVENT;
}

int trace_next(struct trace_reader *r, struct trace_event *event, struct error *err)
{
	const struct trace_edits *edits = &r->trace->edits;
	enum step step;

	do
		step = r->trace->is_binary ? read_record(r, event, err) : read_line(r, event, err);
	while (step == STEP_NOTHING ||
	       (step == STEP_EVENT && (edits->skipped & 1U << event->action)));
	if (step != STEP_EVENT)
		return step == STEP_END ? 0 : trace_blame(r->trace, r->place, err);
	event->time_ns = r->time_ns;
	if (edits->redirect)
		event->name = edits->redirect;
	if (!op_is(event->action, OPS_DATA))
		event->offset = event->bytes = 0;
	if (edits->scale > 1)
		event->offset /= edits->scale;
	if (edits->align)
		event->offset &= ~(edits->align - 1);
	return 1;
}
