/*
 * Paces a job. A rate or a trace is a fixed schedule: an I/O that starts late does not move the
 * ones after it. Every wait keeps reaping, and ends early when slot->due_ns comes.
 */
#include <math.h>

#include "run/worker/limits.h"
#include "run/worker/pace.h"
#include "sys/futex.h"

/* A sleep may overshoot by about this much, so the last of a wait is spent spinning. */
#define SPIN_NS (20 * NS_PER_US)
/* A stop cannot wake a worker that waits inside its engine. */
#define LONGEST_ENGINE_WAIT_NS (100 * NS_PER_MS)
/* A few microseconds of thinkcycles. */
#define CYCLES_BETWEEN_REAPS 2048
/* Of the fraction by which a Poisson process stretches a step. */
#define FACTOR_BITS 24

struct pacer {
	/* An I/O waits for both of its direction's schedules. All are in 2^-32 ns. */
	struct schedule {
		uint128 due, step; /* the step is 0 without a rate */
	} by_bytes[DDIR_COUNT], by_ios[DDIR_COUNT];
	bool has_rate[DDIR_COUNT];
	bool has_even_rate[DDIR_COUNT]; /* and nothing else decides when its I/O starts */
	uint64_t replay_start_ns;
	struct rng rng;
	uint32_t factors[64]; /* drawn together, since a logarithm on its own takes far longer */
	unsigned factors_left;
	uint64_t ios_to_think, next_think_ns;
	uint64_t flow_rounds; /* that this job may make before it looks at its flow */
	uint64_t ios_in_round;
};

/* Returns false if it ended early, for something that is due. */
static NOINLINE bool wait_until(struct worker *w, uint64_t until_ns)
{
	for (;;) {
		uint64_t due_ns = w->slot->due_ns, wake_ns = min_u64(until_ns, due_ns);

		w->now_ns = clock_now(&w->clock);
		if (w->now_ns >= wake_ns)
			return w->now_ns < due_ns;
		wake_ns = max_u64(wake_ns - SPIN_NS, w->now_ns);
		if (w->batched || w->in_flight)
			loop_reap_until(w, min_u64(wake_ns, w->now_ns + LONGEST_ENGINE_WAIT_NS));
		else if (wake_ns > w->now_ns)
			futex_wait(&w->slot->stop, 0, wake_ns);
	}
}

/* Returns early only if the job is to stop. */
static void pause_until(struct worker *w, uint64_t until_ns)
{
	while (!wait_until(w, until_ns) && worker_attend(w))
		;
}

static uint64_t due_ns(const struct pacer *pacer, unsigned ddir)
{
	const uint128 by_bytes = pacer->by_bytes[ddir].due, by_ios = pacer->by_ios[ddir].due;
	const uint128 ns = (by_bytes > by_ios ? by_bytes : by_ios) >> 32;

	return ns < NEVER ? (uint64_t)ns : NEVER;
}

static struct schedule schedule_from(uint64_t now_ns, uint64_t rate)
{
	return (struct schedule){ (uint128)now_ns << 32,
				  rate ? (((uint128)NS_PER_SEC << 32) + rate - 1) / rate : 0 };
}

void pace_begin(struct worker *w)
{
	const struct pace_policy *policy = &w->plan->pace;

	w->pacer = w->pacer ? w->pacer : pool_new(&w->pool, struct pacer, 1);
	w->paced = policy->active;
	w->pacer->rng.state = policy->seed;
	w->pacer->factors_left = 0;
	w->pacer->next_think_ns =
		policy->think_after_ns ? w->now_ns + policy->think_after_ns : NEVER;
	w->pacer->ios_to_think = policy->think_period ? policy->think_period : NEVER;
	for_each_ddir(d) {
		w->pacer->by_bytes[d] = schedule_from(w->now_ns, policy->bytes_per_sec[d]);
		w->pacer->by_ios[d] = schedule_from(w->now_ns, policy->ios_per_sec[d]);
		w->pacer->has_rate[d] = policy->bytes_per_sec[d] || policy->ios_per_sec[d];
		w->pacer->has_even_rate[d] = w->pacer->has_rate[d] && !policy->poisson &&
					     !policy->flow_weight && !w->tree;
	}
}

