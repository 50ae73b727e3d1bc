/* Turns readings of a growing counter into samples of its rate. */
#ifndef BRIO_STATS_SAMPLER_H
#define BRIO_STATS_SAMPLER_H

#include "lib/base.h"

/* A rate, sampled once in each window. All zero when there is no sample. */
struct sampled_rate {
	uint64_t samples;
	double min, max, mean, stddev;
};

static inline double per_second(uint64_t amount, uint64_t ns)
{
	return ns ? (double)amount * (double)NS_PER_SEC / (double)ns : 0;
}

/* Zeroed, with last_ns set to the start, it is ready. */
struct sampler {
	uint64_t last_ns, last_value;
	double squared_deviations;
	struct sampled_rate rate;
};

void sampler_add(struct sampler *sampler, uint64_t now_ns, uint64_t value);

#endif
