/*
 * Traces: fio's text formats 2 and 3, and blktrace's binary one. A trace is scanned once, for
 * what a plan must know, and then read again by each source that replays it. Only its files'
 * names and extents are kept in memory.
 */
#ifndef BRIO_WORKLOAD_TRACE_H
#define BRIO_WORKLOAD_TRACE_H

#include "ioengine.h"
#include "lib/table.h"

#define TRACE_HEADER_2 "fio version 2 iolog"
#define TRACE_HEADER_3 "fio version 3 iolog"

/* An operation has the number of its enum op_kind. */
enum trace_action {
	TRACE_READ = OP_READ,
	TRACE_WRITE = OP_WRITE,
	TRACE_TRIM = OP_TRIM,
	TRACE_SYNC = OP_FSYNC,
	TRACE_DATASYNC = OP_FDATASYNC,
	TRACE_ADD,
	TRACE_OPEN,
	TRACE_CLOSE,
	TRACE_WAIT,
	TRACE_ACTION_COUNT
};

static inline bool trace_is_op(unsigned action)
{
	return op_is(action, OPS_DATA | OPS_FLUSH);
}

extern const char *const trace_words[TRACE_ACTION_COUNT];

/* How a trace is changed as it is read. */
struct trace_edits {
	const char *redirect; /* the one target of all events, or NULL */
	uint64_t scale, align;
	uint64_t speed_percent;
	unsigned skipped; /* a mask of actions */
	bool no_stall;
};

struct extent {
	uint64_t start, end; /* both 0 if it is empty */
};

/* The offset or length that is a multiple of the smallest power of two. */
struct least_aligned {
	uint64_t value, place;
};

struct trace_file {
	const char *name; /* in a blktrace that is not redirected, MAJOR:MINOR */
	uint32_t index;
	bool used; /* if not, it has no index */
	struct extent extents[DDIR_COUNT];
	struct least_aligned least_aligned[DDIR_COUNT];
};

#define SAMPLED_READS 256

struct trace_read {
	uint32_t file;
	uint64_t offset, bytes;
};

struct trace {
	const char *path;
	int fd; /* shared by all readers, which keep their own positions */
	uint64_t length;
	struct trace_edits edits;

	/* The rest is found by the scan. */
	bool is_binary, is_swapped;
	struct table names; /* a struct trace_file for each */
	VEC(struct trace_file *) files;
	struct {
		uint64_t min, max;
		uint64_t unit; /* divides every offset and length */
	} sizes[DDIR_COUNT];
	uint64_t bytes, duration_ns;
	uint64_t read_count;
	struct trace_read sampled_reads[SAMPLED_READS]; /* all of them, or a random sample */
	uint64_t hash;
};

struct trace_event {
	enum trace_action action;
	const char *name; /* valid until the next event is read */
	uint64_t offset, bytes;
	uint64_t time_ns; /* from the start, before any change of speed; never goes back */
};

struct trace_reader {
	const struct trace *trace;
	char *buffer, *next, *end;
	uint64_t position; /* in the file, of the buffer's end */
	uint64_t place;	   /* the number of the latest line or record */
	unsigned version;
	uint64_t time_ns;
	bool has_origin;
	uint64_t origin_stamp_ns, origin_ns; /* a timestamp, and the time that it stands for */
	bool has_held;
	struct trace_event held; /* the data of a record that began with a flush */
	uint32_t device;
	char device_name[16];
};

/* Fails, with the file and line, on the first event that cannot be replayed (trace_scan.c). */
int trace_scan(struct trace *trace, struct pool *pool, struct error *err);

void trace_reader_init(struct trace_reader *reader, const struct trace *trace, struct pool *pool);
/* The copy is zeroed, or has a buffer already. */
void trace_reader_copy(struct trace_reader *copy, const struct trace_reader *reader,
		       struct pool *pool);
void trace_rewind(struct trace_reader *reader);

/* Gives the next event, with the edits made. Returns 1, or 0 at the end, or -1. */
int trace_next(struct trace_reader *reader, struct trace_event *event, struct error *err);

/* Puts the file, and the line or record, before an error. Returns -1. */
int trace_blame(const struct trace *trace, uint64_t place, struct error *err);

#endif
