/* Samples each job's bandwidth and IOPS. This goes on while the job's I/O is stalled. */
#include "run/supervisor/sampling.h"

#include <math.h>

#include "lib/clock.h"

static void sampler_add(struct sampler *s, uint64_t now_ns, uint64_t value)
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

uint64_t after_period(uint64_t now_ns, uint64_t period_ns)
{
	return period_ns ? now_ns + period_ns : NEVER;
}

uint64_t next_on_grid(uint64_t point_ns, uint64_t step_ns, uint64_t now_ns)
{
	return point_ns +
	       round_up(max_u64(sub_saturating(now_ns + step_ns / 2, point_ns), 1), step_ns);
}

/* A window counts once "due_ns" has reached its end. */
static void sample(struct pool *pool, struct job *job, uint64_t now_ns, uint64_t due_ns)
{
	const struct measure_policy *measure = &job->plan->measure;
	const struct ddir_counters *counters = job->slot->counters.ddir;
	const uint64_t start_ns = job->slot->start_ns;
	struct samples *s = job->samples;

	if (!s) {
		s = job->samples = pool_new(pool, struct samples, 1);
		s->next_bw_ns = after_period(start_ns, measure->bw_window_ns);
		s->next_iops_ns = after_period(start_ns, measure->iops_window_ns);
		for_each_ddir(d)
			s->bytes[d].last_ns = s->ios[d].last_ns = start_ns;
	}
	if (due_ns >= s->next_bw_ns) {
		for_each_ddir(d)
			sampler_add(&s->bytes[d], now_ns, counters[d].bytes);
		s->next_bw_ns = next_on_grid(s->next_bw_ns, measure->bw_window_ns, now_ns);
	}
	if (due_ns >= s->next_iops_ns) {
		for_each_ddir(d)
			sampler_add(&s->ios[d], now_ns, counters[d].ios);
		s->next_iops_ns = next_on_grid(s->next_iops_ns, measure->iops_window_ns, now_ns);
	}
}

void sampling_job_ended(struct pool *pool, struct job *job)
{
	const struct slot *slot = job->slot;

	if (slot->state == JOB_RUNNING || !slot->end_ns)
		disk_spans_end(&slot->disk_spans);
	if (slot->start_epoch_ms && slot->end_ns)
		sample(pool, job, slot->end_ns, slot->end_ns + NS_PER_MS);
}

uint64_t sampling_tend(struct pool *pool, struct job *job, uint64_t now_ns)
{
	struct slot *slot = job->slot;
	enum job_state state = slot->state;
	uint64_t alarm_ns = slot->alarm_ns;

	if (job->ended || (state != JOB_RAMPING && state != JOB_RUNNING))
		return NEVER;
	/* Tells the worker that its time is up, and repeats that in case its clock is behind. */
	if (now_ns >= alarm_ns) {
		slot->due_ns = 0;
		alarm_ns = now_ns + max_u64(NS_PER_MS, (now_ns - alarm_ns) / 4);
	}
	if (state == JOB_RAMPING)
		return alarm_ns;
	sample(pool, job, now_ns, now_ns);
	return min_u64(alarm_ns, min_u64(job->samples->next_bw_ns, job->samples->next_iops_ns));
}
