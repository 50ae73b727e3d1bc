/* Encodes and decodes a struct by its table of fields. */
#include <stdlib.h>

#include "result/fields.h"

/* The largest sum of squares, with room to add many more. */
#define LARGEST_REAL 0x1p200

any_list field_items(const struct field *field, const void *data)
{
	any_list list = { (char *)data + field->offset, field->items, 0 };

	if (!field->items)
		memcpy(&list, list.items, sizeof(list));
	return list;
}

void *field_push(struct pool *pool, const struct field *field, void *data)
{
	any_list list = field_items(field, data);

	list.items = pool_grow(pool, list.items, list.count++, &list.room, field->item_bytes);
	memcpy((char *)data + field->offset, &list, sizeof(list));
	return list.items + (list.count - 1) * field->item_bytes;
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

void put_facts(struct json_writer *json, const struct facts *facts)
{
	vec_for_each(fact, facts) {
		if (fact->kind == EVIDENCE_COUNT)
			json_put_uint(json, fact->name, fact->count);
		else if (fact->kind == EVIDENCE_RATIO)
			json_put_float(json, fact->name, fact->ratio);
		else
			json_put_string(json, fact->name, fact->text);
	}
}

struct facts read_facts(struct reader *r, const struct node *node)
{
	const struct node *object = as_kind(r, node, NODE_OBJECT);
	struct facts facts = { 0 };

	for_each_node(item, object) {
		struct evidence fact = { pool_strdup(r->pool, item->key), EVIDENCE_RATIO,
					 .ratio = item->number };

		if (item->kind == NODE_TEXT)
			fact = (struct evidence){ fact.name, EVIDENCE_TEXT,
						  .text = as_text(r, item) };
		else if (item->kind != NODE_NUMBER)
			continue;
		else if (item->number >= 0 && item->number == floor(item->number))
			fact = (struct evidence){ fact.name, EVIDENCE_COUNT,
						  .count = as_count(r, item) };
		*vec_push(r->pool, &facts) = fact;
	}
	return facts;
}

struct facts load_facts(struct pool *pool, const struct system_load *load)
{
	struct facts facts = { 0 };

	for (unsigned figure = 0; figure < LOAD_FIGURES; figure++)
		if (!isnan(load->of[figure]))
			*vec_push(pool, &facts) =
				(struct evidence){ load_fields[figure].key, EVIDENCE_COUNT,
						   .count = (uint64_t)round(load->of[figure]) };
	return facts;
}

static bool is_stored(const struct field *field, enum field_storage storage)
{
	return storage == (field->storage == SAVED_IF_SET ? SAVED : field->storage);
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
	} else if (field->kind == FIELD_FACTS) {
		json_begin_object(json, key);
		put_facts(json, item);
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
		any_list list = field_items(field, data);
		const size_t bytes = field->item_bytes;
		const bool is_row =
			!field->fields && field->kind != FIELD_FACTS && field->kind != FIELD_TEXT;

		if (!is_stored(field, storage))
			continue;
		while (field->storage != SAVED && field->items && list.count &&
		       is_zero(list.items + (list.count - 1) * bytes, bytes))
			list.count--;
		if (field->storage != SAVED && !list.count)
			continue;
		if (field->items == 1) {
			put_item(json, field->key, field, storage, list.items);
			continue;
		}
		(is_row ? json_begin_row : json_begin_array)(json, field->key);
		for (size_t i = 0; i < list.count; i++)
			put_item(json, NULL, field, storage, list.items + i * bytes);
		json_end_array(json);
	}
}

static void read_item(struct reader *r, const struct node *node, const struct field *field,
		      enum field_storage storage, void *item)
{
	if (field->kind == FIELD_TEXT) {
		*(const char **)item = node || field->items != 1 || field->storage == SAVED
					       ? as_text(r, node)
					       : NULL;
	} else if (field->fields) {
		read_fields(r, node, field->fields, storage, item);
	} else if (!node) {
		return;
	} else if (field->kind == FIELD_FACTS) {
		*(struct facts *)item = read_facts(r, node);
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
		const any_list list = field_items(field, data);
		const size_t bytes = field->item_bytes;
		/* The report has given a sent list of structs its items already. */
		const bool grows = !field->items && (storage == SAVED || !field->fields);

		if (!is_stored(field, storage))
			continue;
		if (field->items == 1) {
			read_item(r, node, field, storage, list.items);
			continue;
		}
		node = as_kind(r, node, NODE_ARRAY);
		if (!grows && count_of(node) > list.count)
			reject(r, "\"%s\" has more than %zu items", field->key, list.count);
		else if (!grows && node && !field->fields)
			memset(list.items, 0, list.count * bytes);
		for (size_t i = 0; i < count_of(node) && !r->failed; i++)
			read_item(r, item_at(node, i), field, storage,
				  grows ? field_push(r->pool, field, data)
					: list.items + i * bytes);
	}
}
/* NOLINTEND(misc-no-recursion) */
