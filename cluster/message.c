/* Writes and parses one line of the protocol. */
#include "cluster/message.h"

#include <ctype.h>
#include <stdlib.h>

struct json_writer *draft_begin(struct draft *draft, const char *type)
{
	draft->json = (struct json_writer){ open_memstream(&draft->line, &draft->bytes),
					    .one_line = true };
	if (!draft->json.out)
		fatal(ENOMEM, "out of memory");
	json_begin_object(&draft->json, NULL);
	json_put_string(&draft->json, "type", type);
	return &draft->json;
}

void draft_end(struct draft *draft)
{
	json_end_object(&draft->json);
	if (ferror(draft->json.out) || fclose(draft->json.out))
		fatal(ENOMEM, "out of memory");
}

int message_parse(struct message *message, const char *line, size_t bytes, struct error *err)
{
	const struct node *type;
	size_t offset = 0;

	message_free(message);
	if (node_parse(&message->pool, line, bytes, &offset, &message->root, err))
		return -1;
	type = member(&message->root, "type");
	message->type = type ? type->text : NULL;
	return message->type ? 0 : fail(err, EPROTO, "a message has no \"type\"");
}

void message_free(struct message *message)
{
	pool_free(&message->pool);
	*message = (struct message){ 0 };
}

void put_bytes(struct json_writer *json, const char *key, const char *data, size_t bytes)
{
	static const char digits[] = "0123456789abcdef";
	struct pool pool = { 0 };
	char *text = pool_new(&pool, char, 3 * bytes + 1), *out = text;

	for (size_t i = 0; i < bytes; i++) {
		const unsigned char byte = (unsigned char)data[i];

		if (byte >= ' ' && byte < 0x7f && byte != '%') {
			*out++ = (char)byte;
		} else {
			*out++ = '%';
			*out++ = digits[byte >> 4];
			*out++ = digits[byte & 0xf];
		}
	}
	json_put_string(json, key, text);
	pool_free(&pool);
}

void put_exact_text(struct json_writer *json, const char *key, const char *text)
{
	put_bytes(json, key, text, strlen(text));
}

char *as_bytes(struct reader *r, const struct node *node, size_t *bytes)
{
	char *const data = pool_strdup(r->pool, as_kind(r, node, NODE_TEXT) ? node->text : "");

	*bytes = 0;
	for (const char *at = data; *at; at++) {
		if (*at == '%' && isxdigit((unsigned char)at[1]) &&
		    isxdigit((unsigned char)at[2])) {
			data[(*bytes)++] = (char)strtoul((char[]){ at[1], at[2], '\0' }, NULL, 16);
			at += 2;
		} else {
			data[(*bytes)++] = *at;
		}
	}
	data[*bytes] = '\0';
	return data;
}

char *as_exact_text(struct reader *r, const struct node *node)
{
	size_t bytes;

	return as_bytes(r, node, &bytes);
}
