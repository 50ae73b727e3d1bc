/* Samples the jobs that have a goal of steady state, and stops them when they attain it. */
#include <math.h>

#include "lib/clock.h"
#include "run/supervisor.h"
#include "stats/steady.h"

/* The jobs that are reported as one share a watch. */
struct steady_watch {
	struct job *first, *end;
	struct steady_result result;
	uint64_t next_ns; /* 0 until they are all measuring */
	uint64_t read_ns; /* 0 until the first reading */
	uint64_t bytes, ios;
};

void steady_prepare(struct supervisor *s)
{
	for (struct job *job = s->jobs; job < s->jobs + s->job_count; job++) {
		const struct plan *plan = job->plan;

		if (!plan->reporting.steady.duration_ns)
			continue;
		if (job > s->jobs && plan->group_reporting && job[-1].plan->group == plan->group) {
			job->steady = job[-1].steady;
		} else {
			job->steady = pool_new(s->pool, struct steady_watch, 1);
			job->steady->first = job;
			steady_init(s->pool, &job->steady->result, &plan->reporting.steady);
		}
		job->steady->end = job + 1;
	}
}

/* When the last of the jobs began to measure; NEVER if one is yet to, or if none still does. */
static uint64_t measuring_since_ns(const struct steady_watch *watch)
{
	uint64_t since_ns = 0;

	for (const struct job *job = watch->first; job < watch->end; job++) {
		enum job_state state = job->slot->state;

		if (job->ended || state > JOB_RUNNING)
			continue;
		if (state < JOB_RUNNING)
			return NEVER;
		since_ns = max_u64(since_ns, job->slot->start_ns);
	}
	return since_ns ? since_ns : NEVER;
}

static uint64_t rate_since(uint64_t value, uint64_t earlier, uint64_t span_ns)
{
	return (uint64_t)round(per_second(sub_saturating(value, earlier), span_ns));
}

static void take_reading(struct steady_watch *watch)
{
	uint64_t now_ns = monotonic_ns(), span_ns = now_ns - watch->read_ns, bytes = 0, ios = 0;

	for (const struct job *job = watch->first; job < watch->end; job++) {
		for_each_ddir(d) {
			bytes += job->slot->counters.ddir[d].bytes;
			ios += job->slot->counters.ddir[d].ios;
		}
	}
	if (watch->read_ns)
		steady_add(&watch->result, rate_since(bytes, watch->bytes, span_ns),
			   rate_since(ios, watch->ios, span_ns));
	watch->read_ns = now_ns;
	watch->bytes = bytes;
	watch->ios = ios;
}

static uint64_t tick(struct steady_watch *watch, uint64_t now_ns)
{
	const struct steady_goal *goal = &watch->result.goal;
	uint64_t since_ns = measuring_since_ns(watch), step_ns = goal->interval_ns;

	if (watch->result.attained || since_ns == NEVER)
		return NEVER;
	if (!watch->next_ns)
		watch->next_ns = add_saturating(since_ns, goal->ramp_ns);
	if (now_ns < watch->next_ns)
		return watch->next_ns;
	take_reading(watch);
	for (struct job *job = watch->first; watch->result.attained && job < watch->end; job++)
		slot_stop(job->slot);
	/* A late reading must not be followed by a short interval. */
	watch->next_ns += round_up(now_ns + step_ns / 2 - watch->next_ns, step_ns);
	return watch->next_ns;
}

uint64_t steady_tick(struct supervisor *s, uint64_t now_ns)
{
	uint64_t next_ns = NEVER;

	for (struct job *job = s->stage; job < s->stage_end; job++)
		if (job->steady && job->steady->first == job)
			next_ns = min_u64(next_ns, tick(job->steady, now_ns));
	return next_ns;
}

const struct steady_result *steady_result_of(const struct job *job)
{
	return job->steady ? &job->steady->result : NULL;
}
