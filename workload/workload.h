/*
 * What a job's operations should look like. With its seed this decides every operation, so a
 * second source made from the same workload yields the same stream.
 */
#ifndef BRIO_WORKLOAD_WORKLOAD_H
#define BRIO_WORKLOAD_WORKLOAD_H

#include "lib/base.h"

#define MAX_BLOCK_BYTES (64 * GIB)
#define MAX_FILE_BYTES (UINT64_C(1) << 62)

/* The part of a file that a job uses. */
struct region {
	uint64_t start, bytes;
};

struct size_share {
	uint64_t bytes;
	double up_to; /* this share and all before it, as a fraction */
};

/* The block sizes of one direction: those listed or, with no list, min, min + step... to max. */
struct size_rule {
	uint64_t min, max, step;
	const struct size_share *shares;
	unsigned share_count;
};

/* The largest unit that every size of the rule is a multiple of. */
static inline uint64_t size_rule_unit(const struct size_rule *rule)
{
	uint64_t unit = gcd(rule->min, rule->step);

	for (unsigned i = 0; i < rule->share_count; i++)
		unit = gcd(unit, rule->shares[i].bytes);
	return unit;
}

enum file_order {
	FILES_ROUND_ROBIN,
	FILES_SEQUENTIAL,
	FILES_RANDOM,
	FILES_SKEWED, /* by file_distribution; no file is ever finished */
};

enum distribution_kind {
	DISTRIBUTION_UNIFORM,
	DISTRIBUTION_ZIPF,
	DISTRIBUTION_PARETO,
	DISTRIBUTION_NORMAL,
	DISTRIBUTION_ZONED,
	DISTRIBUTION_ZONED_ABSOLUTE,
	DISTRIBUTION_SEQUENCE,
};

struct range_share {
	double percent; /* of the I/Os */
	double extent;	/* a percentage of the region, or bytes */
};

struct distribution {
	unsigned kind;
	double parameter;
	double centre; /* as a fraction of the region; negative for the default */
	const struct range_share *ranges; /* of zoned or zoned_abs; with none, it is uniform */
	unsigned range_count;
};

static inline bool distribution_is_ranked(const struct distribution *d)
{
	return d->kind == DISTRIBUTION_ZIPF || d->kind == DISTRIBUTION_PARETO;
}

/* The block numbers of random_distribution=sequence, which are taken in turn. */
struct block_sequence {
	const uint64_t *blocks;
	unsigned count;
	bool advances; /* each round starts "count" blocks further on */
};

/* A window that moves along the region. All zero for none. */
struct stride {
	uint64_t window_bytes, moved_bytes, step_bytes;
};

struct sprandom {
	double over_provisioning;
	uint64_t region_count; /* 0 without sprandom */
};

struct workload {
	/* If set, it gives the operations; the regions and sizes only enclose them. */
	const struct trace *trace;
	const struct tree *tree; /* the same, for file_ops; its one region is the job's share */
	/* Under zonemode=zbd, the offsets that are drawn are fitted to these. */
	struct zone_map *zones;
	uint64_t zone_bytes;

	uint64_t seed;
	bool repeat_each_pass; /* each pass draws the same numbers */

	const struct region *regions;
	uint32_t file_count;
	uint32_t open_limit;
	enum file_order file_order;
	struct distribution file_distribution;
	uint64_t ios_per_turn; /* before moving on to another file */

	unsigned ddirs;	       /* a mask of the directions in use */
	unsigned read_percent; /* when both reads and writes are */
	struct size_rule sizes[DDIR_COUNT];
	/* bs_is_seq_rand: the sizes of sequential I/O and of random I/O. "sizes" enclose both. */
	bool sizes_by_jump;
	struct size_rule jump_sizes[2];

	bool random;
	bool cover_once; /* a pass visits each block once */
	unsigned random_percent[DDIR_COUNT];
	uint64_t align[DDIR_COUNT]; /* of random offsets */
	uint64_t run_length;	    /* random: I/Os from each random offset */
	bool runs_in_place;	    /* they all take that offset */
	struct distribution distributions[DDIR_COUNT];
	struct block_sequence sequence;
	struct stride stride;
	struct sprandom sprandom; /* it decides the offsets and the budget */
	int64_t skip_bytes;	  /* sequential: added after each I/O */

