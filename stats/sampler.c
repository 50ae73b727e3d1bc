/* Turns readings of a growing counter into samples of its rate. */
#include "stats/sampler.h"

#include <math.h>

void sampler_add(struct sampler *s, uint64_t now_ns, uint64_t value)
{
	double rate = per_second(value - s->last_value, now_ns - s->last_ns);
	double deviation = rate - s->mean;

	s->min = s->samples ? fmin(s->min, rate) : rate;
	s->max = fmax(s->max, rate);
	s->mean += deviation / (double)++s->samples;
	s->squared_deviations += deviation * (rate - s->mean);
	s->last_ns = now_ns;
	s->last_value = value;
}

struct sampled_rate sampler_result(const struct sampler *s)
{
	return (struct sampled_rate){
		.samples = s->samples,
		.min = s->min,
		.max = s->max,
		.mean = s->mean,
		.stddev =
			s->samples > 1 ? sqrt(s->squared_deviations / (double)(s->samples - 1)) : 0,
	};
}
