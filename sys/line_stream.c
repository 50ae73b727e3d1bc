/* Writes lines without waiting, and without changing the mode of a descriptor that others share. */
#include "sys/line_stream.h"

#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MOST_WAITING_BYTES (64 * MIB)
#define SIGNAL_CHECK_MS 100

void line_stream_put(struct line_stream *stream, const char *line, size_t bytes)
{
	if (!stream->has_ended &&
	    (byte_queue_length(&stream->waiting) >= MOST_WAITING_BYTES ||
	     !byte_queue_append(&stream->waiting, line, bytes, MOST_WAITING_BYTES)))
		stream->dropped_lines++;
}

static bool has_room(const struct line_stream *stream, int timeout_ms)
{
	struct pollfd room = { stream->fd, POLLOUT, 0 };

	return poll(&room, 1, timeout_ms) > 0;
}

/* A pipe that has room takes PIPE_BUF bytes at once, so the reader gets whole lines. */
int line_stream_send(struct line_stream *stream)
{
	struct byte_queue *waiting = &stream->waiting;

	while (byte_queue_length(waiting) && has_room(stream, 0)) {
		const char *start = waiting->data + waiting->start;
		const size_t most = min_u64(byte_queue_length(waiting), PIPE_BUF);
		const char *last = memrchr(start, '\n', most);
		const ssize_t put =
			write(stream->fd, start, last ? (size_t)(last - start) + 1 : most);

		if (put < 0 && (errno == EAGAIN || errno == EINTR))
			break;
		stream->has_ended = put < 0;
		stream->code = put < 0 && errno != EPIPE && errno != ECONNRESET ? errno : 0;
		waiting->start = put < 0 ? waiting->end : waiting->start + (size_t)put;
	}
	return byte_queue_length(waiting) ? stream->fd : -1;
}

static bool is_asked_to_end(void)
{
	sigset_t pending;

	return !sigpending(&pending) &&
	       (sigismember(&pending, SIGINT) || sigismember(&pending, SIGTERM));
}

size_t line_stream_finish(struct line_stream *stream, int patience_ms)
{
	struct byte_queue *waiting = &stream->waiting;

	for (int idle_ms = 0; line_stream_send(stream) >= 0 && !is_asked_to_end() &&
			      (patience_ms < 0 || idle_ms < patience_ms);)
		idle_ms = has_room(stream, SIGNAL_CHECK_MS) ? 0 : idle_ms + SIGNAL_CHECK_MS;
	for (size_t i = waiting->start; i < waiting->end; i++)
		stream->dropped_lines += waiting->data[i] == '\n';
	free(waiting->data);
	*waiting = (struct byte_queue){ 0 };
	return stream->has_ended ? 0 : stream->dropped_lines;
}
