/* Block sizes: drawing one, and tiling a region with a mix of them. */
#ifndef BRIO_WORKLOAD_SIZES_H
#define BRIO_WORKLOAD_SIZES_H

#include "lib/pool.h"
#include "lib/random.h"
#include "workload/workload.h"

#define TILES_PER_PERIOD 1024

/* The size at this place in the rule's distribution, given as a 64-bit fraction. */
static inline uint64_t size_at(const struct size_rule *rule, uint64_t fraction)
{
	double place = (double)(int64_t)(fraction >> 11) * 0x1p-53;
	unsigned i = 0;

	if (!rule->share_count)
		return rule->min +
		       rule->step * scale_below(fraction, (rule->max - rule->min) / rule->step + 1);
	/* Counted rather than searched: a branch on a random number is mostly mispredicted. */
	for (unsigned share = 0; share + 1 < rule->share_count; share++)
		i += place >= rule->shares[share].up_to;
	return rule->shares[i].bytes;
}

static inline uint64_t size_draw(const struct size_rule *rule, struct rng *rng)
{
	return rule->min == rule->max ? rule->min : size_at(rule, rng_next(rng));
}

/* Whether the job both reads and writes, in different sizes. */
bool sizes_differ_by_ddir(const struct workload *workload);

/*
 * Random I/O in mixed sizes must still cover a region exactly once, with no map. So the region
 * is cut into tiles beforehand, and the tiles are visited in random order. One shuffled period
 * of tiles holds the sizes in their right shares; it repeats along the region, each time from
 * another starting point.
 */
struct tiling {
	uint64_t starts[2 * TILES_PER_PERIOD + 1]; /* two periods, so that no lookup wraps */
	uint8_t ddirs[TILES_PER_PERIOD];
	unsigned finest_ddir; /* has the smallest tiles, and takes what whole ones leave over */
};

struct tile {
	uint64_t offset, bytes;
	unsigned ddir;
};

/*
 * With the sizes of the directions in this mask. Equal sizes tile alike for any directions, so a
 * reader can retrace a writer's blocks.
 */
struct tiling *tiling_new(const struct workload *workload, unsigned ddirs, struct pool *pool);

/* How many whole tiles the region holds. */
uint64_t tiling_count(const struct tiling *tiling, uint64_t key, uint64_t region_bytes);

static inline unsigned tiling_rotation(uint64_t key, uint64_t period)
{
	return (unsigned)scale_below(mix64(key + period), TILES_PER_PERIOD);
}

static inline struct tile tiling_at(const struct tiling *tiling, uint64_t key, uint64_t index)
{
	uint64_t period = index / TILES_PER_PERIOD;
	unsigned first = tiling_rotation(key, period);
	unsigned at = first + (unsigned)(index % TILES_PER_PERIOD);

	return (struct tile){
		.offset = period * tiling->starts[TILES_PER_PERIOD] + tiling->starts[at] -
			  tiling->starts[first],
		.bytes = tiling->starts[at + 1] - tiling->starts[at],
		.ddir = tiling->ddirs[at % TILES_PER_PERIOD],
	};
}

#endif
