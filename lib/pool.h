/*
 * Memory that is freed all at once. Options, plans and results each live in a pool, so no
 * error path has anything to undo. An allocation is zeroed and cannot fail: running out of
 * memory is fatal (lib/error.h) to the job or, in the supervisor, to the run.
 */
#ifndef BRIO_LIB_POOL_H
#define BRIO_LIB_POOL_H

#include "lib/base.h"

/* A zeroed pool is empty and ready. It belongs to one thread. */
struct pool {
	struct pool_chunk *chunks;
	char *next;
	size_t left;
	size_t bytes;	    /* handed out so far */
	size_t limit_bytes; /* 0 for none. An allocation past it is fatal, with limit_text */
	const char *limit_text;
	bool shares;
	char *other_next; /* where the room is for the other value of "shares" */
	size_t other_left;
};

void *pool_array(struct pool *pool, size_t count, size_t size) __attribute__((returns_nonnull));
void *pool_copy(struct pool *pool, const void *data, size_t size) __attribute__((returns_nonnull));
void *pool_aligned(struct pool *pool, size_t bytes, size_t alignment);
/* Shared with the processes forked later, in whole cache lines. The pool must hold nothing else. */
void *pool_shared(struct pool *pool, size_t bytes);
/*
 * While this is on, a pool that has grown large takes shared memory, whose size adds nothing to the
 * cost of a fork. It is for what no forked process writes to.
 */
void pool_share(struct pool *pool, bool shares);
char *pool_strndup(struct pool *pool, const char *text, size_t length);
char *pool_strdup(struct pool *pool, const char *text);
char *pool_printf(struct pool *pool, const char *format, ...) PRINTF_LIKE(2, 3);
void pool_free(struct pool *pool);
/* Takes over the memory of the other pool, which is then empty. */
void pool_absorb(struct pool *pool, struct pool *other);

#define pool_new(pool, type, count) ((type *)pool_array(pool, count, sizeof(type)))

/* A growing array in a pool. Pushing may move the items. */
#define VEC(type)                                                                                  \
	struct {                                                                                   \
		type *items;                                                                       \
		size_t count, room;                                                                \
	}

void *pool_grow(struct pool *pool, void *items, size_t count, size_t *room, size_t size);

/* Appends one zeroed item and gives its address. */
#define vec_push(pool, vec)                                                                        \
	((vec)->items = pool_grow(pool, (vec)->items, (vec)->count, &(vec)->room,                  \
				  sizeof(__typeof__(*(vec)->items))),                              \
	 &(vec)->items[(vec)->count++])

/* Gives a copy of a vector items of its own. */
#define vec_unshare(pool, vec)                                                                     \
	((vec)->items = (vec)->count ? pool_copy(pool, (vec)->items,                               \
						 (vec)->count * sizeof(__typeof__(*(vec)->items))) \
				     : NULL,                                                       \
	 (vec)->room = (vec)->count)

/* The items from this index on. An empty vector has none to count from. */
#define vec_from(vec, index) ((vec)->items ? (vec)->items + (index) : NULL)

#define vec_for_each(item, vec)                                                                    \
	for (__typeof__(&*(vec)->items) item = (vec)->items;                                       \
	     (item) && (item) < (vec)->items + (vec)->count; (item)++)

#endif
