/* Text that grows, and keeps its memory from one request to the next. */
#ifndef BRIO_ENGINES_HTTP_BUFFER_H
#define BRIO_ENGINES_HTTP_BUFFER_H

#include "lib/base.h"

/* A zeroed one is empty. Once anything is added, even nothing, its text ends with a NUL. */
struct buffer {
	char *text;
	size_t length, room;
};

/* Returns its argument. NULL, from an allocation that failed, is fatal. */
void *allocated(void *memory) __attribute__((returns_nonnull));

void buffer_add_bytes(struct buffer *buffer, const char *bytes, size_t count);
void buffer_add_all(struct buffer *buffer, const char *const *texts);
#define buffer_add(buffer, ...) buffer_add_all(buffer, (const char *const[]){ __VA_ARGS__, NULL })
void buffer_add_number(struct buffer *buffer, uint64_t number);
/* Percent-encoded, as Signature Version 4 wants it. */
void buffer_add_encoded(struct buffer *buffer, const char *text, bool keeps_slashes);
/* Replaces the text with the path of a URL, for one of brio's paths. */
void buffer_set_path(struct buffer *buffer, const char *path);
void buffer_clear(struct buffer *buffer);
void buffer_free(struct buffer *buffer);

/* One of brio's paths, without the "/" or "./" that it begins with. */
const char *path_from_root(const char *path);

#endif
