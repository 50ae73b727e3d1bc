/* What can be told about a workload without running it. */
#include "workload/workload.h"

#include "lib/random.h"
#include "workload/trace.h"

static uint64_t hash_direction(uint64_t hash, const struct workload *w, unsigned ddir)
{
	const struct size_rule *rule = &w->sizes[ddir];

	hash = derive_seed(derive_seed(derive_seed(hash, rule->min), rule->max), rule->step);
	for (unsigned i = 0; i < rule->share_count; i++)
		hash = derive_seed(derive_seed(hash, rule->shares[i].bytes),
				   (uint64_t)(rule->shares[i].up_to * 1e9));
	return derive_seed(derive_seed(hash, w->random_percent[ddir]), w->align[ddir]);
}

static uint64_t hash_distribution(uint64_t hash, const struct distribution *d)
{
	if (d->kind == DISTRIBUTION_UNIFORM)
		return hash;
	hash = derive_seed(derive_seed(hash, d->kind), (uint64_t)(d->parameter * 1e9));
	for (unsigned i = 0; i < d->range_count; i++)
		hash = derive_seed(derive_seed(hash, (uint64_t)(d->ranges[i].percent * 1e6)),
				   (uint64_t)(d->ranges[i].extent * 100));
	return derive_seed(hash, (uint64_t)((d->centre + 1) * 1e9));
}

/* An unused field leaves the hash alone, so that adding one keeps saved states valid. */
static uint64_t hash_rarities(uint64_t hash, const struct workload *w)
{
	const uint64_t values[] = { w->runs_in_place,
				    w->stride.window_bytes,
				    w->stride.moved_bytes,
				    w->stride.step_bytes,
				    w->jump_sizes[0].max,
				    w->jump_sizes[1].max,
				    w->trace ? w->trace->hash : 0,
				    w->sequence.advances };

	for (size_t i = 0; i < ARRAY_SIZE(values); i++)
		hash = values[i] ? derive_seed(hash + i, values[i]) : hash;
	for (unsigned i = 0; i < w->sequence.count; i++)
		hash = derive_seed(hash, w->sequence.blocks[i]);
	for_each_ddir(d)
		hash = hash_distribution(hash, &w->distributions[d]);
	return hash_distribution(hash, &w->file_distribution);
}

uint64_t workload_hash(const struct workload *w)
{
	const uint64_t values[] = {
		w->file_count, w->open_limit,
		w->file_order, w->ios_per_turn,
		w->ddirs,      workload_is_mixed(w) ? w->read_percent : 0,
		w->random,     w->cover_once,
		w->run_length, (uint64_t)w->skip_bytes,
	};
	uint64_t hash = 0;

	for (size_t i = 0; i < ARRAY_SIZE(values); i++)
		hash = derive_seed(hash, values[i]);
	for_each_ddir(d)
		hash = workload_has(w, d) ? hash_direction(hash, w, d) : hash;
	for (uint32_t i = 0; i < w->file_count; i++)
		hash = derive_seed(derive_seed(hash, w->regions[i].start), w->regions[i].bytes);
	return hash_rarities(hash, w);
}

bool workload_may_overlap(const struct workload *w)
{
	if (!w->random)
		return w->skip_bytes < 0;
	for_each_ddir(d)
		if (workload_has(w, d) && w->random_percent[d] < 100)
			return true;
	return !w->cover_once || w->run_length > 1;
}

uint64_t workload_budget_hash(const struct workload *w)
{
	return derive_seed(derive_seed(derive_seed(w->total_bytes, w->total_ios), w->loops),
			   2U * w->many_passes + w->endless);
}

uint64_t workload_unit(const struct workload *w, unsigned ddir)
{
	uint64_t unit = gcd(w->stride.step_bytes, w->skip_bytes < 0 ? w->stride.window_bytes : 0);

	for_each_ddir(d) {
		/* Before generator 3, the reads of a random mix decided where its writes lay. */
		if (d != ddir && !(workload_has(w, d) && w->random && w->cover_once))
			continue;
		unit = gcd(gcd(unit, size_rule_unit(&w->sizes[d])), w->random ? w->align[d] : 0);
	}
	unit = gcd(unit, w->zone_bytes);
	/* With holes between I/Os of many sizes, a second lap falls anywhere on the first. */
	if (w->skip_bytes > 0 && w->sizes[ddir].min != w->sizes[ddir].max)
		unit = gcd(unit, (uint64_t)w->skip_bytes);
	/* A walk backwards comes round to a place that is counted from the end. */
	for (uint32_t i = 0; w->skip_bytes < 0 && i < w->file_count; i++)
		unit = gcd(gcd(unit, (uint64_t)-w->skip_bytes), w->regions[i].bytes);
	return unit;
}

uint64_t workload_region_bytes(const struct workload *w)
{
	uint64_t bytes = 0;

	for (uint32_t i = 0; i < w->file_count; i++)
		bytes = add_saturating(bytes, w->regions[i].bytes);
	return bytes;
}

uint64_t workload_total_bytes(const struct workload *w)
{
	uint64_t bytes = w->many_passes ? NEVER : mul_div(workload_region_bytes(w), w->loops, 1);

	return min_u64(min_u64(bytes, w->total_bytes),
		       mul_div(w->total_ios, workload_largest_io(w), 1));
}
