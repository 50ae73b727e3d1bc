/* Bytes that wait on the heap, first in and first out. A zeroed queue is empty. */
#ifndef BRIO_LIB_BYTE_QUEUE_H
#define BRIO_LIB_BYTE_QUEUE_H

#include "lib/base.h"

struct byte_queue {
	char *data; /* the owner frees it */
	size_t start, end, room;
};

static inline size_t byte_queue_length(const struct byte_queue *queue)
{
	return queue->end - queue->start;
}

/* Returns the end, with room for "more". NULL if it cannot grow, or already holds "most" bytes. */
char *byte_queue_reserve(struct byte_queue *queue, size_t more, size_t most);
bool byte_queue_append(struct byte_queue *queue, const void *data, size_t bytes, size_t most);

#endif
