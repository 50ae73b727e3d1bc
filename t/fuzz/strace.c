/* Lines as from strace, followed and written as a trace, which a replay must then accept. */
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "record/processes.h"
#include "record/trace_writer.h"
#include "t/fuzz/fuzz.h"

static FILE *memory_file(void)
{
	FILE *file = fdopen(memfd_create("fuzz", 0), "w+");

	must(file, "no memory file");
	return file;
}

static void check_trace(struct pool *pool, FILE *file, const struct shape *shape)
{
	struct trace trace = { .path = "trace",
			       .fd = fileno(file),
			       .length = (uint64_t)ftell(file) };
	struct error err;

	must(!trace_scan(&trace, pool, &err), "%s", err.text);
	must(trace.bytes == shape->of[DDIR_READ].bytes + shape->of[DDIR_WRITE].bytes,
	     "the summary has other bytes than the trace");
	must(trace.files.count == shape->files, "two files have one name");
}

bool fuzz_one(struct pool *pool, char *input, size_t bytes)
{
	struct recording recording = { .files.pool = pool, .events = memory_file() };
	struct processes processes = { &recording, .inherited = descriptors_new(&recording, "/") };
	FILE *out = memory_file();
	struct shape shape = { 0 };
	struct error err;

	(void)bytes;
	for (char *line; (line = strsep(&input, "\n"));)
		processes_read_line(&processes, line);
	processes_end(&processes);
	vec_for_each(file, &recording.files.all)
		must(!(*file)->opens, "%s is still open", (*file)->home->text);
	must(!trace_write(out, &recording, &shape, &err) && !fflush(out),
	     "the trace is not written");
	if (shape_ios(&shape)) {
		check_trace(pool, out, &shape);
		job_file_print(out, &shape);
	}
	summary_print(out, &shape, &recording, "trace");
	fclose(out);
	fclose(recording.events);
	return shape_ios(&shape);
}
