/* The limits that a job watches as it runs: least rates, greatest latency, a latency target. */
#include <errno.h>
#include <inttypes.h>

#include "run/worker/limits.h"

/* As in fio, a job gets this long to come up to speed. */
#define SETTLING_NS (2 * NS_PER_SEC)
/* A first window may meet a cold cache or a sleeping disk. */
#define TRIES_AT_DEPTH_1 3

struct limits {
	uint64_t cycle_start_ns, cycle_end_ns;
	uint64_t bytes[DDIR_COUNT], ios[DDIR_COUNT]; /* as the cycle began */
	bool settling;
	bool paused; /* no cycle ends while the job pauses, or reads back */
	uint64_t window_end_ns, window_ios, window_misses;
	unsigned good_depth, bad_depth;
	unsigned missed_windows; /* at a depth of 1 */
};

static void begin_cycle(struct worker *w, uint64_t length_ns)
{
	struct limits *l = w->limits;

	l->cycle_start_ns = w->now_ns;
	l->cycle_end_ns = w->now_ns + length_ns;
	for_each_ddir(d) {
		l->bytes[d] = w->slot->counters.ddir[d].bytes;
		l->ios[d] = w->slot->counters.ddir[d].ios;
	}
}

/* Lowering free_count hides the io_us beyond the depth. */
static void set_depth(struct worker *w, unsigned depth)
{
	struct limits *l = w->limits;

	loop_drain(w);
	w->slot->latency_depth = depth;
	if (!w->policy.blocking) {
		w->io_us.free_count = depth;
		w->policy.low = (unsigned)min_u64(w->plan->queue.low, depth - 1);
	}
	l->window_ios = l->window_misses = 0;
	l->window_end_ns = clock_now(&w->clock) + w->plan->latency.window_ns;
}

void limits_begin(struct worker *w)
{
	const struct latency_policy *policy = &w->plan->latency;
	struct limits *l = w->limits = w->limits ? w->limits : pool_new(&w->pool, struct limits, 1);

	begin_cycle(w, SETTLING_NS);
	l->settling = true;
	if (!w->plan->pace.has_minimum || w->ramping)
		l->cycle_end_ns = NEVER;
	if (policy->target_ns && !w->slot->latency_depth) {
		l->bad_depth = w->policy.depth + 1;
		set_depth(w, 1);
		l->window_end_ns += policy->search_delay_ns;
	} else if (!policy->target_ns || !policy->keeps_running) {
		l->window_end_ns = NEVER;
	}
}

static void check_rate(struct worker *w, const char *option, unsigned ddir, uint64_t least,
		       uint64_t amount)
{
	double rate = per_second(amount, w->now_ns - w->limits->cycle_start_ns);
	struct error err;

	if (rate >= (double)least)
		return;
	error_format(&err, EIO, "%s=%" PRIu64 " was not met: the %s rate was under %.1f", option,
		     least, ddir_name(ddir), rate);
	worker_fail(w, &err);
}

/* The I/O that falls across the end of the cycle is counted in the job's favour. */
static void end_cycle(struct worker *w)
{
	const struct pace_policy *pace = &w->plan->pace;
	const struct ddir_counters *counters = w->slot->counters.ddir;
	struct limits *l = w->limits;

	for (unsigned d = 0; d < DDIR_COUNT && !l->settling; d++) {
		check_rate(w, "rate_min", d, pace->least_bytes_per_sec[d],
			   counters[d].bytes - l->bytes[d] + w->plan->workload.sizes[d].max);
		check_rate(w, "rate_iops_min", d, pace->least_ios_per_sec[d],
			   counters[d].ios - l->ios[d] + 1);
	}
	l->settling = false;
	begin_cycle(w, pace->cycle_ns);
}

