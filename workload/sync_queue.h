/* The files that have been written since they were last flushed, in the order of those writes. */
#ifndef BRIO_WORKLOAD_SYNC_QUEUE_H
#define BRIO_WORKLOAD_SYNC_QUEUE_H

#include "workload/file_picker.h"

#define NOT_IN_LINE UINT32_MAX

struct sync_queue {
	uint32_t *behind; /* by file: the next in line, or itself, or NOT_IN_LINE */
	uint32_t first, last;
	uint32_t written; /* the file of the latest write */
};

static inline void sync_queue_init(struct sync_queue *line, uint32_t file_count, struct pool *pool)
{
	*line = (struct sync_queue){ pool_new(pool, uint32_t, file_count), .first = NOT_IN_LINE };
	for (uint32_t i = 0; i < file_count; i++)
		line->behind[i] = NOT_IN_LINE;
}

static inline void sync_queue_note(struct sync_queue *line, uint32_t file)
{
	line->written = file;
	if (line->behind[file] != NOT_IN_LINE)
		return;
	*(line->first == NOT_IN_LINE ? &line->first : &line->behind[line->last]) = file;
	line->behind[file] = line->last = file;
}

/* The file in play that has waited longest, or else the one that was written last. */
static inline uint32_t sync_queue_take(struct sync_queue *line,
				       const struct file_picker *file_picker)
{
	while (line->first != NOT_IN_LINE) {
		const uint32_t file = line->first;

		line->first = file == line->last ? NOT_IN_LINE : line->behind[file];
		line->behind[file] = NOT_IN_LINE;
		if (file_picker_has_in_play(file_picker, file))
			return file;
	}
	return line->written;
}

#endif
