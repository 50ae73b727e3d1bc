/*
 * How much one series of measurements differs from another, by ranks, so that a few wild runs
 * decide nothing. Values are positive, and are compared as ratios.
 */
#ifndef BRIO_STATS_RANKS_H
#define BRIO_STATS_RANKS_H

#include "lib/pool.h"

/* For each side. */
#define MOST_RUNS 1000

/* Each is new / base. */
struct shift {
	double ratio;	  /* the Hodges-Lehmann estimate */
	bool bounded;	  /* there were enough runs for the rest, which are 0 otherwise */
	double low, high; /* each a one-sided 95% bound */
	/* Above 1: the least factor that so many runs, this noisy, tell from none 9 times in 10. */
	double detectable;
};

/* By Wilcoxon's signed ranks. base[i] and new[i] were measured side by side. */
struct shift shift_of_pairs(const double *base, const double *new, size_t count);

/*
 * By Mann and Whitney's rank sum, for runs that have no partner. Bounds take 3 runs against 3, or
 * 2 against 5. One run shows no noise of its own, so it is never enough.
 */
struct shift shift_of_samples(const double *base, size_t base_count, const double *new,
			      size_t new_count);

/*
 * The greatest statistic whose lower tail is at most 5%, or -1 if there is none. Exact up to 120
 * pairs, or as many outcomes (61 runs against 61); by the normal approximation beyond.
 */
long signed_rank_critical(size_t count);
long rank_sum_critical(size_t one_count, size_t other_count);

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
 * out half as much again: 0.85 or 1.3, but never less than half of the threshold. A shift with no
 * bounds is inconclusive. A threshold of exactly 1 stands for a drop. This looks at one figure
 * alone; max_t.h tells whether a regression stands among many.
 */
enum gate shift_judge(const struct shift *shift, double threshold);

/* The values are not reordered. There is at least one. */
double median_of(const double *values, size_t count);

#endif
