/* A process cannot see itself stop, so the evidence of a suspension is SIGCONT after a gap. */
#include "run/worker/suspension.h"
#include "run/worker/limits.h"
#include "run/worker/pace.h"
#include "sys/signals.h"

/* Shorter latencies are not worth a system call. */
#define LEAST_SUSPECT_NS NS_PER_MS
/* A busy machine can keep a job waiting for about this long. */
#define LEAST_REPORTED_NS (100 * NS_PER_MS)

struct suspension {
	uint64_t checked_ns, continued_ns; /* the latest check, and the SIGCONT that it knew of */
	uint64_t asked_ns, answer_ns;	   /* the same, for the latest I/O that was a suspect */
};

/*
 * timeout(1) and systemd send SIGCONT after the signal that ends a run, whether or not it was
 * stopped. That SIGCONT counts only if the supervisor has missed a deadline since the last check.
 */
static uint64_t last_resumed_ns(const struct worker *w)
{
	const uint64_t continued_ns = signals_last_continued_ns();
	const struct suspension *s = w->suspension;
	const struct arena *arena = w->arena;

	if (!continued_ns || !arena || !(signals_end_is_pending() || arena->interrupted) ||
	    monotonic_ns() >= arena->supervisor_due_ns)
		return continued_ns;
	return arena->supervisor_late_ns >= s->checked_ns + LEAST_REPORTED_NS ? continued_ns
									      : s->continued_ns;
}

bool suspension_excludes(struct worker *w, uint64_t start_ns, uint64_t done_ns)
{
	struct suspension *s = w->suspension;

	if (done_ns - start_ns < LEAST_SUSPECT_NS)
		return false;
	/* In a deep queue, the call for one I/O would make the next slow too. */
	if (done_ns >= s->asked_ns + LEAST_SUSPECT_NS) {
		s->asked_ns = done_ns;
		s->answer_ns = last_resumed_ns(w);
	}
	if (s->answer_ns <= start_ns)
		return false;
	w->slot->counters.untimed_ios++;
	return true;
}

bool suspension_is_new(const struct worker *w)
{
	return last_resumed_ns(w) > w->suspension->continued_ns;
}

void suspension_begin(struct worker *w)
{
	w->suspension = w->suspension ? w->suspension : pool_new(&w->pool, struct suspension, 1);
	*w->suspension = (struct suspension){ w->now_ns, .continued_ns = last_resumed_ns(w) };
}

void suspension_check(struct worker *w, uint64_t was_due_ns)
{
	const struct suspension before = *w->suspension;
	const uint64_t gap_ns = sub_saturating(w->now_ns, before.checked_ns);
	const uint64_t overdue_ns =
		sub_saturating(w->now_ns, max_u64(was_due_ns, before.checked_ns));

	suspension_begin(w);
	if (w->suspension->continued_ns <= before.continued_ns)
		return;
	if (overdue_ns >= LEAST_REPORTED_NS)
		w->slot->counters.suspended_ns += overdue_ns;
	if (overdue_ns >= LEAST_PAUSE_NS)
		slow_ops_add_pause(&w->slot->counters.pauses[PAUSES_IN_IO],
				   &(struct slow_op){ w->now_ns - overdue_ns, overdue_ns,
						      .kind = NOT_RUNNING });
	pace_excuse(w, gap_ns, overdue_ns);
	limits_excuse(w, gap_ns);
}
