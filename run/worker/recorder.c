/* write_iolog: appends the job's operations to a trace of version 3, in whole lines. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "lib/digits.h"
#include "run/worker/recorder.h"
#include "sys/append.h"

/* A line without its file's name: three numbers, a word, and what separates them. */
#define LINE_BYTES 80

struct recorder {
	int fd;
	uint64_t start_ns;
};

static void fail_recording(struct worker *w, int code)
{
	struct error err;

	error_format_errno(&err, code, "write_iolog: cannot write to %s", w->plan->recording_path);
	worker_fail(w, &err);
}

/* After a failure nothing more is recorded, so the trace has no gap. */
static bool flush(struct worker *w)
{
	struct trace_buffer *buffer = w->slot->trace_buffer;
	int code;

	buffer->is_being_written = true;
	in_flight_add_output(w->slot->in_flight, "the trace of write_iolog");
	code = append_records(w->recorder->fd, buffer->lines, buffer->used, true);
	in_flight_remove_output(w->slot->in_flight);
	if (code) {
		fail_recording(w, code);
		close(w->recorder->fd);
		w->recorder = NULL;
		return false;
	}
	buffer->used = 0;
	buffer->is_being_written = false;
	return true;
}

static char *add_number(char *to, uint64_t number)
{
	*to = ' ';
	return digits_print(to + 1, number);
}

static char *add_word(char *to, const char *word, size_t length)
{
	*to = ' ';
	return mempcpy(to + 1, word, length);
}

void recorder_note(struct worker *w, uint32_t file, enum trace_action action, const struct op *op)
{
	struct trace_buffer *buffer = w->slot->trace_buffer;
	const char *path = w->plan->files[file].path;
	const size_t path_length = strlen(path);
	char *end;

	if (buffer->used + path_length + LINE_BYTES > sizeof(buffer->lines) && !flush(w))
		return;
	end = digits_print(buffer->lines + buffer->used,
			   (clock_now(&w->clock) - w->recorder->start_ns) / NS_PER_US);
	end = add_word(end, path, path_length);
	end = add_word(end, trace_words[action], strlen(trace_words[action]));
	if (op)
		end = add_number(add_number(end, op->offset), op->bytes);
	*end++ = '\n';
	atomic_store_explicit(&buffer->used, (size_t)(end - buffer->lines), memory_order_release);
}

bool recorder_start(struct worker *w)
{
	struct trace_buffer *buffer = w->slot->trace_buffer;
	struct recorder *r = pool_new(&w->pool, struct recorder, 1);

	r->fd = open(w->plan->recording_path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
	if (r->fd < 0) {
		fail_recording(w, errno);
		return false;
	}
	buffer->used = (size_t)snprintf(buffer->lines, sizeof(buffer->lines), TRACE_HEADER_3 "\n");
	r->start_ns = clock_now(&w->clock);
	w->recorder = r;
	for (uint32_t i = 0; w->recorder && i < w->plan->workload.file_count; i++)
		recorder_note(w, i, TRACE_ADD, NULL);
	return w->recorder && flush(w);
}

void recorder_finish(struct worker *w)
{
	if (flush(w) && close(w->recorder->fd))
		fail_recording(w, errno);
	w->recorder = NULL;
}
