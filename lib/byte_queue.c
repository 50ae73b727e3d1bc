/* A queue keeps room for as much again as it holds, so the cost of moving its bytes is linear. */
#include "lib/byte_queue.h"

#include <stdlib.h>
#include <string.h>

char *byte_queue_reserve(struct byte_queue *queue, size_t more, size_t most)
{
	const size_t used = byte_queue_length(queue), room = 2 * (used + more) + 1;
	char *data = queue->data;

	if (queue->end + more < queue->room)
		return data + queue->end;
	if (room > queue->room && (used >= most || !(data = realloc(data, room))))
		return NULL;
	if (queue->start)
		memmove(data, data + queue->start, used);
	*queue = (struct byte_queue){ data, 0, used, max_u64(room, queue->room) };
	return data + used;
}

bool byte_queue_append(struct byte_queue *queue, const void *data, size_t bytes, size_t most)
{
	char *to = byte_queue_reserve(queue, bytes, most);

	if (!to)
		return false;
	memcpy(to, data, bytes);
	queue->end += bytes;
	return true;
}
