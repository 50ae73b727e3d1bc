/*
 * Rates, think time and flows. A rate is a fixed schedule: an I/O that starts late does not move
 * the ones after it. Every wait keeps reaping, and ends when something is due.
 */
#include <math.h>

#include "run/worker/worker.h"
#include "sys/futex.h"

/* A sleep may overshoot by about this much, so the last of a wait is spent spinning. */
#define SPIN_NS (20 * NS_PER_US)
/* A stop cannot wake a worker that waits inside its engine. */
#define LONGEST_ENGINE_WAIT_NS (100 * NS_PER_MS)
/* A few microseconds of thinkcycles. */
#define CYCLES_BETWEEN_REAPS 2048

/* Returns false if it ended early, for something that is due. */
static bool wait_until(struct worker *w, uint64_t until_ns)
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

void pace_pause_until(struct worker *w, uint64_t until_ns)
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

static bool has_rate(const struct pacer *pacer, unsigned ddir)
{
	return pacer->by_bytes[ddir].step || pacer->by_ios[ddir].step;
}

static struct schedule schedule_from(uint64_t now_ns, uint64_t rate)
{
	return (struct schedule){ (uint128)now_ns << 32,
				  rate ? (((uint128)NS_PER_SEC << 32) + rate - 1) / rate : 0 };
}

void pace_begin(struct worker *w)
{
	const struct pace_policy *policy = &w->plan->pace;

	w->paced = policy->active;
	w->pacer.rng.state = policy->seed;
	w->pacer.next_think_ns =
		policy->think_after_ns ? w->now_ns + policy->think_after_ns : NEVER;
	w->pacer.ios_to_think = policy->think_period ? policy->think_period : NEVER;
	for_each_ddir(d) {
		w->pacer.by_bytes[d] = schedule_from(w->now_ns, policy->bytes_per_sec[d]);
		w->pacer.by_ios[d] = schedule_from(w->now_ns, policy->ios_per_sec[d]);
	}
}

unsigned pace_veto(struct worker *w)
{
	uint64_t read_ns = due_ns(&w->pacer, DDIR_READ), write_ns = due_ns(&w->pacer, DDIR_WRITE);

	if (max_u64(read_ns, write_ns) <= w->now_ns || read_ns == write_ns)
		return 0;
	return 1U << (read_ns > write_ns ? DDIR_READ : DDIR_WRITE);
}

static bool take_turn_in_flow(struct worker *w)
{
	const uint64_t weight = w->plan->pace.flow_weight;
	struct pacer *pacer = &w->pacer;

	if (!pacer->flow_turns)
		pacer->flow_turns = flow_free_rounds(w->slot->flow_member) * weight;
	if (pacer->flow_turns) {
		if (--pacer->flow_turns % weight == 0)
			flow_end_round(w->slot->flow_member);
		return true;
	}
	if (w->batched || w->in_flight)
		loop_reap_until(w, 0);
	else
		sched_yield();
	wait_until(w, clock_now(&w->clock) + w->plan->pace.flow_sleep_ns);
	return false;
}

/* Rates and pauses shape the workload, not the reading back of it. */
static bool is_unpaced(const struct worker *w)
{
	return w->verifies && w->verifier.read_back.is_reading && w->plan->verify.stamps;
}

static void postpone(struct pacer *pacer, unsigned ddir, uint64_t ns)
{
	pacer->by_bytes[ddir].due += (uint128)ns << 32;
	pacer->by_ios[ddir].due += (uint128)ns << 32;
}

void pace_postpone(struct worker *w, uint64_t ns)
{
	for_each_ddir(d)
		postpone(&w->pacer, d, ns);
}

void pace_excuse(struct worker *w, uint64_t ns)
{
	for_each_ddir(d)
		postpone(&w->pacer, d,
			 min_u64(ns, sub_saturating(w->now_ns, due_ns(&w->pacer, d))));
}

