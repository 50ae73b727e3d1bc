/* Checked access to the values of a saved report. */
#include <limits.h>
#include <string.h>

#include "result/figures.h"
#include "result/reader.h"

const struct node *member(const struct node *object, const char *key)
{
	if (!object || object->kind != NODE_OBJECT)
		return NULL;
	for_each_node(item, object)
		if (!strcmp(item->key, key))
			return item->kind == NODE_NULL ? NULL : item;
	return NULL;
}

size_t count_of(const struct node *node)
{
	return node ? node->count : 0;
}

const struct node *item_at(const struct node *array, size_t index)
{
	return array && index < array->count ? &array->items[index] : NULL;
}

const struct node *as_kind(struct reader *r, const struct node *node, enum node_kind kind)
{
	static const char *const names[] = { "null",   "true or false", "a number",
					     "a text", "an array",	"an object" };

	if (!node || node->kind == kind)
		return node;
	reject(r, "\"%s\" has %s in place of %s", node->key, names[node->kind], names[kind]);
	return NULL;
}

static double as_number_to(struct reader *r, const struct node *node, double most)
{
	node = as_kind(r, node, NODE_NUMBER);
	if (!node)
		return 0;
	if (node->number >= 0 && node->number <= most)
		return node->number;
	reject(r, "\"%s\" has %g, which is out of range", node->key, node->number);
	return 0;
}

double as_figure(struct reader *r, const struct node *node)
{
	return as_number_to(r, node, 0x1p64);
}

uint64_t as_count(struct reader *r, const struct node *node)
{
	return whole_figure(as_figure(r, node));
}

uint128 as_sum(struct reader *r, const struct node *node)
{
	return whole_sum(as_number_to(r, node, 0x1p128));
}

const char *as_text(struct reader *r, const struct node *node)
{
	node = as_kind(r, node, NODE_TEXT);
	return node ? pool_strdup(r->pool, node->text) : "";
}

const struct node *get_object(struct reader *r, const struct node *object, const char *key)
{
	return as_kind(r, member(object, key), NODE_OBJECT);
}

const struct node *get_array(struct reader *r, const struct node *object, const char *key)
{
	return as_kind(r, member(object, key), NODE_ARRAY);
}

double get_figure(struct reader *r, const struct node *object, const char *key)
{
	return as_figure(r, member(object, key));
}

uint64_t get_count(struct reader *r, const struct node *object, const char *key)
{
	return as_count(r, member(object, key));
}

int get_int(struct reader *r, const struct node *object, const char *key)
{
	return (int)as_number_to(r, member(object, key), INT_MAX);
}

bool get_bool(struct reader *r, const struct node *object, const char *key)
{
	const struct node *node = as_kind(r, member(object, key), NODE_BOOL);

	return node && node->number > 0;
}

const char *get_text(struct reader *r, const struct node *object, const char *key)
{
	return as_text(r, member(object, key));
}

struct option_texts as_options(struct reader *r, const struct node *node)
{
	const struct node *object = as_kind(r, node, NODE_OBJECT);
	struct option_text *items = pool_new(r->pool, struct option_text, count_of(object));
	size_t count = 0;

	/* A fio client puts its server's port among them, as a number. */
	for_each_node(option, object)
		items[count++] = (struct option_text){
			pool_strdup(r->pool, option->key),
			option->kind == NODE_NUMBER ? pool_printf(r->pool, "%.15g", option->number)
						    : as_text(r, option)
		};
	return (struct option_texts){ items, count };
}
