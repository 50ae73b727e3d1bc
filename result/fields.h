/*
 * A row for each field of a job's or a disk's result: where JSON keeps it, and how it is merged. To
 * add a figure, add its field and its row. t/unit/result_fields.c fails on a field that has none.
 */
#ifndef BRIO_RESULT_FIELDS_H
#define BRIO_RESULT_FIELDS_H

#include "result/json_writer.h"
#include "result/reader.h"

enum field_kind {
	FIELD_COUNT, /* an integer that is not negative */
	FIELD_BOOL,
	FIELD_REAL,
	FIELD_TEXT,
	FIELD_STRUCT,
	FIELD_LIST, /* a VEC of structs */
	FIELD_OTHER,
};

/* A host's message holds its whole report, so a field that is saved is also sent. */
enum field_storage {
	IMPORTED, /* report/ writes it by hand, and import/ reads it */
	SAVED,	  /* under its key in the report; a job's is in brio.entries */
	SENT,	  /* beside a host's report, which rounds or omits it; left out if 0 */
};

enum merge_rule {
	MERGE_NONE, /* the caller sets it */
	MERGE_FIRST,
	MERGE_LAST,
	MERGE_FIRST_SET,
	MERGE_SUM,
	MERGE_MAX,
	MERGE_WEIGHTED_SUM,
	MERGE_WEIGHTED_DEVIATION,
	MERGE_FIELDS, /* each by its own rule */
	MERGE_DIRECTION,
	MERGE_LATENCY,
	MERGE_PRIORITIES,
};

struct field {
	const char *key;
	size_t offset, item_bytes, items; /* more than one item make an array */
	enum field_kind kind;
	enum field_storage storage;
	enum merge_rule merge;
	const struct field *fields; /* of a struct, or of the items of a list */
};

/* Each table ends with a row that has no key. Its item_bytes is the size of the struct. */
extern const struct field job_fields[], direction_fields[], latency_fields[], style_fields[],
	disk_fields[], disk_member_fields[];

#define for_each_field(field, table)                                                               \
	for (const struct field *field = (table); (field)->key; (field)++)

typedef VEC(char) any_list;

size_t struct_bytes(const struct field *table);

/* For one item of a count or a bool. A value that is too large is stored as the largest. */
uint128 field_load(const struct field *field, const void *item);
void field_store(const struct field *field, void *item, uint128 value);

static inline bool is_zero(const char *data, size_t bytes)
{
	return !*data && !memcmp(data, data + 1, bytes - 1);
}

/* Writes the SAVED or the SENT fields into the open object. */
void put_fields(struct json_writer *json, const struct field *table, enum field_storage storage,
		const void *data);
/* The reverse. A figure that the object lacks keeps its value, and so does the length of a list. */
void read_fields(struct reader *r, const struct node *object, const struct field *table,
		 enum field_storage storage, void *data);

/* Adds one struct to another (merge.c). The weight is for the rules that name it. */
void merge_fields(struct pool *pool, const struct field *table, void *into, const void *from,
		  double weight);

#endif
