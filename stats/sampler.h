/* Turns readings of a growing counter into samples of its rate. */
#ifndef BRIO_STATS_SAMPLER_H
#define BRIO_STATS_SAMPLER_H

#include "stats/result.h"

/* Zeroed, with last_ns set to the start, it is ready. */
struct sampler {
	uint64_t last_ns, last_value;
	uint64_t samples;
	double min, max, mean, squared_deviations;
};

void sampler_add(struct sampler *sampler, uint64_t now_ns, uint64_t value);
struct sampled_rate sampler_result(const struct sampler *sampler);

#endif
