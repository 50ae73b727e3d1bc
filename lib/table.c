/* Open addressing, at most half full. Keys are not copied. */
#include "lib/table.h"

#include <string.h>

#include "lib/text.h"

struct table_entry {
	const char *key;
	void *value;
};

static struct table_entry *find(const struct table *table, const char *key)
{
	size_t at = text_hash(key) & (table->room - 1);

	while (table->entries[at].key && strcmp(table->entries[at].key, key) != 0)
		at = (at + 1) & (table->room - 1);
	return &table->entries[at];
}

static void grow(struct table *table, struct pool *pool)
{
	struct table old = *table;

	table->room = max_u64(2 * old.room, 16);
	table->entries = pool_new(pool, struct table_entry, table->room);
	for (size_t i = 0; i < old.room; i++)
		if (old.entries[i].key)
			*find(table, old.entries[i].key) = old.entries[i];
}

void **table_place(struct table *table, struct pool *pool, const char *key)
{
	struct table_entry *entry;

	if (2 * table->count >= table->room)
		grow(table, pool);
	entry = find(table, key);
	if (!entry->key) {
		entry->key = key;
		table->count++;
	}
	return &entry->value;
}

bool table_add(struct table *table, struct pool *pool, const char *key)
{
	void **place = table_place(table, pool, key);
	const bool is_new = !*place;

	*place = table;
	return is_new;
}

void table_unshare(struct table *table, struct pool *pool)
{
	if (table->room)
		table->entries =
			pool_copy(pool, table->entries, table->room * sizeof(*table->entries));
}

void *table_find(const struct table *table, const char *key)
{
	return table->room ? find(table, key)->value : NULL;
}
