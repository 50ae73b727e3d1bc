/* A region allocator. */
#include "lib/pool.h"

#include <errno.h>
#include <stdalign.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "lib/error.h"

#define CHUNK_BYTES (32 * KIB)
#define LEAST_SHARING_BYTES (2 * MIB)

/* AddressSanitizer sees an overflow only at the end of a block from the heap. */
#ifdef __SANITIZE_ADDRESS__
#define PACKS_ALLOCATIONS false
#elif defined(__has_feature)
#define PACKS_ALLOCATIONS (!__has_feature(address_sanitizer))
#else
#define PACKS_ALLOCATIONS true
#endif

struct pool_chunk {
	struct pool_chunk *next;
	size_t mapped_bytes; /* 0 if it is from the heap */
	alignas(max_align_t) char data[];
};

static char *add_chunk(struct pool *pool, size_t bytes, bool is_shared)
{
	const size_t size = sizeof(struct pool_chunk) + bytes;
	struct pool_chunk *chunk = is_shared ? mmap(NULL, size, PROT_READ | PROT_WRITE,
						    MAP_SHARED | MAP_ANONYMOUS, -1, 0)
					     : calloc(1, size);

	if (!chunk || chunk == MAP_FAILED)
		fatal(ENOMEM, "out of memory");
	*chunk = (struct pool_chunk){ pool->chunks, is_shared ? size : 0 };
	pool->chunks = chunk;
	return chunk->data;
}

void *pool_array(struct pool *pool, size_t count, size_t size)
{
	size_t bytes;
	char *memory;

	if (__builtin_mul_overflow(count, size, &bytes) || bytes > SIZE_MAX / 2)
		fatal(ENOMEM, "out of memory");
	if (pool->limit_bytes && pool->bytes + bytes > pool->limit_bytes)
		fatal(ENOMEM, pool->limit_text);
	if (!PACKS_ALLOCATIONS) {
		pool->bytes += bytes;
		return add_chunk(pool, bytes, false);
	}
	bytes = round_up(max_u64(bytes, 1), alignof(max_align_t));
	if (bytes > pool->left) {
		/* A fork copies each mapping too, so shared chunks grow with the pool. */
		const bool shares = pool->shares && pool->bytes + bytes >= LEAST_SHARING_BYTES;
		const size_t chunk_bytes = shares ? pool->bytes / 16 : CHUNK_BYTES;
		const size_t taken = bytes > chunk_bytes / 4 ? bytes : chunk_bytes;

		memory = add_chunk(pool, taken, shares);
		if (taken == bytes) {
			pool->bytes += bytes;
			return memory;
		}
		pool->next = memory;
		pool->left = taken;
	}
	pool->bytes += bytes;
	memory = pool->next;
	pool->next += bytes;
	pool->left -= bytes;
	return memory;
}

void *pool_shared(struct pool *pool, size_t bytes)
{
	bytes = round_up(max_u64(bytes, 1), CACHE_LINE);
	if (bytes > pool->left) {
		pool->left = round_up(max_u64(CHUNK_BYTES, pool->bytes / 16), bytes);
		pool->next = add_chunk(pool, pool->left + CACHE_LINE, true) + CACHE_LINE -
			     sizeof(struct pool_chunk);
	}
	pool->bytes += bytes;
	pool->left -= bytes;
	pool->next += bytes;
	return pool->next - bytes;
}

void pool_share(struct pool *pool, bool shares)
{
	const struct pool was = *pool;

	if (shares == was.shares)
		return;
	pool->shares = shares;
	pool->next = was.other_next;
	pool->left = was.other_left;
	pool->other_next = was.next;
	pool->other_left = was.left;
}

void *pool_copy(struct pool *pool, const void *data, size_t size)
{
	void *copy = pool_array(pool, 1, size);

	return size ? memcpy(copy, data, size) : copy;
}

void *pool_aligned(struct pool *pool, size_t bytes, size_t alignment)
{
	char *memory = pool_array(pool, 1, bytes + alignment);

	return memory + -(uintptr_t)memory % alignment;
}

char *pool_strndup(struct pool *pool, const char *text, size_t length)
{
	length = strnlen(text, length);
	return memcpy(pool_array(pool, 1, length + 1), text, length);
}

char *pool_strdup(struct pool *pool, const char *text)
{
	return pool_copy(pool, text, strlen(text) + 1);
}

char *pool_printf(struct pool *pool, const char *format, ...)
{
	va_list args;
	size_t size;
	char *text;

	va_start(args, format);
	size = (size_t)vsnprintf(NULL, 0, format, args) + 1;
	va_end(args);
	text = pool_array(pool, 1, size);
	va_start(args, format);
	vsnprintf(text, size, format, args);
	va_end(args);
	return text;
}

void *pool_grow(struct pool *pool, void *items, size_t count, size_t *room, size_t size)
{
	void *grown;

	if (count < *room)
		return items;
	*room = max_u64(2 * count, 4);
	grown = pool_array(pool, *room, size);
	return count ? memcpy(grown, items, count * size) : grown;
}

void pool_free(struct pool *pool)
{
	struct pool_chunk *chunk = pool->chunks;

	*pool = (struct pool){ 0 };
	while (chunk) {
		struct pool_chunk *next = chunk->next;

		if (chunk->mapped_bytes)
			munmap(chunk, chunk->mapped_bytes);
		else
			free(chunk);
		chunk = next;
	}
}

void pool_absorb(struct pool *pool, struct pool *other)
{
	struct pool_chunk **end = &other->chunks;

	while (*end)
		end = &(*end)->next;
	*end = pool->chunks;
	pool->chunks = other->chunks;
	pool->bytes += other->bytes;
	*other = (struct pool){ 0 };
}