	bool holes_count; /* what is skipped is taken from the pass, as if it were moved */

	/*
	 * A pass moves as many bytes in each file as its region holds. The job ends at either total
	 * or, unless it has many_passes, after one pass for each loop.
	 */
	uint64_t total_bytes, total_ios;
	bool many_passes;
	uint64_t loops;
	bool endless;	   /* time_based: no total and no pass ends it */
	bool keeps_passes; /* even when it is endless and has one file */

	uint64_t fsync_period, fdatasync_period; /* in writes; 0 for never */
	uint64_t range_sync_period;

	bool steered; /* the caller may veto a direction: see source.vetoed_ddirs */

	/*
	 * If set, the generator whose stream is wanted, for a verify state that it saved.
	 * Before 2: a normal distribution is not scattered, a walk with holes always wraps, and
	 * nrfiles does not shorten a list of files. Before 3: reads and writes of different sizes
	 * share one tiling, and the smaller of them fill the end of each pass.
	 */
	uint64_t saved_generator;
};

static inline bool workload_has(const struct workload *workload, unsigned ddir)
{
	return workload->ddirs & 1U << ddir;
}

static inline bool workload_predates(const struct workload *workload, unsigned generator)
{
	return workload->saved_generator && workload->saved_generator < generator;
}

static inline bool workload_is_mixed(const struct workload *workload)
{
	return workload_has(workload, DDIR_READ) && workload_has(workload, DDIR_WRITE);
}

static inline bool workload_trims_before_writing(const struct workload *workload)
{
	return workload->ddirs == (1U << DDIR_TRIM | 1U << DDIR_WRITE);
}

/* A trim needs no buffer, however large it is. */
static inline uint64_t workload_buffer_bytes(const struct workload *workload)
{
	return max_u64(workload_has(workload, DDIR_READ) ? workload->sizes[DDIR_READ].max : 0,
		       workload_has(workload, DDIR_WRITE) ? workload->sizes[DDIR_WRITE].max : 0);
}

static inline uint64_t workload_smallest_io(const struct workload *workload)
{
	uint64_t smallest = NEVER;

	for_each_ddir(d)
		if (workload_has(workload, d))
			smallest = min_u64(smallest, workload->sizes[d].min);
	return smallest;
}

/* The least room in which each direction can do an I/O. */
static inline uint64_t workload_least_room(const struct workload *workload)
{
	return workload_is_mixed(workload)
		       ? max_u64(workload->sizes[DDIR_READ].min, workload->sizes[DDIR_WRITE].min)
		       : workload_smallest_io(workload);
}

static inline uint64_t workload_largest_io(const struct workload *workload)
{
	uint64_t largest = 0;

	for_each_ddir(d)
		if (workload_has(workload, d))
			largest = max_u64(largest, workload->sizes[d].max);
	return largest;
}

/* Rises whenever a workload would give other writes. Saved states need the old stream kept. */
#define WORKLOAD_GENERATOR 3

/* Hashes what shapes the stream, except the generator, seed, repeat_each_pass and budget. */
uint64_t workload_hash(const struct workload *workload);

/* Whether two I/Os of one direction can overlap with no OP_WRAP or OP_END_PASS between them. */
bool workload_may_overlap(const struct workload *workload);

/*
 * The largest unit that every I/O's size, and its offset in the region, is a multiple of. I/Os of
 * one size with holes between them never cut into each other, so their holes are left out.
 */
uint64_t workload_unit(const struct workload *workload, unsigned ddir);

/* The same, with the holes too. */
static inline uint64_t workload_grain(const struct workload *workload, unsigned ddir)
{
	return gcd(workload_unit(workload, ddir),
		   workload->skip_bytes > 0 ? (uint64_t)workload->skip_bytes : 0);
}

/* Hashes what decides where the stream ends. */
uint64_t workload_budget_hash(const struct workload *workload);

uint64_t workload_region_bytes(const struct workload *workload);

/* The bytes that the whole job is expected to move, for progress. */
uint64_t workload_total_bytes(const struct workload *workload);

#endif
