/* Reads text files, and cuts them into lines. */
#include "lib/text_file.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

/* For job files: with all that they include, as often as they include it. */
#define LARGEST_FILE_MIB 64
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

int text_file_read(struct pool *pool, const char *kind, const char *path, size_t *read_bytes,
		   char **text, struct error *err)
{
	FILE *stream = path ? fopen(path, "re") : stdin;
	const char *name = path ? path : "-";
	VEC(char) bytes = { 0 };
	int byte = EOF, code;

	if (!stream)
		return fail_errno(err, errno, "cannot open the %s %s", kind, name);
	while ((byte = getc_unlocked(stream)) > 0 && (*read_bytes)++ < LARGEST_FILE_MIB * MIB)
		*vec_push(pool, &bytes) = (char)byte;
	code = ferror(stream) ? errno : 0;
	if (path)
		fclose(stream);
	if (code)
		return fail_errno(err, code, "cannot read the %s %s", kind, name);
	if (!byte)
		return fail(
			err, EINVAL,
			"%s holds NUL bytes: it is binary or was saved as UTF-16; save it as UTF-8",
			name);
	if (byte != EOF)
		return fail(err, EFBIG, "%s: %ss and their includes may have at most %d MiB in all",
			    name, kind, LARGEST_FILE_MIB);
	*vec_push(pool, &bytes) = '\0';
	*text = bytes.items;
	return 0;
}

char *text_file_next_line(char **text)
{
	char *line = *text, *end = line + strcspn(line, "\r\n");

	*text = end + (*end != '\0') + (end[0] == '\r' && end[1] == '\n');
	*end = '\0';
	return strncmp(line, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK))
		       ? line
		       : line + strlen(BYTE_ORDER_MARK);
}
