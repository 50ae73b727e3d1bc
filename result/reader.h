/*
 * Checked access to the values of a JSON tree.
 *
 * A value that is absent or null reads as empty, and so does any member of NULL. One of the wrong
 * kind or out of range reads the same and fails the reader, which keeps its first complaint.
 */
#ifndef BRIO_RESULT_READER_H
#define BRIO_RESULT_READER_H

#include <errno.h>

#include "result/node.h"
#include "result/result.h"

struct reader {
	struct pool *pool; /* of the result, which outlives the nodes */
	struct error *err;
	bool failed;
	bool is_from_a_host; /* it may be read as the job runs, and then the counts need not agree
			      */
};

#define for_each_node(item, parent)                                                                \
	for (const struct node *item = (parent) ? (parent)->items : NULL;                          \
	     (item) && (item) < (parent)->items + (parent)->count; (item)++)

#define reject(reader, ...)                                                                        \
	((reader)->failed ? (void)0 : error_format((reader)->err, EINVAL, __VA_ARGS__),            \
	 (void)((reader)->failed = true))

/* Of any kind. */
const struct node *member(const struct node *object, const char *key);
const struct node *item_at(const struct node *array, size_t index);
size_t count_of(const struct node *node);

const struct node *as_kind(struct reader *r, const struct node *node, enum node_kind kind);
/* From 0 to 2^64. */
double as_figure(struct reader *r, const struct node *node);
uint64_t as_count(struct reader *r, const struct node *node);
/* A sum of times, which may pass 2^64. */
uint128 as_sum(struct reader *r, const struct node *node);
/* A copy, or "" if there is none. */
const char *as_text(struct reader *r, const struct node *node);

const struct node *get_object(struct reader *r, const struct node *object, const char *key);
const struct node *get_array(struct reader *r, const struct node *object, const char *key);
double get_figure(struct reader *r, const struct node *object, const char *key);
uint64_t get_count(struct reader *r, const struct node *object, const char *key);
/* At most INT_MAX. */
int get_int(struct reader *r, const struct node *object, const char *key);
bool get_bool(struct reader *r, const struct node *object, const char *key);
const char *get_text(struct reader *r, const struct node *object, const char *key);
struct option_texts as_options(struct reader *r, const struct node *node);

#endif
