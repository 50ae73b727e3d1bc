/*
 * The hot loop: source -> pace -> fill -> submit -> reap -> account -> recycle.
 *
 * It is written once and compiled for a few constant sets of features. Rare work costs
 * only two comparisons: a mark in the stream of operations, and the time in slot->due_ns.
 */
#include <errno.h>

#include "run/worker/files.h"
#include "run/worker/io_errors.h"
#include "run/worker/locks.h"
#include "run/worker/pace.h"
#include "run/worker/priorities.h"
#include "run/worker/recorder.h"
#include "run/worker/suspension.h"
#include "run/worker/tree/calls.h"
#include "run/worker/tree/layout.h"
#include "run/worker/trim_ranges.h"
#include "run/worker/verify/overlaps.h"
#include "run/worker/verify/verifier.h"
#include "run/worker/zones.h"

enum feature {
	QUEUED = 1 << 0, /* submit and reap, not execute */
	TIMED = 1 << 1,	 /* some latency is measured */
	HOOKS = 1 << 2,	 /* the general form: pacing, verify, a subset of the latencies... */
	SINGLY = 1 << 3, /* a queue is fed and reaped one I/O at a time, as it is by default */
	TREE = 1 << 4,	 /* the operations are on whole files */
};

/* Whether anything must see each I/O on its way. */
static bool has_hook(const struct worker *w)
{
	const struct plan *plan = w->plan;

	return w->paced || w->verifier || w->overlaps || w->prioritizes || w->logs_ios ||
	       w->locks || w->slot->in_flight || w->call_bytes || plan->recording_path ||
	       plan->workload.zones || workload_has(&plan->workload, DDIR_TRIM);
}

static unsigned features_of(const struct worker *w)
{
	const struct measure_policy *m = &w->measure;
	const bool queued = !w->policy.blocking;
	const bool timed = m->slat || m->clat || m->lat || w->plan->latency.watched || w->logs_ios;
	const bool usual_timing = m->clat && m->lat && m->slat == queued && !m->slat_percentiles &&
				  !(queued && m->lat_percentiles);
	const bool usual_reaping =
		!queued || (w->policy.reap_min && !(w->engine.flags & ENGINE_WORKS_IN_SUBMIT));
	const bool hooks = has_hook(w) || (timed && !usual_timing) || !usual_reaping;
	const bool singly = queued && !hooks && !w->tree && w->policy.submit_batch == 1 &&
			    w->policy.reap_max == 1;

	return (singly ? SINGLY : 0) | (queued ? QUEUED : 0) | (timed ? TIMED : 0) |
	       (hooks ? HOOKS : 0) | (w->tree ? TREE : 0);
}

static ALWAYS_INLINE uint64_t read_clock(struct worker *w, const unsigned features)
{
	return features & TIMED ? w->now_ns = clock_now(&w->clock) : 0;
}

/* From start to done. A blocking I/O has one latency, which is kept as clat and reported as lat. */
static ALWAYS_INLINE struct latency *total_latency(struct ddir_counters *counters,
						   const unsigned features)
{
	return features & QUEUED ? &counters->lat : &counters->clat;
}

/* The maximum of the total latency is up to date already. */
static ALWAYS_INLINE void account_times(struct worker *w, struct ddir_counters *counters,
					const struct io_u *io_u, uint64_t done_ns,
					const unsigned features)
{
	struct ddir_histograms *histograms = &w->slot->counters.histograms[io_u->op.kind];
	const uint64_t total_ns = done_ns - core_of(io_u)->start_ns,
		       clat_ns = done_ns - core_of(io_u)->issue_ns;
	const struct measure_policy *m = &w->measure;
	const bool usual = !(features & HOOKS);

	if (usual || m->lat || !(features & QUEUED))
		latency_add_within_max(total_latency(counters, features), total_ns);
	if (!(features & QUEUED)) {
		histogram_add(&histograms->clat, total_ns);
	} else {
		if (usual || m->clat) {
			latency_add(&counters->clat, clat_ns);
			histogram_add(&histograms->clat, clat_ns);
		}
		if (usual || m->slat)
			latency_add(&counters->slat, total_ns - clat_ns);
		if (!usual && m->lat_percentiles)
			histogram_add(&histograms->lat, total_ns);
		if (!usual && m->slat_percentiles)
			histogram_add(&histograms->slat, total_ns - clat_ns);
	}
	if (features & TREE)
		tree_account_time(w, io_u, total_ns);
	if (!usual && w->logs_ios && !w->ramping)
		log_tap_io(&w->slot->logs, io_u, done_ns, io_u->ioprio);
	if (!usual && w->prioritizes)
		priorities_account(w, io_u, done_ns);
	if (!usual && w->paced)
		pace_account(w, io_u, done_ns);
}

