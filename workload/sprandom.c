/*
 * The source of sprandom, which fills the flash once and leaves as much invalid data at each age
 * as the steady state of greedy garbage collection has.
 *
 * Under uniform random writes, the valid share of an erase block decays exponentially. Blocks are
 * filled at an even rate, and the oldest is collected. So at an age a, from 0 to 1, the valid share
 * is exp(-decay * a). Its mean over all ages must be 1 / (1 + op), which fixes the decay. The write
 * amplification is then 1 / (1 - exp(-decay)).
 *
 * Each write is either the last to its block or is rewritten later. The last writes go through a
 * permutation of the blocks, and the others go to any block that it has not yet passed. So no map
 * is needed.
 */
#include "workload/sprandom.h"

#include "lib/permutation.h"
#include "workload/source.h"

struct sprandom_source {
	struct source source;
	struct permutation order;
	struct rng rng;
	double decay;
	uint64_t blocks, writes;
	uint64_t finished_blocks; /* those that have had their last write */
	uint64_t regions_begun;
	uint64_t writes_left, rewritten_left; /* in this region */
};

/* The invalid data in the newest "age" of the flash, as a share of all the flash. */
static double invalid_up_to(double decay, double age)
{
	return age + expm1(-decay * age) / decay;
}

/* The invalid share rises with the decay, and is past a half at 2. */
static double decay_for(double over_provisioning)
{
	double low = 0, high = 2;

	for (int i = 0; i < 50; i++) {
		const double decay = (low + high) / 2;

		if (invalid_up_to(decay, 1) < over_provisioning / (1 + over_provisioning))
			low = decay;
		else
			high = decay;
	}
	return high;
}

static void init(struct source *source, struct pool *pool)
{
	struct sprandom_source *s = (struct sprandom_source *)source;
	const struct workload *w = source->workload;

	(void)pool;
	s->blocks = sprandom_blocks(w);
	s->writes = sprandom_writes(w);
	s->decay = decay_for(w->sprandom.over_provisioning);
	s->rng.state = derive_seed(w->seed, 0);
	permutation_init(&s->order, s->blocks, derive_seed(w->seed, 1));
	source->bytes_left = w->total_bytes;
}

/* It counts from the totals, so that rounding does not add up over the regions. */
static void begin_region(struct sprandom_source *s)
{
	const uint64_t made = s->source.ios_made, spare = s->writes - s->blocks;
	const uint64_t end =
		mul_div(s->writes, ++s->regions_begun, s->source.workload->sprandom.region_count);
	const double age = (double)(s->writes - end) / (double)s->writes;
	const double later = invalid_up_to(s->decay, age) / invalid_up_to(s->decay, 1);

	s->writes_left = end - made;
	s->rewritten_left = sub_saturating(spare, made - s->finished_blocks +
							  (uint64_t)llround((double)spare * later));
}

static uint64_t next_block(struct sprandom_source *s)
{
	uint64_t index = s->finished_blocks;

	if (!s->writes_left)
		begin_region(s);
	if (rng_below(&s->rng, s->writes_left--) < s->rewritten_left) {
		s->rewritten_left--;
		index += rng_below(&s->rng, s->blocks - index);
	} else if (index + 1 < s->blocks) { /* the last block takes any writes that remain */
		s->finished_blocks++;
	}
	return permutation_at(&s->order, index);
}

static void fill(struct source *source, struct op ops[SOURCE_BLOCK_OPS], unsigned max_ios)
{
	struct sprandom_source *s = (struct sprandom_source *)source;
	const uint64_t start = source->workload->regions->start;
	const uint64_t bytes = source->workload->sizes[DDIR_WRITE].min;
	const uint64_t until =
		min_u64(s->writes, source->ios_made + min_u64(max_ios, SOURCE_BLOCK_IOS));
	struct op *out = ops;

	if (source->ios_made == s->writes) {
		*out++ = (struct op){ .kind = source->ended ? OP_END_JOB : OP_END_PASS };
		source->ended = true;
	}
	for (; source->ios_made < until; source->ios_made++) {
		*out++ = (struct op){ start + next_block(s) * bytes, bytes, .kind = OP_WRITE };
		source->bytes_left -= bytes;
	}
	*out = (struct op){ .kind = OP_REFILL };
}

const struct source_type sprandom_source = { sizeof(struct sprandom_source), init, .fill = fill };
