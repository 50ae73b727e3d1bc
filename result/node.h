/* A JSON value as a plain tree, so that only jansson.c knows the library. */
#ifndef BRIO_RESULT_NODE_H
#define BRIO_RESULT_NODE_H

#include "lib/error.h"
#include "lib/pool.h"

enum node_kind {
	NODE_NULL,
	NODE_BOOL,
	NODE_NUMBER,
	NODE_TEXT,
	NODE_ARRAY,
	NODE_OBJECT,
};

struct node {
	enum node_kind kind;
	const char *key; /* an item of an array has the array's */
	double number;	 /* 0 or 1 for a bool */
	const char *text;
	const struct node *items;
	size_t count;
};

/*
 * Parses the object that starts at *offset, and moves *offset past it. An error names the line.
 */
int node_parse(struct pool *pool, const char *text, size_t bytes, size_t *offset, struct node *node,
	       struct error *err);

/* Fails in a build that has no parser, with the package that it needs. */
int node_parser_check(struct error *err);

#endif
