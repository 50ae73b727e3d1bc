/*
 * How much one series of measurements differs from another, by ranks, so that a few wild runs
 * decide nothing. Values are positive, and are compared as ratios.
 */
#ifndef BRIO_STATS_RANKS_H
#define BRIO_STATS_RANKS_H

#include "lib/pool.h"

/* With fewer, no outcome at all is rarer than 5%. */
#define FEWEST_PAIRS 5
/* For each side. */
#define MOST_RUNS 1000

/* Each is new / base. */
struct shift {
	double ratio;	  /* the Hodges-Lehmann estimate */
	bool bounded;	  /* there were enough runs for the rest */
	double low, high; /* each a one-sided 95% bound */
	/* Above 1: the least factor that so many runs, this noisy, tell from none 9 times in 10. */
	double detectable;
};

/* By Wilcoxon's signed ranks. base[i] and new[i] were measured side by side. */
struct shift shift_of_pairs(const double *base, const double *new, size_t count);

/* By Mann and Whitney's rank sum, for runs that have no partner. */
struct shift shift_of_samples(const double *base, size_t base_count, const double *new,
			      size_t new_count);

/* In order of gravity. */
enum gate {
	GATE_UNJUDGED,
	GATE_PASS,
	GATE_INCONCLUSIVE,
	GATE_REGRESSION,
};

/*
 * The threshold is a ratio: 0.9 for a drop of 10%, 1.2 for a rise of 20%. A regression is a change
 * that is sure, and is estimated beyond the threshold. Otherwise it is a pass if the bound rules
 * out half as much again.
 */
enum gate shift_judge(const struct shift *shift, double threshold);

/* The values are not reordered. There is at least one. */
double median_of(const double *values, size_t count);

#endif