/* Returns the latency up to which the next such operation is of no interest. */
static uint64_t note_slow_op(struct counters *counters, const struct io_u *io_u, uint64_t ns,
			     struct latency *latency, unsigned pause_list)
{
	const struct slow_op op = { core_of(io_u)->start_ns, ns,
				    io_u->op.offset,	     io_u->op.bytes,
				    io_u->op.file,	     io_u->op.kind,
				    io_u->op.file_op,	     io_u->op.entry_kind };

	latency->max_ns = max_u64(latency->max_ns, ns);
	slow_ops_add(&counters->slowest, &op);
	if (ns >= LEAST_PAUSE_NS)
		slow_ops_add_pause(&counters->pauses[pause_list], &op);
	return min_u64(min_u64(latency->max_ns, slow_ops_floor_ns(&counters->slowest)),
		       LEAST_PAUSE_NS - 1);
}

/* One comparison leads here for a maximum, the slowest, a pause and a suspension alike. */
static NOINLINE void account_slow_io(struct worker *w, const struct io_u *io_u, uint64_t done_ns)
{
	struct ddir_counters *counters = &w->slot->counters.ddir[io_u->op.kind];

	if (suspension_excludes(w, core_of(io_u)->start_ns, done_ns))
		return;
	counters->slow_ns =
		note_slow_op(&w->slot->counters, io_u, done_ns - core_of(io_u)->start_ns,
			     total_latency(counters, w->features), PAUSES_IN_IO);
	account_times(w, counters, io_u, done_ns, w->features | HOOKS);
}

static ALWAYS_INLINE void account(struct worker *w, const struct io_u *io_u, uint64_t done_ns,
				  const unsigned features)
{
	struct ddir_counters *counters = &w->slot->counters.ddir[io_u->op.kind];

	/* Without this, gcc computes the address again after each branch. */
	if ((features & QUEUED) && (features & TIMED))
		__asm__("" : "+r"(counters));
	counters->ios++;
	counters->bytes += io_u->op.bytes;
	if ((features & HOOKS) && w->call_bytes && io_u->op.kind != OP_TRIM)
		w->slot->counters.calls += round_up(io_u->op.bytes, w->call_bytes) / w->call_bytes;
	if (!(features & TIMED))
		return;
	if (unlikely(done_ns - core_of(io_u)->start_ns > counters->slow_ns))
		account_slow_io(w, io_u, done_ns);
	else
		account_times(w, counters, io_u, done_ns, features);
}

/* Some file systems flush inside the submit call, so a flush is timed from its start. */
static NOINLINE void account_flush(struct worker *w, const struct io_u *io_u, uint64_t done_ns,
				   bool timed)
{
	struct counters *counters = &w->slot->counters;
	const uint64_t ns = done_ns - core_of(io_u)->start_ns;

	counters->sync_ios++;
	if (!timed)
		return;
	if (unlikely(ns > counters->slow_sync_ns)) {
		if (suspension_excludes(w, core_of(io_u)->start_ns, done_ns))
			return;
		counters->slow_sync_ns =
			note_slow_op(counters, io_u, ns, &counters->sync, PAUSES_IN_SYNC);
	}
	latency_add_within_max(&counters->sync, ns);
	histogram_add(&counters->sync_histogram, ns);
}

