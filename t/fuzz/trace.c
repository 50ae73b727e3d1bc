/* A trace, as it is and with edits. A replay must keep within what the scan found. */
#include <sys/mman.h>
#include <unistd.h>

#include "t/fuzz/fuzz.h"
#include "workload/trace.h"

static const struct trace_edits edits[] = {
	{ .scale = 1, .speed_percent = 100 },
	{ .scale = 3, .align = 4096, .speed_percent = 1 },
	{ .redirect = "target", .scale = 1, .speed_percent = 100, .skipped = 1 << TRACE_WRITE },
};

static void check_io(const struct trace *trace, const struct trace_event *event)
{
	const struct trace_file *file = table_find(&trace->names, event->name);
	const unsigned d = event->action;

	must(file && file->used, "the scan missed the file %s", event->name);
	must(event->offset >= file->extents[d].start && event->offset < file->extents[d].end &&
		     event->bytes <= file->extents[d].end - event->offset,
	     "an I/O lies outside its file's extent");
	must(event->bytes && event->bytes >= trace->sizes[d].min &&
		     event->bytes <= trace->sizes[d].max,
	     "an I/O does not fit its buffer");
}

static void check_replay(struct trace_reader *reader)
{
	uint64_t bytes = 0, time_ns = 0;
	struct error err = { 0 };
	struct trace_event event;
	int status;

	while ((status = trace_next(reader, &event, &err)) > 0) {
		must(event.time_ns >= time_ns, "time goes back");
		time_ns = event.time_ns;
		if (event.action > TRACE_TRIM)
			continue;
		check_io(reader->trace, &event);
		bytes = add_saturating(bytes, event.bytes);
	}
	must(!status, "the replay refuses what the scan took: %s", err.text);
	must(bytes == reader->trace->bytes, "the replay and the scan count different bytes");
}

bool fuzz_one(struct pool *pool, char *input, size_t bytes)
{
	const int fd = memfd_create("trace", MFD_CLOEXEC);
	bool accepted = false;

	must(write(fd, input, bytes) == (ssize_t)bytes, "cannot store the trace");
	for (size_t i = 0; i < ARRAY_SIZE(edits); i++) {
		struct trace trace = {
			.path = "trace", .fd = fd, .length = bytes, .edits = edits[i]
		};
		struct trace_reader reader;
		struct error err = { 0 };

		if (refused(trace_scan(&trace, pool, &err), &err))
			continue;
		trace_reader_init(&reader, &trace, pool);
		check_replay(&reader);
		trace_rewind(&reader);
		check_replay(&reader);
		accepted = true;
	}
	close(fd);
	return accepted;
}
