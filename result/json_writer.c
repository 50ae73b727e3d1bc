/* Streams JSON in fio's layout. */
#include "result/json_writer.h"

#include <inttypes.h>
#include <math.h>

#include "lib/text.h"

static void print_quoted(FILE *out, const char *string)
{
	const unsigned char *text = (const unsigned char *)string;

	fputc('"', out);
	while (*text) {
		size_t length = utf8_length((const char *)text);

		if (!length)
			fputs("\\ufffd", out);
		else if (*text == '"' || *text == '\\')
			fprintf(out, "\\%c", *text);
		else if (*text < 0x20 || *text == 0x7f)
			fprintf(out, "\\u%04x", *text);
		else
			fwrite(text, 1, length, out);
		text += length ? length : 1;
	}
	fputc('"', out);
}

static void start_line(struct json_writer *json)
{
	if (!json->one_line && !json->in_row)
		fprintf(json->out, "\n%*s", 2 * json->depth, "");
}

static void start_value(struct json_writer *json, const char *key)
{
	if (json->depth) {
		if (json->has_items)
			fputc(',', json->out);
		start_line(json);
	}
	if (key) {
		print_quoted(json->out, key);
		fputs(json->one_line ? ":" : " : ", json->out);
	}
	json->has_items = true;
}

static void open_container(struct json_writer *json, const char *key, char bracket)
{
	start_value(json, key);
	fputc(bracket, json->out);
	json->depth++;
	json->has_items = false;
}

static void close_container(struct json_writer *json, char bracket)
{
	json->depth--;
	if (json->has_items)
		start_line(json);
	fputc(bracket, json->out);
	json->in_row = false;
	json->has_items = true;
	if (!json->depth)
		fputc('\n', json->out);
}

void json_begin_object(struct json_writer *json, const char *key)
{
	open_container(json, key, '{');
}

void json_end_object(struct json_writer *json)
{
	close_container(json, '}');
}

void json_begin_array(struct json_writer *json, const char *key)
{
	open_container(json, key, '[');
}

void json_begin_row(struct json_writer *json, const char *key)
{
	open_container(json, key, '[');
	json->in_row = true;
}

void json_end_array(struct json_writer *json)
{
	close_container(json, ']');
}

void json_put_string(struct json_writer *json, const char *key, const char *value)
{
	start_value(json, key);
	print_quoted(json->out, value);
}

void json_put_bool(struct json_writer *json, const char *key, bool value)
{
	start_value(json, key);
	fputs(value ? "true" : "false", json->out);
}

void json_put_int(struct json_writer *json, const char *key, int64_t value)
{
	start_value(json, key);
	fprintf(json->out, "%" PRId64, value);
}

void json_put_uint(struct json_writer *json, const char *key, uint128 value)
{
	start_value(json, key);
	if (value >> 64)
		fprintf(json->out, "%.0f", (double)value);
	else
		fprintf(json->out, "%" PRIu64, (uint64_t)value);
}

void json_put_float(struct json_writer *json, const char *key, double value)
{
	start_value(json, key);
	fprintf(json->out, "%f", isfinite(value) ? fmin(value, 0x1p64) : 0);
}
