/*
 * Streams JSON in fio's layout: one value a line, two-space indent, `"key" : value`, and no
 * blank line.
 *
 * Start from `struct json_writer json = { .out = stream }`. A key is NULL for the outermost value
 * and for the items of an array. Errors of the stream stay in the stream.
 */
#ifndef BRIO_RESULT_JSON_WRITER_H
#define BRIO_RESULT_JSON_WRITER_H

#include <stdio.h>

#include "lib/base.h"

struct json_writer {
	FILE *out;
	bool one_line; /* for JSON lines: no white space but the last line end */
	int depth;
	bool has_items; /* the innermost open object or array is not empty */
	bool in_row;
};

void json_begin_object(struct json_writer *json, const char *key);
/* Closing the outermost value also ends the line. */
void json_end_object(struct json_writer *json);
void json_begin_array(struct json_writer *json, const char *key);
/* An array on one line, which holds no object or array. */
void json_begin_row(struct json_writer *json, const char *key);
void json_end_array(struct json_writer *json);

/* In keys and in values, each byte that is not part of valid UTF-8 becomes U+FFFD. */
void json_put_string(struct json_writer *json, const char *key, const char *value);
void json_put_bool(struct json_writer *json, const char *key, bool value);
void json_put_int(struct json_writer *json, const char *key, int64_t value);
void json_put_uint(struct json_writer *json, const char *key, uint128 value);
/* Six decimals. JSON has no NaN or infinity, so those become 0. At most 2^64, which is all that is
 * read back. */
void json_put_float(struct json_writer *json, const char *key, double value);

#endif
