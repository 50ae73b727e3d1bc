/*
 * Westfall and Young's permutation test, for many figures at once. If nothing has changed, the runs
 * of the two sides could have been swapped. So a figure has surely changed if few swaps make any
 * figure look as bad as it does. This holds for any distribution of the noise, and figures that
 * move together, as IOPS and bandwidth do, count as one.
 */
#ifndef BRIO_STATS_MAX_T_H
#define BRIO_STATS_MAX_T_H

#include "lib/pool.h"

/* An unchanged comparison is called a regression at most once in this many: 1.6%. */
#define FALSE_ALARM_ODDS 64

/* How the runs were made. Pairs are swapped within themselves, and other runs freely. */
struct design {
	bool paired;
	size_t base_count, new_count;
};

struct tested_figure {
	const double *base, *new; /* positive; the same index is the same run in every figure */
	bool rises;		  /* the change in question is a rise, and not a drop */
	double p_value;		  /* one-sided, and adjusted for all the figures */
};

/* Sets each p_value. The same figures always give the same values. */
void max_t_test(struct design design, struct tested_figure *figures, size_t count);

/* The number of ways to swap the runs. No p_value is below one in this many. */
double arrangement_count(struct design design);

#endif
