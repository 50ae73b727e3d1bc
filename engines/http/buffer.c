/* Builds URLs, headers and bodies. */
#include "engines/http/buffer.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "lib/error.h"

void *allocated(void *memory)
{
	if (!memory)
		fatal(ENOMEM, "ioengine=http is out of memory");
	return memory;
}

void buffer_add_bytes(struct buffer *buffer, const char *bytes, size_t count)
{
	if (buffer->length + count >= buffer->room) {
		buffer->room = 2 * (buffer->length + count) + 64;
		buffer->text = allocated(realloc(buffer->text, buffer->room));
	}
	memcpy(buffer->text + buffer->length, bytes, count);
	buffer->length += count;
	buffer->text[buffer->length] = '\0';
}

void buffer_add_all(struct buffer *buffer, const char *const *texts)
{
	for (; *texts; texts++)
		buffer_add_bytes(buffer, *texts, strlen(*texts));
}

void buffer_add_number(struct buffer *buffer, uint64_t number)
{
	char digits[20], *first = digits + sizeof(digits);

	do
		*--first = (char)('0' + number % 10);
	while (number /= 10);
	buffer_add_bytes(buffer, first, (size_t)(digits + sizeof(digits) - first));
}

void buffer_add_encoded(struct buffer *buffer, const char *text, bool keeps_slashes)
{
	static const char plain[] =
		"/ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-._~";
	static const char hex[] = "0123456789ABCDEF";

	for (;; text++) {
		const size_t run = strspn(text, plain + !keeps_slashes);
		const unsigned char byte = (unsigned char)text[run];

		buffer_add_bytes(buffer, text, run);
		if (!byte)
			return;
		buffer_add_bytes(buffer, (char[]){ '%', hex[byte >> 4], hex[byte & 15] }, 3);
		text += run;
	}
}

const char *path_from_root(const char *path)
{
	while (*path == '/' || (*path == '.' && (path[1] == '/' || !path[1])))
		path++;
	return path;
}

void buffer_set_path(struct buffer *buffer, const char *path)
{
	buffer_clear(buffer);
	buffer_add(buffer, "/");
	buffer_add_encoded(buffer, path_from_root(path), true);
}

void buffer_clear(struct buffer *buffer)
{
	buffer->length = 0;
	buffer_add_bytes(buffer, "", 0);
}

void buffer_free(struct buffer *buffer)
{
	free(buffer->text);
	*buffer = (struct buffer){ 0 };
}
