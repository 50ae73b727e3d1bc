/* Seeded noise, for simulated measurements. */
#ifndef BRIO_T_UNIT_NOISE_H
#define BRIO_T_UNIT_NOISE_H

#include <math.h>

#include "lib/random.h"

static inline double draw_normal(struct rng *rng)
{
	const double radius = sqrt(-2 * log(rng_unit(rng)));

	return radius * cos(2 * M_PI * rng_unit(rng));
}

/* Student's t with 3 degrees of freedom, scaled to a variance of 1. */
static inline double draw_student(struct rng *rng)
{
	double squares = 0;

	for (int i = 0; i < 3; i++)
		squares += pow(draw_normal(rng), 2);
	return draw_normal(rng) / sqrt(squares);
}

/* 1, or for so many runs in a hundred a factor from 2 to 3. */
static inline double draw_stall(struct rng *rng, unsigned percent)
{
	return rng_percent(rng, percent) ? 2 + rng_unit(rng) : 1;
}

#endif