static NOINLINE void account_zone_op(struct worker *w, const struct io_u *io_u, uint64_t done_ns,
				     bool timed)
{
	const unsigned index = io_u->op.kind == OP_FINISH_ZONE;
	struct zone_op_counters *counters = &w->slot->counters.zone_ops[index];
	const uint64_t ns = done_ns - core_of(io_u)->start_ns;

	counters->count++;
	if (!timed || suspension_excludes(w, core_of(io_u)->start_ns, done_ns))
		return;
	note_slow_op(&w->slot->counters, io_u, ns, &counters->lat, PAUSES_IN_SYNC);
	latency_add_within_max(&counters->lat, ns);
	histogram_add(&w->slot->counters.zone_op_histograms[index], ns);
}

static ALWAYS_INLINE void complete(struct worker *w, struct io_u *io_u, uint64_t done_ns,
				   const unsigned features)
{
	enum outcome outcome = IO_COMPLETE;

	if (unlikely(io_u->result != (int64_t)io_u->op.bytes || core_of(io_u)->done_bytes)) {
		outcome = io_settle(w, io_u);
		if (outcome == IO_RESUBMITTED)
			return;
		done_ns = read_clock(w, features);
	}
	if (likely(outcome == IO_COMPLETE)) {
		if (likely(op_is(io_u->op.kind, OPS_DATA)))
			account(w, io_u, done_ns, features);
		else if ((features & HOOKS) && op_is(io_u->op.kind, OPS_ZONE))
			account_zone_op(w, io_u, done_ns, features & TIMED);
		else
			account_flush(w, io_u, done_ns, features & TIMED);
	}
	if (features & TREE)
		tree_complete(w, io_u, outcome == IO_COMPLETE);
	if (features & HOOKS) {
		core_of(io_u)->busy = false;
		in_flight_remove_io(w->slot->in_flight, io_u);
		if (w->verifier)
			verifier_complete(w, io_u, outcome == IO_COMPLETE);
		if (w->zone_queues)
			zones_note_completion(w, &io_u->op);
		if (w->locks)
			lock_put(w, io_u->op.file);
	}
	if (features & QUEUED) {
		w->in_flight--;
		io_u_put(&w->io_us, io_u);
		if (unlikely(!--w->files[io_u->op.file].users))
			file_close(w, io_u->op.file);
	}
}

static COLD void abandon_queue(struct worker *w, int code)
{
	struct error err;

	error_format_errno(&err, code, "%s cannot collect completions", w->engine.name);
	worker_fail(w, &err);
	w->abandoned = true;
	w->in_flight = w->batched = 0;
}

static ALWAYS_INLINE void reap(struct worker *w, unsigned min, unsigned max, uint64_t timeout_ns,
			       const unsigned features)
{
	int count = w->engine.reap(w->queue, w->reaped, min, max, timeout_ns);
	uint64_t done_ns = read_clock(w, features);

	if (unlikely(count < 0)) {
		abandon_queue(w, -count);
		return;
	}
	if ((features & SINGLY) && likely(count)) {
		w->slot->counters.completes[batch_band(1)]++;
		complete(w, w->reaped[0], done_ns, features);
		return;
	}
	w->slot->counters.completes[batch_band((unsigned)count)]++;
	for (int i = 0; !(features & SINGLY) && i < count; i++)
		complete(w, w->reaped[i], done_ns, features);
}

/* The engine took none of the batch. Returns how many of it this has dealt with. */
static COLD unsigned handle_refusal(struct worker *w, struct io_u *io_u, int status)
{
	const unsigned features = w->features | HOOKS;

	if (status == -EINTR)
		return 0;
	if ((status == -EAGAIN || !status) && w->in_flight) {
		reap(w, 1, w->policy.reap_max, NEVER, features);
		return 0;
	}
	io_u->result = status ? status : -EAGAIN;
	w->in_flight++;
	complete(w, io_u, 0, features);
	return 1;
}