bool pace_is_behind(const struct worker *w, unsigned ios)
{
	const uint128 now = (uint128)w->now_ns << 32;

	for (unsigned d = DDIR_READ; d <= DDIR_WRITE; d++) {
		const struct schedule *bytes = &w->pacer->by_bytes[d],
				      *count = &w->pacer->by_ios[d];

		if (count->due + count->step * ios > now ||
		    bytes->due + bytes->step * ios * w->plan->workload.sizes[d].max > now)
			return false;
	}
	return true;
}

unsigned pace_veto(struct worker *w)
{
	uint64_t read_ns = due_ns(w->pacer, DDIR_READ), write_ns = due_ns(w->pacer, DDIR_WRITE);

	if (max_u64(read_ns, write_ns) <= w->now_ns || read_ns == write_ns)
		return 0;
	return 1U << (read_ns > write_ns ? DDIR_READ : DDIR_WRITE);
}

static NOINLINE bool await_flow(struct worker *w)
{
	w->pacer->flow_rounds = flow_free_rounds(w->slot->flow_member);
	if (w->pacer->flow_rounds)
		return true;
	if (w->batched || w->in_flight)
		loop_reap_until(w, 0);
	else
		sched_yield();
	wait_until(w, clock_now(&w->clock) + w->plan->pace.flow_sleep_ns);
	return false;
}

static ALWAYS_INLINE bool take_turn_in_flow(struct worker *w)
{
	struct pacer *pacer = w->pacer;

	if (!pacer->flow_rounds && !await_flow(w))
		return false;
	if (++pacer->ios_in_round == w->plan->pace.flow_weight) {
		pacer->ios_in_round = 0;
		pacer->flow_rounds--;
		flow_end_round(w->slot->flow_member);
	}
	return true;
}

static void postpone(struct pacer *pacer, unsigned ddir, uint64_t ns)
{
	pacer->by_bytes[ddir].due += (uint128)ns << 32;
	pacer->by_ios[ddir].due += (uint128)ns << 32;
}

void pace_postpone(struct worker *w, uint64_t ns)
{
	for_each_ddir(d)
		postpone(w->pacer, d, ns);
}

void pace_excuse(struct worker *w, uint64_t ns, uint64_t overdue_ns)
{
	w->pacer->replay_start_ns += overdue_ns;
	for_each_ddir(d)
		postpone(w->pacer, d, min_u64(ns, sub_saturating(w->now_ns, due_ns(w->pacer, d))));
}

static NOINLINE void draw_factors(struct pacer *pacer)
{
	for (size_t i = 0; i < ARRAY_SIZE(pacer->factors); i++)
		pacer->factors[i] =
			(uint32_t)(-logf((float)rng_unit(&pacer->rng)) * (1 << FACTOR_BITS));
	pacer->factors_left = ARRAY_SIZE(pacer->factors);
}

static ALWAYS_INLINE void advance_at_random(struct pacer *pacer, unsigned ddir, uint64_t bytes)
{
	struct schedule *by_bytes = &pacer->by_bytes[ddir], *by_ios = &pacer->by_ios[ddir];
	uint32_t factor;

	if (unlikely(!pacer->factors_left))
		draw_factors(pacer);
	factor = pacer->factors[--pacer->factors_left];
	if (by_bytes->step)
		by_bytes->due += by_bytes->step * bytes * factor >> FACTOR_BITS;
	if (by_ios->step)
		by_ios->due += by_ios->step * factor >> FACTOR_BITS;
}

static ALWAYS_INLINE void advance(struct pacer *pacer, unsigned ddir, uint64_t bytes)
{
	pacer->by_bytes[ddir].due += pacer->by_bytes[ddir].step * bytes;
	pacer->by_ios[ddir].due += pacer->by_ios[ddir].step;
}

static NOINLINE bool await_turn(struct worker *w, const struct op *op)
{
	struct pacer *pacer = w->pacer;
	const unsigned ddir = w->tree ? DDIR_READ : op->kind;
	const uint64_t start_ns = pacer->has_rate[ddir] ? due_ns(pacer, ddir) : 0;

	if (w->reads_own_writes)
		return true;
	if ((start_ns > w->now_ns && !wait_until(w, start_ns)) ||
	    (w->plan->pace.flow_weight && !take_turn_in_flow(w)))
		return false;
	w->scheduled_ns = start_ns;
	if (w->plan->pace.poisson)
		advance_at_random(pacer, ddir, op->bytes);
	else if (pacer->has_rate[ddir])
		advance(pacer, ddir, op->bytes);
	return true;
}

