/* Lines of text over a pair of descriptors. Nothing here blocks. */
#ifndef BRIO_CLUSTER_CHANNEL_H
#define BRIO_CLUSTER_CHANNEL_H

#include <poll.h>

#include "lib/byte_queue.h"

#define LONGEST_LINE_MIB 256

struct channel {
	int in, out; /* may be the same; "out" is -1 if nothing is sent */
	struct byte_queue received, unsent;
	size_t searched; /* of the received bytes, which hold no line end */
	bool has_ended;	 /* no more will come, though lines may be left to take */
	bool overflowed; /* it ended because a line was too long */
};

/* Takes the descriptors over. */
struct channel channel_open(int in, int out);
void channel_close(struct channel *channel);

/* Sends what can be sent at once, and keeps the rest. If nobody reads any more, it is dropped. */
void channel_send(struct channel *channel, const char *data, size_t bytes);
/* Sends more of the unsent bytes, and reads once. */
void channel_pump(struct channel *channel);
/* The next whole line, with its line end. It is valid until the next pump. */
bool channel_take(struct channel *channel, const char **line, size_t *bytes);

/* What to poll for before the next pump. */
void channel_watch(const struct channel *channel, struct pollfd fds[2]);

static inline size_t channel_unsent_bytes(const struct channel *channel)
{
	return byte_queue_length(&channel->unsent);
}

#endif
