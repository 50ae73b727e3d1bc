/* The settings that brio peak may try, and the order of their simplicity. */
#ifndef BRIO_STUDY_PEAK_SPACE_H
#define BRIO_STUDY_PEAK_SPACE_H

#include "lib/base.h"

#define PEAK_MOST_DEPTH 512
#define PEAK_MOST_ENGINES 3

enum peak_flag {
	PEAK_REGISTERFILES = 1 << 0,
	PEAK_FIXEDBUFS = 1 << 1,
	PEAK_HIPRI = 1 << 2,
	PEAK_SQTHREAD_POLL = 1 << 3,
	PEAK_WAITS_FOR_BATCH = 1 << 4, /* and not only for the first completion */

	PEAK_REGISTRATION = PEAK_REGISTERFILES | PEAK_FIXEDBUFS,
	PEAK_POLLING = PEAK_HIPRI | PEAK_SQTHREAD_POLL,
	PEAK_ENGINE_FLAGS = PEAK_REGISTRATION | PEAK_POLLING,
};

/* One setting. */
struct peak_point {
	unsigned engine; /* an index into peak_space.engines */
	unsigned depth, batch, jobs;
	unsigned flags;
};

struct peak_engine {
	const char *name;
	bool has_queue;
	unsigned flags; /* of PEAK_ENGINE_FLAGS, those that are searched */
};

struct peak_space {
	struct peak_engine engines[PEAK_MOST_ENGINES]; /* the simplest first */
	unsigned engine_count;
	unsigned fixed_depth, fixed_jobs; /* 0 if it is searched */
	bool has_fixed_batch;		  /* a point's batch is then 1, which sets no option */
	bool has_rules;
	unsigned cpus;
	double unit_seconds;	 /* of a trial's length */
	unsigned most_in_flight; /* over all jobs */
};

static inline unsigned peak_in_flight(struct peak_point point)
{
	return point.depth * point.jobs;
}

static inline bool peak_is_same(struct peak_point a, struct peak_point b)
{
	return a.engine == b.engine && a.depth == b.depth && a.batch == b.batch &&
	       a.jobs == b.jobs && a.flags == b.flags;
}

/* The nearest point that is in the space. */
struct peak_point peak_clamp(const struct peak_space *space, struct peak_point point);

/* By fewer options and jobs, and then by fewer I/Os in flight. */
bool peak_is_simpler(const struct peak_space *space, struct peak_point a, struct peak_point b);

/*
 * Each of these gives the Nth point of a list, not yet clamped, or returns false past its end.
 *
 * A probe adds one engine or one flag to the least setting, so that a refusal has one cause. The
 * starts lie far apart. The Nth neighbour is always the same change, whatever the point. The
 * boldest simplifications come first, and not all of them are simpler than every point.
 */
bool peak_probe(const struct peak_space *space, unsigned n, struct peak_point *point);
bool peak_start(const struct peak_space *space, unsigned n, struct peak_point *point);
bool peak_neighbour(const struct peak_space *space, unsigned n, struct peak_point *point);
bool peak_simplification(const struct peak_space *space, unsigned n, struct peak_point *point);

#endif
