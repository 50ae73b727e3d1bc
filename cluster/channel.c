/* Buffers both directions of a stream. */
#include "cluster/channel.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "lib/error.h"

#define LEAST_READ_BYTES (16 * KIB)

struct channel channel_open(int in, int out)
{
	fcntl(in, F_SETFL, O_NONBLOCK);
	if (out >= 0)
		fcntl(out, F_SETFL, O_NONBLOCK);
	return (struct channel){ .in = in, .out = out };
}

void channel_close(struct channel *channel)
{
	if (channel->in >= 0)
		close(channel->in);
	if (channel->out >= 0 && channel->out != channel->in)
		close(channel->out);
	free(channel->received.data);
	free(channel->unsent.data);
	*channel = (struct channel){ .in = -1, .out = -1, .has_ended = true };
}

static bool is_passing(void)
{
	return errno == EAGAIN || errno == EINTR;
}

static void flush(struct channel *channel)
{
	struct byte_queue *unsent = &channel->unsent;
	ssize_t put;

	if (!channel_unsent_bytes(channel))
		return;
	put = write(channel->out, unsent->data + unsent->start, channel_unsent_bytes(channel));
	if (put >= 0)
		unsent->start += (size_t)put;
	else if (!is_passing())
		unsent->start = unsent->end;
}

void channel_send(struct channel *channel, const char *data, size_t bytes)
{
	if (!byte_queue_append(&channel->unsent, data, bytes, SIZE_MAX))
		fatal(ENOMEM, "out of memory");
	flush(channel);
}

void channel_pump(struct channel *channel)
{
	struct byte_queue *received = &channel->received;
	ssize_t got;

	flush(channel);
	channel->overflowed |= channel->searched > LONGEST_LINE_MIB * MIB;
	channel->has_ended |= channel->overflowed;
	if (channel->has_ended)
		return;
	if (!byte_queue_reserve(received, LEAST_READ_BYTES, SIZE_MAX))
		fatal(ENOMEM, "out of memory");
	got = read(channel->in, received->data + received->end, received->room - received->end);
	if (got > 0)
		received->end += (size_t)got;
	else
		channel->has_ended = !got || !is_passing();
}

bool channel_take(struct channel *channel, const char **line, size_t *bytes)
{
	struct byte_queue *received = &channel->received;
	const size_t waiting = byte_queue_length(received);
	const char *end;

	if (waiting == channel->searched)
		return false;
	*line = received->data + received->start;
	end = memchr(*line + channel->searched, '\n', waiting - channel->searched);
	channel->searched = end ? 0 : waiting;
	*bytes = end ? (size_t)(end + 1 - *line) : 0;
	received->start += *bytes;
	return end;
}

void channel_watch(const struct channel *channel, struct pollfd fds[2])
{
	fds[0] = (struct pollfd){ channel->has_ended ? -1 : channel->in, POLLIN, 0 };
	fds[1] = (struct pollfd){ channel_unsent_bytes(channel) ? channel->out : -1, POLLOUT, 0 };
}
