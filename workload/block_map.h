/* A bit for each block of a workload's regions. */
#ifndef BRIO_WORKLOAD_BLOCK_MAP_H
#define BRIO_WORKLOAD_BLOCK_MAP_H

#include "lib/pool.h"
#include "workload/workload.h"

struct block_map {
	const struct region *regions;
	uint64_t block_bytes;
	uint64_t *first_bits; /* by file */
	uint64_t *words;
	size_t word_count;
};

/* All its bits are clear. Memory is touched only where one is set. */
struct block_map block_map_new(struct pool *pool, const struct workload *workload,
			       uint64_t block_bytes);

/* Each range below is made of whole blocks. What lies outside the file's region is always clear. */
void block_map_set(struct block_map *map, uint32_t file, struct region range, bool value);

/* How many bytes from the start of the range have one value, which goes to *value. */
uint64_t block_map_run(const struct block_map *map, uint32_t file, struct region range,
		       bool *value);

#endif
