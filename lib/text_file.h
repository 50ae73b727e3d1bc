/* Text files as people save them. */
#ifndef BRIO_LIB_TEXT_FILE_H
#define BRIO_LIB_TEXT_FILE_H

#include "lib/error.h"
#include "lib/pool.h"

/*
 * Reads the whole file, or standard input for a NULL path. "kind" names it in messages, and
 * *read_bytes is a running total, which has a limit.
 */
int text_file_read(struct pool *pool, const char *kind, const char *path, size_t *read_bytes,
		   char **text, struct error *err);

/* Cuts off the first line, without its byte-order mark and its LF, CRLF or CR. */
char *text_file_next_line(char **text);

#endif
