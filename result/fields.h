/*
 * A row for each field of a result: where JSON keeps it, and how it is merged. To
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
	FIELD_FACTS,
	FIELD_STRUCT,
	FIELD_OTHER,
};

/* A host's message holds its whole report, so a field that is saved is also sent. */
enum field_storage {
	IMPORTED,     /* report/ writes it by hand, and import/ reads it */
	SAVED,	      /* under its key in "brio"; a job's is in brio.entries */
	SAVED_IF_SET, /* the same, but left out if it is 0 or empty */
	SENT,	      /* beside a host's report, which rounds or omits it; left out if 0 */
};

enum merge_rule {
	MERGE_NONE, /* the caller sets it */
	MERGE_FIRST,
	MERGE_LAST,
	MERGE_FIRST_SET,
	MERGE_SUM,
	MERGE_SUM_BY_NAME, /* of facts that are counts */
	MERGE_MAX,
	MERGE_UNION, /* of masks */
	MERGE_WEIGHTED_SUM,
	MERGE_WEIGHTED_DEVIATION,
	MERGE_FIELDS, /* each by its own rule */
	MERGE_DIRECTION,
	MERGE_LATENCY,
	MERGE_PRIORITIES,
	MERGE_BY_INDEX, /* two lists, item by item */
	MERGE_APPEND,	/* a list gains the other's items */
	/* In such an item: */
	MERGE_JOB, /* a job's name, which gains the point of a sweep */
	MERGE_HOST,
	MERGE_JOB_ON_HOST, /* both in one text */
};

struct field {
	const char *key;
	size_t offset, item_bytes;
	size_t items; /* more than one make an array, and 0 a VEC */
	enum field_kind kind;
	enum field_storage storage;
	enum merge_rule merge;
	const struct field *fields; /* of an item that is a struct */
};

/* Each table ends with a row that has no key. */
extern const struct field job_fields[], file_op_fields[], reply_fields[], zone_fields[],
	direction_fields[], latency_fields[], style_fields[], disk_fields[], disk_member_fields[],
	environment_fields[], result_fields[];
/* In the order of enum load_figure. */
extern const struct field load_fields[];

#define for_each_field(field, table)                                                               \
	for (const struct field *field = (table); (field)->key; (field)++)

typedef VEC(char) any_list;

/* The items of any field of this struct. */
any_list field_items(const struct field *field, const void *data);
/* Appends a zeroed item to a field that is a VEC. */
void *field_push(struct pool *pool, const struct field *field, void *data);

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
/* The reverse. A figure that the object lacks keeps its value. A SENT list keeps its length. */
void read_fields(struct reader *r, const struct node *object, const struct field *table,
		 enum field_storage storage, void *data);

/* As the members of the open object, and back. */
void put_facts(struct json_writer *json, const struct facts *facts);
struct facts read_facts(struct reader *r, const struct node *node);

/* Adds to the count of this name. The list stays in the order of the names. */
void facts_add_count(struct pool *pool, struct facts *facts, const char *name, uint64_t count);

/* The figures that are known, under their names. */
struct facts load_facts(struct pool *pool, const struct system_load *load);

/* Adds the lists and the totals of one result to another. The point and the host may be NULL. */
void merge_results(struct pool *pool, struct result *into, const struct result *from,
		   const char *point, const char *host);
/* Adds one struct to another (merge.c). The weight is for the rules that name it. */
void merge_fields(struct pool *pool, const struct field *table, void *into, const void *from,
		  double weight);

#endif
