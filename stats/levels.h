/*
 * Change points: where a series of positive measurements moves to a new level that holds. The same
 * values always give the same levels.
 */
#ifndef BRIO_STATS_LEVELS_H
#define BRIO_STATS_LEVELS_H

#include "lib/pool.h"

/* Fewer values away from their neighbours are outliers. */
#define SHORTEST_LEVEL ((size_t)3)
#define FEWEST_FOR_A_CHANGE (2 * SHORTEST_LEVEL)

struct level {
	size_t first, count;
	double value; /* the geometric mean, with each outlier replaced by its neighbours' median */
};

struct levels {
	struct level *items; /* in order; at least one */
	size_t count;
	double noise;	      /* the standard deviation of the logarithms around their levels */
	bool ends_in_outlier; /* which may yet prove to be a new level */
};

/*
 * There is at least one value. Neighbouring levels differ by least_factor, such as 1.05, or more. A
 * series of independent values with one level gets more with a chance of about false_alarm_rate.
 */
struct levels find_levels(struct pool *pool, const double *values, size_t count,
			  double least_factor, double false_alarm_rate);

/* Whether two of the levels, neighbours or not, differ by more than the noise explains. */
bool levels_differ(const struct levels *levels, const struct level *a, const struct level *b);

#endif
