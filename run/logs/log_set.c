/* What the supervisor and the writers of logs have in common. */
#include "run/logs/log_set.h"

#include <stdlib.h>

/* How far the rows may get ahead of a file that takes nothing. */
#define MOST_PENDING_BYTES (256 * MIB)

void logbook_fail(struct logbook *book, const struct error *err)
{
	if (atomic_exchange(&book->failing, true))
		return;
	book->error = *err;
	book->failed = true;
	slot_post_news(book->arena, book->slot);
}

void logbook_fail_file(struct logbook *book, unsigned file, int code)
{
	struct error err;

	error_format_errno(&err, code, "cannot write the log %s", book->policy->paths[file]);
	logbook_fail(book, &err);
}

uint64_t logbook_origin_ms(const struct logbook *book)
{
	return book->policy->has_epoch ? (book->slot->start_ns + book->epoch_skew_ns) / NS_PER_MS
				       : 0;
}

char *log_buffer_reserve(struct log_buffer *buffer, size_t bytes)
{
	if (buffer->bytes + bytes > buffer->room) {
		size_t room = 2 * (buffer->bytes + bytes);
		char *data =
			buffer->bytes < MOST_PENDING_BYTES ? realloc(buffer->data, room) : NULL;

		if (!data)
			return NULL;
		buffer->data = data;
		buffer->room = room;
	}
	return buffer->data + buffer->bytes;
}
