/* Text to a tree of nodes, by Jansson. */
#include <errno.h>
#include <jansson.h>

#include "result/node.h"

/* NOLINTNEXTLINE(misc-no-recursion): Jansson limits the depth */
static struct node node_of(struct pool *pool, const char *key, json_t *value)
{
	struct node node = { .key = key };
	struct node *items;
	const char *name;
	json_t *item;

	if (json_is_object(value)) {
		node.kind = NODE_OBJECT;
		node.items = items = pool_new(pool, struct node, json_object_size(value));
		json_object_foreach(value, name, item)
			items[node.count++] = node_of(pool, pool_strdup(pool, name), item);
	} else if (json_is_array(value)) {
		node.kind = NODE_ARRAY;
		node.items = items = pool_new(pool, struct node, json_array_size(value));
		for (; node.count < json_array_size(value); node.count++)
			items[node.count] = node_of(pool, key, json_array_get(value, node.count));
	} else if (json_is_string(value)) {
		node.kind = NODE_TEXT;
		node.text = pool_strdup(pool, json_string_value(value));
	} else if (json_is_number(value)) {
		node.kind = NODE_NUMBER;
		node.number = json_number_value(value);
	} else if (json_is_boolean(value)) {
		node.kind = NODE_BOOL;
		node.number = json_is_true(value);
	}
	return node;
}

static size_t lines_in(const char *text, size_t bytes)
{
	size_t lines = 0;

	for (size_t i = 0; i < bytes; i++)
		lines += text[i] == '\n';
	return lines;
}

/* Jansson allocates each number singly. From a pool, its tree needs no walk to be freed. */
static _Thread_local struct pool tree_pool;

static void *allocate(size_t bytes)
{
	return pool_array(&tree_pool, bytes, 1);
}

static void keep(void *memory)
{
	(void)memory;
}

int node_parser_check(struct error *err)
{
	(void)err;
	return 0;
}

int node_parse(struct pool *pool, const char *text, size_t bytes, size_t *offset, struct node *node,
	       struct error *err)
{
	json_error_t error;
	json_t *value;

	json_set_alloc_funcs(allocate, keep);
	/* As reals, since Jansson's integers end at 2^63, and jq rewrites 1.0 as 1 anyway. */
	value = json_loadb(text + *offset, bytes - *offset,
			   JSON_DISABLE_EOF_CHECK | JSON_DECODE_INT_AS_REAL, &error);
	if (value)
		*node = node_of(pool, "", value);
	pool_free(&tree_pool);
	if (!value) {
		size_t line = lines_in(text, *offset) + (size_t)error.line;

		if (json_error_code(&error) == json_error_premature_end_of_input ||
		    *offset + (size_t)error.position >= bytes)
			return fail(err, EINVAL, "the JSON is cut short at line %zu", line);
		return fail(err, EINVAL, "line %zu is not valid JSON: %s", line, error.text);
	}
	*offset += (size_t)error.position;
	return 0;
}
