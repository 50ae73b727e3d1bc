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

/* Of the logarithm, for a coefficient of variation of 18%. */
#define NOISE_DEVIATION 0.1786

/* The logarithms of successive runs are an AR(1) series. Stalls come on top of its 18%. */
struct noise {
	const char *name;
	double (*draw)(struct rng *rng);
	double correlation;
	unsigned stall_percent;
};

/* Two unchanged sides, run in random order within each pair. */
static inline void draw_pairs(const struct noise *noise, struct rng *rng, double *base, double *new,
			      size_t pairs)
{
	const double renewal = sqrt(1 - noise->correlation * noise->correlation);
	double level = noise->draw(rng);

	for (size_t i = 0; i < pairs; i++) {
		const uint64_t first = rng_below(rng, 2);

		for (unsigned turn = 0; turn < 2; turn++) {
			level = noise->correlation * level + renewal * noise->draw(rng);
			(first ^ turn ? new : base)[i] = exp(NOISE_DEVIATION * level) /
							 draw_stall(rng, noise->stall_percent);
		}
	}
}

#endif
