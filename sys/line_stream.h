/* Lines for a reader that may fall behind, stop reading or go away. None of that is an error. */
#ifndef BRIO_SYS_LINE_STREAM_H
#define BRIO_SYS_LINE_STREAM_H

#include "lib/byte_queue.h"

/* Zeroed but for its descriptor, it is ready. */
struct line_stream {
	int fd;
	bool has_ended; /* a write has failed */
	int code;	/* its errno, unless the reader had gone */
	size_t dropped_lines;
	struct byte_queue waiting;
};

/* Queues a line, or drops it if too many are waiting. */
void line_stream_put(struct line_stream *stream, const char *line, size_t bytes);
/* Writes what the reader has room for. Returns the descriptor if lines are left, or -1. */
int line_stream_send(struct line_stream *stream);
/*
 * Writes the rest, until the reader has taken nothing for this long (-1 for no limit) or a signal
 * asks for an end. Returns the number of lines that a reader who is still there did not get.
 */
size_t line_stream_finish(struct line_stream *stream, int patience_ms);

#endif