static ALWAYS_INLINE void submit(struct worker *w, const unsigned features)
{
	const bool blocks = (features & HOOKS) && (w->engine.flags & ENGINE_WORKS_IN_SUBMIT);
	struct counters *counters = &w->slot->counters;
	struct io_u **next = w->batch;

	do {
		uint64_t before_ns = blocks ? read_clock(w, features) : 0;
		int taken = w->engine.submit(w->queue, next, w->batched);
		uint64_t issue_ns = blocks ? before_ns : read_clock(w, features);

		if (unlikely(taken <= 0)) {
			taken = (int)handle_refusal(w, *next, taken);
			if (w->abandoned)
				return;
		} else {
			w->in_flight += (unsigned)taken;
			counters->submits[batch_band((unsigned)taken)]++;
			counters->depths[depth_band(w->in_flight)] += (unsigned)taken;
			for (int i = 0; (features & TIMED) && i < taken; i++)
				core_of(next[i])->issue_ns = issue_ns;
		}
		next += taken;
		w->batched -= (unsigned)taken;
		while (blocks && w->in_flight)
			reap(w, w->in_flight, w->in_flight, NEVER, features);
	} while (unlikely(w->batched));
}

static COLD void resubmit(struct worker *w, struct io_u *io_u, int status)
{
	w->batched = 1;
	if (handle_refusal(w, io_u, status))
		w->batched = 0;
	if (w->batched)
		submit(w, w->features | HOOKS);
}

/* What submit() does for a batch of one. */
static ALWAYS_INLINE void submit_one(struct worker *w, struct io_u *io_u, const unsigned features)
{
	int taken;

	w->batch[0] = io_u;
	taken = w->engine.submit(w->queue, w->batch, 1);
	if (features & TIMED)
		core_of(io_u)->issue_ns = read_clock(w, features);
	if (unlikely(taken <= 0)) {
		resubmit(w, io_u, taken);
		return;
	}
	w->slot->counters.submits[batch_band(1)]++;
	w->slot->counters.depths[depth_band(++w->in_flight)]++;
}

static ALWAYS_INLINE void enqueue(struct worker *w, struct io_u *io_u, const unsigned features)
{
	const struct queue_policy *policy = &w->policy;

	w->files[io_u->op.file].users++;
	if (features & TIMED)
		core_of(io_u)->start_ns = read_clock(w, features);
	if (features & SINGLY) {
		submit_one(w, io_u, features);
	} else {
		w->batch[w->batched++] = io_u;
		if (w->batched >= policy->submit_batch || !w->io_us.free_count)
			submit(w, features);
	}

	if (likely(!w->io_us.free_count)) {
		while (w->in_flight > policy->low)
			reap(w,
			     features & SINGLY ? 1
					       : (unsigned)min_u64(policy->reap_min, w->in_flight),
			     features & SINGLY ? 1 : policy->reap_max, NEVER, features);
	} else if ((features & HOOKS) && !policy->reap_min && w->in_flight) {
		reap(w, 0, policy->reap_max, 0, features);
	}
}

static ALWAYS_INLINE void execute(struct worker *w, struct io_u *io_u,
				  int64_t (*call)(void *, struct io_u *), const unsigned features)
{
	core_of(io_u)->start_ns = core_of(io_u)->issue_ns = read_clock(w, features);
	io_u->result = call(w->queue, io_u);
	complete(w, io_u, read_clock(w, features), features);
}

