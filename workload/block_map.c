/* A bit for each block of a workload's regions. */
#include "workload/block_map.h"

static uint64_t blocks_in(const struct block_map *map, uint64_t bytes)
{
	return (bytes + map->block_bytes - 1) / map->block_bytes;
}

struct block_map block_map_new(struct pool *pool, const struct workload *w, uint64_t block_bytes)
{
	struct block_map map = { w->regions, block_bytes, pool_new(pool, uint64_t, w->file_count),
				 NULL, 0 };
	uint64_t bits = 0;

	for (uint32_t i = 0; i < w->file_count; i++) {
		map.first_bits[i] = bits;
		bits = add_saturating(bits, blocks_in(&map, w->regions[i].bytes));
	}
	map.word_count = bits / 64 + 1;
	map.words = pool_new(pool, uint64_t, map.word_count);
	return map;
}

/* The bit of the block that starts at this offset, or else of the next one. */
static uint64_t bit_at(const struct block_map *map, uint32_t file, uint64_t offset)
{
	const struct region *region = &map->regions[file];

	return map->first_bits[file] +
	       blocks_in(map, min_u64(sub_saturating(offset, region->start), region->bytes));
}

void block_map_set(struct block_map *map, uint32_t file, struct region range, bool value)
{
	const uint64_t end = bit_at(map, file, range.start + range.bytes);

	for (uint64_t bit = bit_at(map, file, range.start), count; bit < end; bit += count) {
		uint64_t *word = &map->words[bit / 64], mask;

		count = min_u64(end - bit, 64 - bit % 64);
		mask = ~UINT64_C(0) >> (64 - count) << bit % 64;
		*word = value ? *word | mask : *word & ~mask;
	}
}

uint64_t block_map_run(const struct block_map *map, uint32_t file, struct region range, bool *value)
{
	const uint64_t first = bit_at(map, file, range.start),
		       end = bit_at(map, file, range.start + range.bytes);
	uint64_t bit = first;

	*value = false;
	if (first == end)
		return range.bytes;
	if (range.start < map->regions[file].start)
		return map->regions[file].start - range.start;
	*value = map->words[bit / 64] >> bit % 64 & 1;
	while (bit < end) {
		const uint64_t others = (map->words[bit / 64] ^ -(uint64_t)*value) >> bit % 64;

		if (others) {
			bit += (uint64_t)__builtin_ctzll(others);
			break;
		}
		bit += 64 - bit % 64;
	}
	return min_u64((min_u64(bit, end) - first) * map->block_bytes, range.bytes);
}
