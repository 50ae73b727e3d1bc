/* Samples the jobs that have a goal of steady state, and stops them when they attain it. */
#include "run/supervisor/steady.h"

#include <math.h>

#include "run/supervisor/sampling.h"
#include "stats/steady.h"

/* The jobs that are reported as one share a watch. */
struct steady_watch {
	struct job *first, *end;
	const struct job *unstarted; /* those before it have begun to measure, or never will */
	struct steady_result window;
	uint64_t next_ns; /* 0 until they are all measuring, and NEVER when it is over */
	uint64_t read_ns; /* 0 until the first reading */
	uint64_t bytes, ios, clat_count, clat_sum_ns;
};

void steady_prepare(struct run_state *run)
{
	for (struct job *job = run->jobs; job < run->jobs + run->job_count; job++) {
		const struct plan *plan = job->plan;

		if (!plan->reporting.steady.duration_ns)
			continue;
		if (job > run->jobs && plan->group_reporting &&
		    job[-1].plan->group == plan->group) {
			job->steady = job[-1].steady;
		} else {
			job->steady = pool_new(run->pool, struct steady_watch, 1);
			job->steady->unstarted = job->steady->first = job;
			steady_init(run->pool, &job->steady->window, &plan->reporting.steady);
		}
		job->steady->end = job + 1;
	}
}

static bool all_have_started(struct steady_watch *watch)
{
	while (watch->unstarted < watch->end &&
	       (watch->unstarted->ended || watch->unstarted->slot->state >= JOB_RUNNING))
		watch->unstarted++;
	return watch->unstarted == watch->end;
}

/* When the last of the jobs that are measuring began to; NEVER if none is. */
static uint64_t measuring_since_ns(const struct steady_watch *watch)
{
	uint64_t since_ns = 0;

	for (const struct job *job = watch->first; job < watch->end; job++)
		if (!job->ended && job->slot->state == JOB_RUNNING)
			since_ns = max_u64(since_ns, job->slot->start_ns);
	return since_ns ? since_ns : NEVER;
}

static uint64_t rate_since(uint64_t value, uint64_t earlier, uint64_t span_ns)
{
	return (uint64_t)round(per_second(sub_saturating(value, earlier), span_ns));
}

static void take_reading(struct steady_watch *watch)
{
	uint64_t now_ns = monotonic_ns(), span_ns = now_ns - watch->read_ns, bytes = 0, ios = 0;
	uint64_t clat_count = 0, clat_sum_ns = 0, clat_ns = 0;

	for (const struct job *job = watch->first; job < watch->end; job++) {
		for_each_ddir(d) {
			bytes += job->slot->counters.ddir[d].bytes;
			ios += job->slot->counters.ddir[d].ios;
			clat_count += job->slot->counters.ddir[d].clat.count;
			clat_sum_ns += (uint64_t)job->slot->counters.ddir[d].clat.sum_ns;
		}
	}
	if (clat_count > watch->clat_count)
		clat_ns = (clat_sum_ns - watch->clat_sum_ns) / (clat_count - watch->clat_count);
	if (watch->read_ns)
		steady_add(&watch->window, rate_since(bytes, watch->bytes, span_ns),
			   rate_since(ios, watch->ios, span_ns), clat_ns);
	watch->read_ns = now_ns;
	watch->bytes = bytes;
	watch->ios = ios;
	watch->clat_count = clat_count;
	watch->clat_sum_ns = clat_sum_ns;
}

uint64_t steady_tend(const struct job *job, uint64_t now_ns)
{
	struct steady_watch *watch = job->steady;

	if (!watch || watch->window.attained || !all_have_started(watch))
		return NEVER;
	if (!watch->next_ns)
		watch->next_ns =
			add_saturating(measuring_since_ns(watch), watch->window.goal.ramp_ns);
	if (now_ns >= watch->next_ns && measuring_since_ns(watch) == NEVER)
		watch->next_ns = NEVER;
	if (now_ns < watch->next_ns)
		return watch->next_ns;
	take_reading(watch);
	for (struct job *member = watch->first; watch->window.attained && member < watch->end;
	     member++)
		slot_stop(member->slot);
	/* A late reading must not be followed by a short interval. */
	watch->next_ns = next_on_grid(watch->next_ns, watch->window.goal.interval_ns, now_ns);
	return watch->next_ns;
}

const struct steady_result *steady_result_of(const struct job *job)
{
	return job->steady ? &job->steady->window : NULL;
}
