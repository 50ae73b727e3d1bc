/* Block sizes: drawing one, and tiling a region with a mix of them. */
#include "workload/sizes.h"

static bool size_rules_equal(const struct size_rule *a, const struct size_rule *b)
{
	if (a->min != b->min || a->max != b->max || a->share_count != b->share_count)
		return false;
	for (unsigned i = 0; i < a->share_count; i++)
		if (a->shares[i].bytes != b->shares[i].bytes ||
		    a->shares[i].up_to != b->shares[i].up_to)
			return false;
	return true;
}

bool sizes_differ_by_ddir(const struct workload *workload)
{
	return workload_is_mixed(workload) &&
	       !size_rules_equal(&workload->sizes[DDIR_READ], &workload->sizes[DDIR_WRITE]);
}

struct tiling *tiling_new(const struct workload *workload, unsigned ddirs, struct pool *pool)
{
	struct tiling *tiling = pool_new(pool, struct tiling, 1);
	struct rng rng = { derive_seed(workload->seed, TILES_PER_PERIOD) };
	const unsigned last_ddir = log2_floor(ddirs);
	uint64_t sizes[TILES_PER_PERIOD];
	unsigned reads = 0;

	tiling->finest_ddir = last_ddir;
	/* Before generator 3, one tiling held both directions. */
	if (ddirs == workload->ddirs && sizes_differ_by_ddir(workload)) {
		reads = (TILES_PER_PERIOD * workload->read_percent + 50) / 100;
		if (workload->sizes[DDIR_READ].min <= workload->sizes[DDIR_WRITE].min)
			tiling->finest_ddir = DDIR_READ;
	}

	/* One draw from each equal slice of the distribution, shuffled as they are made. */
	for (unsigned i = 0; i < TILES_PER_PERIOD; i++) {
		unsigned ddir = i < reads ? DDIR_READ : last_ddir;
		uint64_t slice = UINT64_MAX / (i < reads ? reads : TILES_PER_PERIOD - reads);
		uint64_t fraction = (i < reads ? i : i - reads) * slice + rng_below(&rng, slice);
		uint64_t other = rng_below(&rng, i + 1);

		if (other != i) {
			sizes[i] = sizes[other];
			tiling->ddirs[i] = tiling->ddirs[other];
		}
		sizes[other] = size_at(&workload->sizes[ddir], fraction);
		tiling->ddirs[other] = (uint8_t)ddir;
	}
	tiling->starts[0] = 0;
	for (unsigned i = 0; i < 2 * TILES_PER_PERIOD; i++)
		tiling->starts[i + 1] = tiling->starts[i] + sizes[i % TILES_PER_PERIOD];
	return tiling;
}

uint64_t tiling_count(const struct tiling *tiling, uint64_t key, uint64_t region_bytes)
{
	uint64_t periods = region_bytes / tiling->starts[TILES_PER_PERIOD];
	uint64_t rest = region_bytes % tiling->starts[TILES_PER_PERIOD];
	const uint64_t *starts = &tiling->starts[tiling_rotation(key, periods)];
	unsigned tiles = 0;

	while (starts[tiles + 1] - starts[0] <= rest)
		tiles++;
	return periods * TILES_PER_PERIOD + tiles;
}
