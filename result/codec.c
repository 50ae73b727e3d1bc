/* Encodes and decodes a struct by its table of fields. */
#include <stdlib.h>

#include "result/fields.h"

/* The largest sum of squares, with room to add many more. */
#define LARGEST_REAL 0x1p200

size_t struct_bytes(const struct field *table)
{
	while (table->key)
		table++;
	return table->item_bytes;
}

uint128 field_load(const struct field *field, const void *item)
{
	const size_t bytes = field->item_bytes;

	return bytes == 1   ? *(const bool *)item
	       : bytes == 2 ? *(const uint16_t *)item
	       : bytes == 4 ? *(const uint32_t *)item
	       : bytes == 8 ? *(const uint64_t *)item
			    : *(const uint128 *)item;
}

void field_store(const struct field *field, void *item, uint128 value)
{
	const uint64_t word = value >> 64 ? UINT64_MAX : (uint64_t)value;

	if (field->item_bytes == 1)
		*(bool *)item = value;
	else if (field->item_bytes == 2)
		*(uint16_t *)item = (uint16_t)min_u64(word, UINT16_MAX);
	else if (field->item_bytes == 4)
		*(uint32_t *)item = (uint32_t)min_u64(word, INT32_MAX);
	else if (field->item_bytes == 8)
		*(uint64_t *)item = word;
	else
		*(uint128 *)item = value;
}

/* NOLINTBEGIN(misc-no-recursion): the tables limit the depth */
static void put_item(struct json_writer *json, const char *key, const struct field *field,
		     enum field_storage storage, const void *item)
{
	char text[32];

	if (field->fields) {
		json_begin_object(json, key);
		put_fields(json, field->fields, storage, item);
		json_end_object(json);
	} else if (field->kind == FIELD_TEXT) {
		json_put_string(json, key, *(const char *const *)item);
	} else if (field->kind == FIELD_BOOL) {
		json_put_bool(json, key, *(const bool *)item);
	} else if (field->kind == FIELD_COUNT) {
		json_put_uint(json, key, field_load(field, item));
	} else if (storage == SAVED) {
		json_put_float(json, key, *(const double *)item);
	} else {
		snprintf(text, sizeof(text), "%.17g", *(const double *)item);
		json_put_string(json, key, text);
	}
}

void put_fields(struct json_writer *json, const struct field *table, enum field_storage storage,
		const void *data)
{
	for_each_field(field, table)
	{
		const char *items = (const char *)data + field->offset;
		size_t count = field->items, bytes = field->item_bytes;

		while (storage == SENT && count && is_zero(items + (count - 1) * bytes, bytes))
			count--;
		if (field->storage != storage || !count)
			continue;
		if (field->kind == FIELD_LIST) {
			any_list list;

			memcpy(&list, items, sizeof(list));
			items = list.items;
			count = list.count;
			bytes = struct_bytes(field->fields);
		} else if (field->items == 1) {
			put_item(json, field->key, field, storage, items);
			continue;
		}
		(field->fields ? json_begin_array : json_begin_row)(json, field->key);
		for (size_t i = 0; i < count; i++)
			put_item(json, NULL, field, storage, items + i * bytes);
		json_end_array(json);
	}
}

static void read_item(struct reader *r, const struct node *node, const struct field *field,
		      enum field_storage storage, void *item)
{
	if (field->kind == FIELD_TEXT) {
		*(const char **)item = as_text(r, node);
	} else if (!node) {
		return;
	} else if (field->fields) {
		read_fields(r, node, field->fields, storage, item);
	} else if (field->kind == FIELD_BOOL) {
		*(bool *)item = as_kind(r, node, NODE_BOOL) && node->number > 0;
	} else if (field->kind == FIELD_COUNT) {
		field_store(field, item,
			    field->item_bytes > 8 ? as_sum(r, node) : as_count(r, node));
	} else if (storage == SAVED) {
		*(double *)item = as_figure(r, node);
	} else {
		const double value = strtod(as_text(r, node), NULL);

		if (value >= 0 && value <= LARGEST_REAL)
			*(double *)item = value;
		else
			reject(r, "\"%s\" has %g, which is out of range", node->key, value);
	}
}

void read_fields(struct reader *r, const struct node *object, const struct field *table,
		 enum field_storage storage, void *data)
{
	object = as_kind(r, object, NODE_OBJECT);
	for_each_field(field, table)
	{
		const struct node *node = member(object, field->key);
		any_list list = { (char *)data + field->offset, field->items, 0 };
		size_t bytes = field->item_bytes;

		if (field->storage != storage)
			continue;
		if (field->kind == FIELD_LIST) {
			memcpy(&list, list.items, sizeof(list));
			bytes = struct_bytes(field->fields);
		} else if (field->items == 1) {
			read_item(r, node, field, storage, list.items);
			continue;
		}
		node = as_kind(r, node, NODE_ARRAY);
		if (count_of(node) > list.count)
			reject(r, "\"%s\" has more than %zu items", field->key, list.count);
		else if (node && !field->fields)
			memset(list.items, 0, list.count * bytes);
		for (size_t i = 0; i < count_of(node) && !r->failed; i++)
			read_item(r, item_at(node, i), field, storage, list.items + i * bytes);
	}
}
/* NOLINTEND(misc-no-recursion) */
