/* Memory for I/O buffers, of the kinds that mem= names. It is faulted in before it is returned. */
#ifndef BRIO_SYS_MEMORY_H
#define BRIO_SYS_MEMORY_H

#include "lib/error.h"

enum memory_kind {
	MEMORY_PLAIN,
	MEMORY_SHM,
	MEMORY_SHM_HUGE,
	MEMORY_MAPPED,
	MEMORY_MAPPED_HUGE,
	MEMORY_MAPPED_SHARED,
	MEMORY_TRANSPARENT, /* transparent huge pages, where the kernel has them to give */
	MEMORY_HUGE_IF_ANY, /* reserved huge pages, or else transparent ones, or else small ones */
};

struct memory_request {
	enum memory_kind kind;
	const char *path; /* of a backing file, or NULL */
	unsigned share;	  /* jobs that map one file each take another part of it */
	uint64_t huge_page_bytes;
};

struct memory {
	char *start;
	size_t bytes;
	bool is_shm;
	uint64_t huge_bytes; /* how much of it is on huge pages, if any were asked for */
};

/* A backing file that this creates is removed at once. One that exists is never shortened. */
int memory_get(const struct memory_request *request, size_t bytes, struct memory *memory,
	       struct error *err);
int memory_get_locked(size_t bytes, struct memory *memory, struct error *err);
void memory_put(struct memory *memory);

#endif