/* Returns NULL if the job has failed. A blocking worker has one io_u, and never puts it back. */
static ALWAYS_INLINE struct io_u *prepare(struct worker *w, const struct op *op,
					  const unsigned features)
{
	const struct worker_file *file = &w->files[op->file];
	struct io_u *io_u;

	if (unlikely(!file->held) && !file_hold(w, op->file))
		return NULL;
	if ((features & HOOKS) && w->overlaps && op->bytes) {
		while (!w->abandoned && overlaps_meet(w->overlaps, op))
			loop_reap_until(w, NEVER);
		if (w->abandoned)
			return NULL;
	}
	while ((features & TREE) && (features & QUEUED) && w->tree->may_conflict &&
	       tree_conflicts(w, op)) {
		loop_reap_until(w, NEVER);
		if (w->abandoned)
			return NULL;
	}
	while ((features & HOOKS) && w->zone_queues && zones_conflict(w, op)) {
		loop_reap_until(w, NEVER);
		if (w->abandoned)
			return NULL;
	}
	if ((features & HOOKS) && w->locks && !lock_take(w, op))
		return NULL;
	if ((features & HOOKS) && w->zone_queues)
		zones_note_issue(w, op);
	if ((features & HOOKS) && w->recorder && trace_is_op(op->kind))
		recorder_note(w, op->file, (enum trace_action)op->kind, op);
	io_u = features & QUEUED ? io_u_get(&w->io_us) : &w->io_us.all->io_u;
	if ((features & HOOKS) && w->overlaps && op->bytes)
		overlaps_note(w->overlaps, io_u, op);
	io_u->op = *op;
	io_u->fd = file->fd;
	if ((features & HOOKS) && w->prioritizes)
		priorities_draw(w, io_u);
	/* Trims and flushes come only to the general form. */
	io_u->buf = !(features & HOOKS) || op_is(op->kind, OPS_READ_WRITE) ? io_u->buffers[op->kind]
									   : NULL;
	if (features & TREE)
		tree_prepare(w, io_u);
	else if ((features & HOOKS) && w->verifier)
		verifier_prepare(w, io_u);
	else if (op->kind == OP_WRITE)
		io_u_fill(&w->io_us, io_u);
	if (features & HOOKS) {
		core_of(io_u)->busy = true;
		in_flight_add_io(w->slot->in_flight, io_u);
		core_of(io_u)->scheduled_ns = w->scheduled_ns;
	}
	return io_u;
}

/* A kind that the engine lacks goes to the target's execute(), once the queue has drained. */
static NOINLINE void dispatch_plainly(struct worker *w, struct io_u *io_u)
{
	const unsigned features = w->features | HOOKS;
	const bool is_device = w->plan->files[io_u->op.file].target.kind == TARGET_BLOCK_DEVICE;

	io_u->trim_by = (is_device ? TRIM_BY_DISCARD : TRIM_BY_PUNCHING_HOLE) +
			w->plan->file.trims_to_zeros;
	if (w->plan->workload.zones && !w->plan->zones.are_emulated)
		io_u->trim_by = TRIM_BY_ZONE_RESET;
	io_u->range_sync_flags = (uint8_t)w->plan->file.range_sync_flags;
	if (features & QUEUED) {
		w->files[io_u->op.file].users++;
		loop_drain(w);
		w->in_flight++;
		w->slot->counters.depths[depth_band(1)]++;
	}
	execute(w, io_u,
		w->plan->zones.are_emulated && op_is(io_u->op.kind, OPS_ZONE)
			? zones_emulate
			: engine_target(w->plan->engine)->execute,
		features);
}

/* Only the loop with HOOKS meets kinds that an engine may lack. */
static ALWAYS_INLINE void issue(struct worker *w, const struct op *op, const unsigned features)
{
	struct io_u *io_u = prepare(w, op, features);

	if (unlikely(!io_u))
		return;
	if ((features & HOOKS) && unlikely(!(w->engine.ops & OP_BIT(op->kind))))
		dispatch_plainly(w, io_u);
	else if (features & QUEUED)
		enqueue(w, io_u, features);
	else
		execute(w, io_u, w->engine.execute, features);
}

static NOINLINE void issue_any(struct worker *w, const struct op *op)
{
	issue(w, op, w->features | HOOKS);
}

static NOINLINE void issue_trim_ranges(struct worker *w)
{
	struct trim_ranges *ranges = w->trim_ranges;
	struct io_u *io_u = prepare(w, &ranges->op, w->features);

	if (io_u) {
		trim_ranges_hand_over(ranges, io_u);
		enqueue(w, io_u, w->features);
	}
	ranges->count = 0;
}

/*
 * A job that is steered, counts its ramp in bytes, or starts its budget after its ramp, may make no
 * I/O ahead of need. The clock is read here for the jobs that time nothing.
 */
