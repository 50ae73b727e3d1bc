/*
 * Rates and think time. A rate is a fixed schedule: an I/O that starts late does not move the
 * ones after it. Every wait keeps reaping, and ends when something is due.
 */
#include "run/worker.h"
#include "sys/futex.h"

/* A sleep may overshoot by about this much, so the last of a wait is spent spinning. */
#define SPIN_NS (20 * NS_PER_US)
/* A stop cannot wake a worker that waits inside its engine. */
#define LONGEST_ENGINE_WAIT_NS (100 * NS_PER_MS)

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

/* Returns early only if the job is to stop. */
static void pause_until(struct worker *w, uint64_t until_ns)
{
	while (!wait_until(w, until_ns) && worker_attend(w))
		;
}

static uint64_t due_ns(const struct pacer *pacer, unsigned ddir)
{
	uint128 ns = pacer->due[ddir] >> 32;

	return ns < NEVER ? (uint64_t)ns : NEVER;
}

void pace_begin(struct worker *w)
{
	const struct pace_policy *policy = &w->plan->pace;

	w->paced = policy->think_period;
	w->pacer.ios_to_think = policy->think_period ? policy->think_period : NEVER;
	for_each_ddir(d) {
		uint64_t rate = policy->bytes_per_sec[d];

		w->paced |= rate != 0;
		w->pacer.per_byte[d] = rate ? (((uint128)NS_PER_SEC << 32) + rate - 1) / rate : 0;
		w->pacer.due[d] = (uint128)w->now_ns << 32;
	}
}

unsigned pace_veto(struct worker *w)
{
	uint64_t read_ns = due_ns(&w->pacer, DDIR_READ), write_ns = due_ns(&w->pacer, DDIR_WRITE);

	if (max_u64(read_ns, write_ns) <= w->now_ns || read_ns == write_ns)
		return 0;
	return 1U << (read_ns > write_ns ? DDIR_READ : DDIR_WRITE);
}

bool pace_before(struct worker *w, const struct op *op)
{
	uint64_t start_ns = due_ns(&w->pacer, op->kind);

	if (start_ns > w->now_ns && !wait_until(w, start_ns))
		return false;
	w->pacer.due[op->kind] += w->pacer.per_byte[op->kind] * op->bytes;
	return true;
}

void pace_after(struct worker *w)
{
	if (--w->pacer.ios_to_think)
		return;
	w->pacer.ios_to_think = w->plan->pace.think_period;
	loop_drain(w);
	pause_until(w, clock_now(&w->clock) + w->plan->pace.think_ns);
}

/* The last I/O's turn is waited out: N I/Os in N - 1 turns would be above the rate. */
void pace_finish(struct worker *w)
{
	for_each_ddir(d)
		if (w->pacer.per_byte[d])
			pause_until(w, due_ns(&w->pacer, d));
}
