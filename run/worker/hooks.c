/* Chooses a job's hooks, and fits the parts of the worker to their signatures. */
#include "run/worker/limits.h"
#include "run/worker/locks.h"
#include "run/worker/pace.h"
#include "run/worker/priorities.h"
#include "run/worker/recorder.h"
#include "run/worker/verify/overlaps.h"
#include "run/worker/verify/verifier.h"
#include "run/worker/zones.h"

static bool await_overlaps(struct worker *w, const struct op *op)
{
	while (op->bytes && !w->abandoned && overlaps_meet(w->overlaps, op))
		loop_reap_until(w, NEVER);
	return !w->abandoned;
}

static bool await_zone(struct worker *w, const struct op *op)
{
	while (!w->abandoned && zones_conflict(w, op))
		loop_reap_until(w, NEVER);
	return !w->abandoned;
}

static void enter_zone(struct worker *w, struct io_u *io_u)
{
	zones_note_issue(w, &io_u->op);
}

/* A trace that cannot be written takes the recorder away. */
static bool record(struct worker *w, const struct op *op)
{
	if (w->recorder && trace_is_op(op->kind))
		recorder_note(w, op->file, (enum trace_action)op->kind, op);
	return true;
}

static void enter_overlaps(struct worker *w, struct io_u *io_u)
{
	if (io_u->op.bytes)
		overlaps_note(w->overlaps, io_u, &io_u->op);
}

static void start_timeout(struct worker *w, struct io_u *io_u)
{
	in_flight_add_io(w->slot->in_flight, io_u, clock_now(&w->clock));
}

static void count_lat(struct worker *w, const struct io_u *io_u, uint64_t done_ns)
{
	histogram_add(&w->slot->counters.histograms[io_u->op.kind].lat,
		      done_ns - core_of(io_u)->start_ns);
}

static void count_slat(struct worker *w, const struct io_u *io_u, uint64_t done_ns)
{
	(void)done_ns;
	histogram_add(&w->slot->counters.histograms[io_u->op.kind].slat,
		      core_of(io_u)->issue_ns - core_of(io_u)->start_ns);
}

static void log_io(struct worker *w, const struct io_u *io_u, uint64_t done_ns)
{
	if (!w->ramping)
		log_tap_io(&w->slot->logs, io_u, done_ns, io_u->ioprio);
}

static void count_calls(struct worker *w, struct io_u *io_u, bool succeeded)
{
	if (succeeded && op_is(io_u->op.kind, OPS_READ_WRITE))
		w->slot->counters.calls += round_up(io_u->op.bytes, w->call_bytes) / w->call_bytes;
}

static void end_timeout(struct worker *w, struct io_u *io_u, bool succeeded)
{
	(void)succeeded;
	in_flight_remove_io(w->slot->in_flight, io_u);
}

static void leave_zone(struct worker *w, struct io_u *io_u, bool succeeded)
{
	(void)succeeded;
	zones_note_completion(w, &io_u->op);
}

static void unlock(struct worker *w, struct io_u *io_u, bool succeeded)
{
	(void)succeeded;
	lock_put(w, io_u->op.file);
}

/* Expects "hooks", and a count named after the list. */
#define ADD(list, is_needed, hook) (void)((is_needed) && (hooks->list[list++] = (hook)))

bool hooks_choose(struct worker *w)
{
	const struct pace_policy *pace = &w->plan->pace;
	const bool queued = !w->policy.blocking;
	unsigned admit = 0, prepared = 0, timed = 0, ended = 0;
	struct hooks *hooks = &w->hooks;

	*hooks = (struct hooks){
		.waits_before = w->paced && (pace->has_rate || pace->flow_weight),
		.pauses_after = w->paced && (pace->think_period || pace->think_after_ns ||
					     pace->think_cycles || pace->has_minimum),
	};

	/* The lock comes last of the waits, so that no job waits while it holds one. */
	ADD(admit, w->overlaps, await_overlaps);
	ADD(admit, w->zone_queues, await_zone);
	ADD(admit, w->locks, lock_take);
	ADD(admit, w->plan->recording_path, record);

	ADD(prepared, w->zone_queues, enter_zone);
	ADD(prepared, w->overlaps, enter_overlaps);
	ADD(prepared, w->prioritizes, priorities_draw);
	ADD(prepared, w->slot->in_flight, start_timeout);

	ADD(timed, queued && w->measure.lat_percentiles, count_lat);
	ADD(timed, queued && w->measure.slat_percentiles, count_slat);
	ADD(timed, w->logs_ios, log_io);
	ADD(timed, w->prioritizes, priorities_account);
	ADD(timed, w->paced && w->plan->latency.watched, limits_count);
	ADD(timed, w->paced && pace->has_rate, pace_account);

	ADD(ended, w->call_bytes, count_calls);
	ADD(ended, w->slot->in_flight, end_timeout);
	ADD(ended, w->verifier, verifier_complete);
	ADD(ended, w->zone_queues, leave_zone);
	ADD(ended, w->locks, unlock);

	hooks->steer = admit || prepared || ended || hooks->waits_before || hooks->pauses_after;
	return hooks->steer || timed;
}