bool pace_before(struct worker *w, const struct op *op)
{
	const struct pace_policy *policy = &w->plan->pace;
	struct pacer *pacer = &w->pacer;
	const uint64_t start_ns = due_ns(pacer, op->kind);
	uint128 bytes_gap = pacer->by_bytes[op->kind].step * op->bytes;
	uint128 ios_gap = pacer->by_ios[op->kind].step;

	if (is_unpaced(w))
		return true;

	/* An I/O that is late looks at the clock too, in case a suspension is the cause. */
	if ((has_rate(pacer, op->kind) && !wait_until(w, start_ns)) ||
	    (policy->flow_weight && !take_turn_in_flow(w)))
		return false;
	if (policy->poisson) {
		const double factor = -log(rng_unit(&pacer->rng));

		bytes_gap = (uint128)((double)bytes_gap * factor);
		ios_gap = (uint128)((double)ios_gap * factor);
	}
	pacer->scheduled_ns = has_rate(pacer, op->kind) ? start_ns : 0;
	pacer->by_bytes[op->kind].due += bytes_gap;
	pacer->by_ios[op->kind].due += ios_gap;
	return true;
}

void pace_account(struct worker *w, const struct io_u *io_u, uint64_t done_ns)
{
	struct counters *counters = &w->slot->counters;
	const unsigned ddir = io_u->op.kind;

	if (w->plan->latency.watched)
		limits_count(w, io_u, done_ns - io_u->start_ns);
	if (!io_u->scheduled_ns)
		return;
	latency_add(&counters->ddir[ddir].scheduled, sub_saturating(done_ns, io_u->scheduled_ns));
	histogram_add(&counters->histograms[ddir].scheduled,
		      sub_saturating(done_ns, io_u->scheduled_ns));
	counters->ddir[ddir].late_ios += io_u->start_ns > io_u->scheduled_ns + LATE_NS;
}

/* A completion that waited for the end of a spin would have the spin in its latency. */
static void reap_while_spinning(struct worker *w)
{
	if (w->batched || w->in_flight)
		loop_reap_until(w, 0);
}

static void think(struct worker *w)
{
	const struct pace_policy *policy = &w->plan->pace;
	uint64_t start_ns;

	if (!policy->thinks_at_issue)
		loop_drain(w);
	w->limits.suspended = true;
	start_ns = w->now_ns = clock_now(&w->clock);
	while (w->now_ns < start_ns + policy->think_spin_ns &&
	       (w->now_ns < w->slot->due_ns || worker_attend(w))) {
		reap_while_spinning(w);
		w->now_ns = clock_now(&w->clock);
	}
	pace_pause_until(w, start_ns + policy->think_ns);

	w->pacer.ios_to_think = policy->think_period ? policy->think_period : NEVER;
	w->pacer.next_think_ns =
		policy->think_after_ns ? w->now_ns + policy->think_after_ns : NEVER;
	if (policy->thinking_moves_schedule)
		pace_postpone(w, policy->think_ns);
	limits_resume(w, 0);
}

void pace_after(struct worker *w)
{
	const struct pace_policy *policy = &w->plan->pace;

	w->pacer.scheduled_ns = 0;
	if (is_unpaced(w))
		return;
	for (uint64_t left = policy->think_cycles; left && w->slot->due_ns;) {
		const uint64_t turns = min_u64(left, CYCLES_BETWEEN_REAPS);

		for (volatile uint64_t turn = 0; turn < turns; turn++)
			;
		left -= turns;
		if (left)
			reap_while_spinning(w);
	}
	if (policy->has_minimum || policy->think_after_ns)
		w->now_ns = clock_now(&w->clock);
	if (!--w->pacer.ios_to_think || w->now_ns >= w->pacer.next_think_ns)
		think(w);
}

/* The last I/O's turn is waited out: N I/Os in N - 1 turns would be above the rate. */
void pace_finish(struct worker *w)
{
	for_each_ddir(d)
		if (has_rate(&w->pacer, d))
			pace_pause_until(w, due_ns(&w->pacer, d));
}