/* Only a job that is behind its schedule needs speed here. */
bool pace_before(struct worker *w, const struct op *op)
{
	struct pacer *pacer = w->pacer;
	const unsigned ddir = op->kind;
	uint64_t start_ns;

	if (!pacer->has_even_rate[ddir] || w->reads_own_writes ||
	    (start_ns = due_ns(pacer, ddir)) > w->now_ns)
		return await_turn(w, op);
	w->scheduled_ns = start_ns;
	advance(pacer, ddir, op->bytes);
	return true;
}

void pace_account(struct worker *w, const struct io_u *io_u, uint64_t done_ns)
{
	struct counters *counters = &w->slot->counters;
	const unsigned ddir = io_u->op.kind;
	const uint64_t scheduled_ns = core_of(io_u)->scheduled_ns;
	const uint64_t ns = sub_saturating(done_ns, scheduled_ns);

	if (!scheduled_ns)
		return;
	counters->ddir[ddir].late_ios += core_of(io_u)->start_ns > scheduled_ns + LATE_NS;
	latency_add(&counters->ddir[ddir].scheduled, ns);
	histogram_add(&counters->histograms[ddir].scheduled, ns);
	if (unlikely(w->tree)) {
		latency_add(&counters->file_ops[io_u->op.file_op].scheduled, ns);
		histogram_add(&counters->scheduled_file_op_histograms[io_u->op.file_op], ns);
	}
}

/* A spin keeps reaping, or it would count in the latency of the I/Os in flight. */
static NOINLINE void think(struct worker *w)
{
	const struct pace_policy *policy = &w->plan->pace;
	uint64_t start_ns;

	if (!policy->thinks_at_issue)
		loop_drain(w);
	limits_pause(w);
	start_ns = w->now_ns = clock_now(&w->clock);
	while (w->now_ns < start_ns + policy->think_spin_ns &&
	       (w->now_ns < w->slot->due_ns || worker_attend(w))) {
		loop_reap_until(w, 0);
		w->now_ns = clock_now(&w->clock);
	}
	pause_until(w, start_ns + policy->think_ns);

	w->pacer->ios_to_think = policy->think_period ? policy->think_period : NEVER;
	w->pacer->next_think_ns =
		policy->think_after_ns ? w->now_ns + policy->think_after_ns : NEVER;
	if (policy->thinking_moves_schedule)
		pace_postpone(w, policy->think_ns);
	limits_resume(w, 0);
}

void pace_after(struct worker *w)
{
	const struct pace_policy *policy = &w->plan->pace;

	if (w->reads_own_writes)
		return;
	for (uint64_t left = policy->think_cycles; left && w->slot->due_ns;) {
		const uint64_t turns = min_u64(left, CYCLES_BETWEEN_REAPS);

		for (volatile uint64_t turn = 0; turn < turns; turn++)
			;
		left -= turns;
		if (left)
			loop_reap_until(w, 0);
	}
	if (!w->is_timed && (policy->has_minimum || policy->think_after_ns))
		w->now_ns = clock_now(&w->clock);
	if (!--w->pacer->ios_to_think || w->now_ns >= w->pacer->next_think_ns)
		think(w);
}

/* Waits out the last I/O's interval: N I/Os in N - 1 intervals would be above the rate. */
void pace_finish(struct worker *w)
{
	for_each_ddir(d)
		if (w->pacer->has_rate[d])
			pause_until(w, due_ns(w->pacer, d));
}

void pace_replay(struct worker *w, const struct op *op)
{
	uint64_t until_ns;

	if (!op->offset) {
		w->pacer->replay_start_ns = clock_now(&w->clock);
		return;
	}
	until_ns = add_saturating(w->pacer->replay_start_ns, op->offset);
	/* The loop ends a ramp between two blocks of operations, which a wait could put off. */
	if (w->ramping && !w->plan->workload.endless && until_ns > w->alarm_ns) {
		pause_until(w, w->alarm_ns);
		if (!w->stopping)
			worker_end_ramp(w);
	}
	if (until_ns > w->now_ns)
		pause_until(w, until_ns);
}
