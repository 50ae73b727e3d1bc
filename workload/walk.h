/* Where in a file the next I/O goes, in which direction, and how large it is. */
#ifndef BRIO_WORKLOAD_WALK_H
#define BRIO_WORKLOAD_WALK_H

#include "ioengine.h"
#include "lib/permutation.h"
#include "workload/sizes.h"
#include "workload/skew.h"

enum pick {
	PICK_BLOCKS, /* equal blocks, each once */
	PICK_TILES,  /* mixed sizes, each byte once */
	PICK_ANY,    /* any aligned offset, with no memory */
	PICK_SKEWED, /* by a distribution */
	PICK_LISTED, /* by the workload's sequence */
};

/* The random order of a region's blocks or tiles, and how far it has come. */
struct order {
	uint64_t next_pick;
	struct permutation permutation;
	uint64_t key;
	uint64_t whole_tiles;
};

/* What the walks of all a job's files share. */
struct walker {
	const struct workload *workload;
	enum pick pick;
	uint64_t smallest, least_room;
	uint64_t largest_step; /* the most that one I/O takes of a quota */
	unsigned only_ddir;    /* DDIR_COUNT for a mix */
	bool plain;	       /* one size, and purely random, or sequential in one direction */
	bool scatters;	       /* the likely places of a skew are spread over the region */
	bool may_stop;	       /* a walk with holes can end its file's pass before the quota does */
	/*
	 * Reads and writes differ in size. To keep their mix, a file's pass ends when the direction
	 * that is due does not fit its quota, and that direction goes to the next file or pass.
	 */
	bool keeps_mix;
	bool tiles_set_ddir; /* before generator 3 */
	struct tiling *tiling;
	/* With keeps_mix, the writes have their own, so that each direction stays aligned. */
	struct tiling *write_tiling;
	struct order *write_orders;    /* by file */
	struct skew skews[DDIR_COUNT]; /* over the places of the largest region */
	/* Separate streams, so that a reader visits the offsets of a writer with the same seed. */
	struct rng offset_rng, size_rng, mix_rng;
	uint64_t run_left;
};

/* The state of one file. Offsets are relative to its region. */
struct walk {
	struct region region; /* under a stride, the window */
	const struct region *whole;
	uint64_t window_left;
	uint64_t last_offset;
	uint64_t quota; /* bytes left to move in this pass */
	uint64_t cursors[DDIR_COUNT];
	struct order order;
	uint64_t scatter_start, scatter_step; /* a drawn place N becomes start + N * step */
};

void walker_init(struct walker *walker, const struct workload *workload, struct pool *pool);
void walker_seed(struct walker *walker, uint64_t seed);

void walk_begin(struct walker *walker, struct walk *walk, uint64_t key);

/* A walk that may stop goes back to the start with its next I/O, so that a whole lap follows. */
void walk_rewind(const struct walker *walker, struct walk *walk);

/* Whether the quota allows the next I/O, in the direction that is due. */
bool walk_fits_next(const struct walker *walker, const struct walk *walk, unsigned vetoed_ddirs);

static inline bool walk_is_finished(const struct walker *walker, const struct walk *walk,
				    unsigned vetoed_ddirs)
{
	return unlikely(walk->quota < walker->least_room) &&
	       !walk_fits_next(walker, walk, vetoed_ddirs);
}

/*
 * Sets all of the operation but its file. The walk must not be finished. Returns whether it has
 * come round to blocks that it has visited.
 */
bool walk_next(struct walker *walker, struct walk *walk, unsigned vetoed_ddirs, struct op *op);

struct stretch {
	unsigned ios, writes;
	uint64_t bytes;
	bool wraps; /* at its last I/O */
};

/* What walk_next() would give, count times or until it wraps or stops. The quota must allow all. */
struct stretch walk_stretch(struct walker *walker, struct walk *walk, uint32_t file, struct op *ops,
			    unsigned count);

/* The same for a plain walker, but it stops before it would wrap. */
struct stretch walk_plain_stretch(struct walker *walker, struct walk *walk, uint32_t file,
				  struct op *ops, unsigned count);

/*
 * One I/O on each of these files, for a plain walker of one direction that is sequential or picks
 * blocks. It stops before a file that would wrap or finish. Returns how many it made.
 */
unsigned walk_plain_round(struct walker *walker, struct walk *walks, const uint32_t *files,
			  unsigned count, struct op *ops);

#endif
