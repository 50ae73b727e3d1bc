/* Turns readings of a growing counter into samples of its rate. */
#include "stats/sampler.h"

#include <math.h>

void sampler_add(struct sampler *s, uint64_t now_ns, uint64_t value)
{
	struct sampled_rate *rate = &s->rate;
	const double sample = per_second(value - s->last_value, now_ns - s->last_ns);
	const double deviation = sample - rate->mean;

	rate->min = rate->samples ? fmin(rate->min, sample) : sample;
	rate->max = fmax(rate->max, sample);
	rate->mean += deviation / (double)++rate->samples;
	s->squared_deviations += deviation * (sample - rate->mean);
	if (rate->samples > 1)
		rate->stddev = sqrt(s->squared_deviations / (double)(rate->samples - 1));
	s->last_ns = now_ns;
	s->last_value = value;
}
