/* The files that have been written since they were last flushed, in the order of those writes. */
#ifndef BRIO_WORKLOAD_SYNC_QUEUE_H
#define BRIO_WORKLOAD_SYNC_QUEUE_H

#include "workload/file_picker.h"

#define NOT_QUEUED UINT32_MAX

struct sync_queue {
	uint32_t *next; /* by file: the next in the queue, or itself, or NOT_QUEUED */
	uint32_t first, last;
	uint32_t written; /* the file of the latest write */
};

static inline void sync_queue_init(struct sync_queue *queue, uint32_t file_count, struct pool *pool)
{
	*queue = (struct sync_queue){ pool_new(pool, uint32_t, file_count), .first = NOT_QUEUED };
	for (uint32_t i = 0; i < file_count; i++)
		queue->next[i] = NOT_QUEUED;
}

static inline void sync_queue_note(struct sync_queue *queue, uint32_t file)
{
	queue->written = file;
	if (queue->next[file] != NOT_QUEUED)
		return;
	*(queue->first == NOT_QUEUED ? &queue->first : &queue->next[queue->last]) = file;
	queue->next[file] = queue->last = file;
}

/* The active file that has waited longest, or else the one that was written last. */
static inline uint32_t sync_queue_take(struct sync_queue *queue, const struct file_picker *picker)
{
	while (queue->first != NOT_QUEUED) {
		const uint32_t file = queue->first;

		queue->first = file == queue->last ? NOT_QUEUED : queue->next[file];
		queue->next[file] = NOT_QUEUED;
		if (file_picker_is_active(picker, file))
			return file;
	}
	return queue->written;
}

#endif
