/* A hash table from text to pointers, in a pool. A zeroed table is empty. */
#ifndef BRIO_LIB_TABLE_H
#define BRIO_LIB_TABLE_H

#include "lib/pool.h"

struct table {
	struct table_entry *entries;
	size_t count, room;
};

/* Where the key's value is kept, until the next call; NULL is there if the key is new. */
void **table_place(struct table *table, struct pool *pool, const char *key);

/* For a table that is only a set of keys. Returns whether this one is new. */
bool table_add(struct table *table, struct pool *pool, const char *key);

/* After a table has been copied by assignment, lets the two change apart. */
void table_unshare(struct table *table, struct pool *pool);

/* The key's value, or NULL. */
void *table_find(const struct table *table, const char *key);

#endif