static NOINLINE void refill(struct worker *w)
{
	const struct workload *workload = &w->plan->workload;
	bool singly;

	w->now_ns = clock_now(&w->clock);
	if (w->ramping && worker_ramp_is_over(w))
		worker_end_ramp(w);
	singly = workload->steered || (w->ramping && (!workload->endless || w->plan->ramp_bytes));
	if (workload->steered)
		w->source->vetoed_ddirs = pace_veto(w);
	if (w->verifier)
		verifier_refill(w, singly ? 1 : SOURCE_BLOCK_IOS);
	else
		source_fill(w->source, w->ops, singly ? 1 : SOURCE_BLOCK_IOS);
	if (w->renewal_due)
		files_renew(w);
}

static NOINLINE void handle_mark(struct worker *w, const struct op *op)
{
	if (w->trim_ranges && w->trim_ranges->count && op->kind != OP_WRAP)
		issue_trim_ranges(w);
	switch (op->kind) {
	case OP_WRAP:
		if (w->verifier)
			loop_drain(w);
		if (w->plan->file.invalidate_on_wrap)
			file_invalidate(w, op->file);
		break;
	case OP_CLOSE:
		file_release(w, op->file);
		break;
	case OP_WAIT:
		pace_replay(w, op);
		break;
	case OP_END_PASS:
		loop_drain(w);
		files_flush(w);
		if (!w->source->ended)
			files_release_all(w);
		w->renewal_due = w->plan->file.renews && !w->source->ended;
		if (w->verifier)
			verifier_end_pass(w);
		if (w->tree)
			tree_end_pass(w);
		break;
	case OP_END_JOB:
		pace_finish(w);
		worker_stop(w);
		break;
	default:
		issue_any(w, op);
	}
}

static ALWAYS_INLINE void run(struct worker *w, const unsigned features)
{
	const struct op *op = w->ops;

	refill(w);
	for (;;) {
		if (unlikely(w->now_ns >=
			     atomic_load_explicit(&w->slot->due_ns, memory_order_relaxed)) &&
		    !worker_attend(w))
			break;
		if (unlikely(!op_is(op->kind, OPS_DATA))) {
			if (op->kind == OP_REFILL) {
				refill(w);
				op = w->ops;
			} else {
				handle_mark(w, op++);
			}
			continue;
		}
		if ((features & HOOKS) && w->paced && !pace_before(w, op))
			continue;
		if (!(features & HOOKS) || !w->trim_ranges)
			issue(w, op, features);
		else if (trim_ranges_add(w->trim_ranges, op))
			issue_trim_ranges(w);
		op++;
		if ((features & HOOKS) && w->paced)
			pace_after(w);
	}
	if ((features & HOOKS) && op->follows_trim && !w->slot->failed)
		issue_any(w, op);
}

void loop_reap_until(struct worker *w, uint64_t deadline_ns)
{
	const unsigned features = w->features | HOOKS;

	if (w->batched)
		submit(w, features);
	if (w->in_flight)
		reap(w, deadline_ns > w->now_ns, w->policy.reap_max,
		     deadline_ns == NEVER ? NEVER : sub_saturating(deadline_ns, w->now_ns),
		     features);
}

void loop_drain(struct worker *w)
{
	while (w->batched || w->in_flight)
		loop_reap_until(w, NEVER);
}

void loop_run(struct worker *w)
{
	const unsigned features = w->features = features_of(w);

	w->slot->used_general_loop = features & HOOKS;
	switch (features) {
	case 0:
		run(w, 0);
		break;
	case TIMED:
		run(w, TIMED);
		break;
	case TIMED | TREE:
		run(w, TIMED | TREE);
		break;
	case QUEUED:
		run(w, QUEUED);
		break;
	case QUEUED | TIMED:
		run(w, QUEUED | TIMED);
		break;
	case QUEUED | SINGLY:
		run(w, QUEUED | SINGLY);
		break;
	case QUEUED | TIMED | SINGLY:
		run(w, QUEUED | TIMED | SINGLY);
		break;
	default:
		run(w, features & ~SINGLY);
	}
	loop_drain(w);
}