/* Doubles the depth until a window misses the target, and then bisects. */
static void end_window(struct worker *w)
{
	const struct latency_policy *policy = &w->plan->latency;
	struct limits *l = w->limits;
	const unsigned depth = w->slot->latency_depth;
	struct error err;
	bool met;

	/* The slowest I/Os of a window are those still in flight. */
	loop_drain(w);
	met = meets_target(policy, l->window_misses, l->window_ios);
	if (!l->window_ios || (!met && depth == 1 && ++l->missed_windows < TRIES_AT_DEPTH_1)) {
		set_depth(w, depth);
		return;
	}
	if (!met && depth == 1 && !policy->keeps_running) {
		error_format(
			&err, ETIMEDOUT,
			"latency_target was not met even at a depth of 1, in %d windows: in the last, %" PRIu64
			" of %" PRIu64 " I/Os took longer",
			TRIES_AT_DEPTH_1, l->window_misses, l->window_ios);
		worker_fail(w, &err);
		return;
	}
	if (met) {
		l->good_depth = depth;
		/* Under latency_run the load may change, so a depth that failed is retried. */
		l->bad_depth += policy->keeps_running && l->bad_depth == depth + 1 &&
				depth < w->policy.depth;
	} else {
		l->bad_depth = (unsigned)max_u64(depth, 2);
		l->good_depth = l->good_depth < l->bad_depth ? l->good_depth : 1;
	}
	set_depth(w, (unsigned)max_u64(min_u64(2 * (uint64_t)l->good_depth,
					       (l->good_depth + l->bad_depth) / 2),
				       1));
	if (l->good_depth + 1 == l->bad_depth && !policy->keeps_running) {
		l->window_end_ns = NEVER;
		w->slot->alarm_ns = w->alarm_ns = w->now_ns;
	}
}

void limits_end_search(struct worker *w)
{
	if (w->limits->window_end_ns != NEVER && !w->plan->latency.keeps_running)
		set_depth(w, (unsigned)max_u64(w->limits->good_depth, 1));
}

void limits_end(struct worker *w)
{
	w->limits->cycle_end_ns = w->limits->window_end_ns = NEVER;
}

uint64_t limits_attend(struct worker *w)
{
	struct limits *l = w->limits;

	if (w->now_ns >= l->cycle_end_ns && w->now_ns < w->alarm_ns && !l->paused)
		end_cycle(w);
	if (w->now_ns >= l->window_end_ns && !w->stopping)
		end_window(w);
	return min_u64(l->paused ? NEVER : l->cycle_end_ns, l->window_end_ns);
}

void limits_excuse(struct worker *w, uint64_t ns)
{
	struct limits *l = w->limits;

	l->cycle_start_ns += ns;
	l->cycle_end_ns = add_saturating(l->cycle_end_ns, ns);
}

void limits_pause(struct worker *w)
{
	w->limits->paused = true;
}

void limits_resume(struct worker *w, uint64_t excused_ns)
{
	struct limits *l = w->limits;

	l->paused = false;
	limits_excuse(w, excused_ns);
	if (l->cycle_end_ns < w->slot->due_ns)
		w->slot->due_ns = 0;
}

static COLD void fail_max_latency(struct worker *w, const struct io_u *io_u, uint64_t latency_ns)
{
	const struct latency_policy *policy = &w->plan->latency;
	struct error err;

	error_format(&err, ETIMEDOUT,
		     "%s: a %s%s took %" PRIu64 " us, and max_latency is %" PRIu64 " us",
		     plan_op_path(w->plan, &io_u->op, &w->pool), plan_op_name(w->plan, &io_u->op),
		     w->tree ? "" : pool_printf(&w->pool, " at offset %" PRIu64, io_u->op.offset),
		     latency_ns / NS_PER_US, policy->max_ns[io_u->op.kind] / NS_PER_US);
	worker_fail(w, &err);
}

void limits_count(struct worker *w, const struct io_u *io_u, uint64_t done_ns)
{
	const struct latency_policy *policy = &w->plan->latency;
	const uint64_t latency_ns = done_ns - core_of(io_u)->start_ns;
	struct limits *l = w->limits;

	w->slot->counters.target_misses += latency_ns > policy->target_ns;
	if (w->now_ns + policy->window_ns >= l->window_end_ns) {
		l->window_ios++;
		l->window_misses += latency_ns > policy->target_ns;
	}
	if (latency_ns > policy->max_ns[io_u->op.kind] && (!w->ramping || policy->target_ns))
		fail_max_latency(w, io_u, latency_ns);
}
