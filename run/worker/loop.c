/*
 * The hot loop: source -> pace -> fill -> submit -> reap -> account -> recycle.
 *
 * It is written once and compiled for a few constant sets of features. Rare work costs
 * only two comparisons: a mark in the stream of operations, and the time in slot->due_ns.
 */
#include <errno.h>

#include "run/worker/account.h"
#include "run/worker/files.h"
#include "run/worker/io_errors.h"
#include "run/worker/pace.h"
#include "run/worker/suspension.h"
#include "run/worker/tree/calls.h"
#include "run/worker/tree/layout.h"
#include "run/worker/trim_ranges.h"
#include "run/worker/verify/verifier.h"
#include "run/worker/zones.h"

/* Whether the form may treat several reads as one. */
#define IN_BATCHES(features) (((features) & (QUEUED | HOOKS | SINGLY | TREE)) == QUEUED)

static void choose_form(struct worker *w)
{
	const bool has_hooks = hooks_choose(w);
	const struct measure_policy *m = &w->measure;
	const bool queued = !w->policy.blocking;
	const bool timed = m->slat || m->clat || m->lat || w->plan->latency.watched || w->logs_ios;
	const bool usual_queue =
		!queued || (!(w->engine.flags & ENGINE_WORKS_IN_SUBMIT) && !w->trim_ranges);
	const bool usual_ops =
		!workload_has(&w->plan->workload, DDIR_TRIM) || (w->engine.ops & OP_BIT(OP_TRIM));
	const bool polls = queued && !w->policy.reap_min;
	const bool singly = queued && usual_queue && !w->tree && w->policy.submit_batch == 1 &&
			    w->policy.reap_max == 1;
	const bool is_unusual = !usual_queue || !usual_ops;

	w->features = (singly ? SINGLY : 0) | (queued ? QUEUED : 0) | (timed ? TIMED : 0) |
		      (has_hooks || polls || is_unusual ? HOOKS : 0) | (w->tree ? TREE : 0);
	w->is_timed = timed;
	w->has_one_file = w->plan->workload.file_count == 1;
	w->may_cycle = !is_unusual && !w->hooks.steer;
}

static ALWAYS_INLINE uint64_t read_clock(struct worker *w, const unsigned features)
{
	return features & TIMED ? w->now_ns = clock_now(&w->clock) : 0;
}

static ALWAYS_INLINE bool is_due(const struct worker *w)
{
	return w->now_ns >= atomic_load_explicit(&w->slot->due_ns, memory_order_relaxed);
}

static ALWAYS_INLINE bool is_whole(const struct io_u *io_u)
{
	return io_u->result == (int64_t)io_u->op.bytes && !core_of(io_u)->done_bytes;
}

static ALWAYS_INLINE void leave_queue(struct worker *w, struct io_u *io_u)
{
	w->in_flight--;
	io_u_put(&w->io_us, io_u);
	if (unlikely(!--w->files[io_u->op.file].users))
		file_close(w, io_u->op.file);
}

static ALWAYS_INLINE void complete(struct worker *w, struct io_u *io_u, uint64_t done_ns,
				   const unsigned features)
{
	enum outcome outcome = IO_COMPLETE;

	if (unlikely(!is_whole(io_u))) {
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
		for_each_hook(hook, w->hooks.ended)
			(*hook)(w, io_u, outcome == IO_COMPLETE);
	}
	if (features & QUEUED)
		leave_queue(w, io_u);
}

/*
 * Reads that joined a batch together, and were submitted and reaped together, have equal times.
 * Completes those at the start of the list in one step, and returns how many. It leaves to
 * complete() any that is slow, short or failed, or the last on its file. Like enqueue_reads(), it
 * is compiled apart for a job with one file, which need not count its users one by one.
 */
static ALWAYS_INLINE unsigned complete_reads_on(struct worker *w, struct io_u **io_us,
						unsigned most, uint64_t done_ns,
						const bool is_one_file)
{
	struct ddir_counters *counters = &w->slot->counters.ddir[DDIR_READ];
	const uint64_t start_ns = core_of(*io_us)->start_ns, issue_ns = core_of(*io_us)->issue_ns;
	struct io_u **const free = w->io_us.free + w->io_us.free_count;
	struct worker_file *const files = w->files;
	uint64_t bytes = 0;
	unsigned count = 0;

	if (w->is_timed && unlikely(done_ns - start_ns > counters->slow_ns))
		return 0;
	if (is_one_file)
		most = (unsigned)min_u64(most, files->users - 1);
	for (; count < most; count++) {
		struct io_u *io_u = io_us[count];

		if (unlikely(io_u->op.kind != OP_READ || !is_whole(io_u) ||
			     (!is_one_file && files[io_u->op.file].users == 1) ||
			     core_of(io_u)->start_ns != start_ns ||
			     core_of(io_u)->issue_ns != issue_ns))
			break;
		if (!is_one_file)
			files[io_u->op.file].users--;
		bytes += io_u->op.bytes;
		free[count] = io_u;
	}
	if (is_one_file)
		files->users -= count;
	w->io_us.free_count += count;
	w->in_flight -= count;
	counters->ios += count;
	counters->bytes += bytes;
	if (w->is_timed && count) {
		latency_add_equal(&counters->lat, done_ns - start_ns, count);
		latency_add_equal(&counters->clat, done_ns - issue_ns, count);
		latency_add_equal(&counters->slat, issue_ns - start_ns, count);
		w->slot->counters.histograms[DDIR_READ]
			.clat.buckets[histogram_index(done_ns - issue_ns)] += count;
	}
	return count;
}

static NOINLINE unsigned complete_reads(struct worker *w, struct io_u **io_us, unsigned most,
					uint64_t done_ns)
{
	return w->has_one_file ? complete_reads_on(w, io_us, most, done_ns, true)
			       : complete_reads_on(w, io_us, most, done_ns, false);
}

static COLD void abandon_queue(struct worker *w, int code)
{
	struct error err;

	error_format_errno(&err, code, "%s cannot collect completions", w->engine.name);
	worker_fail(w, &err);
	w->abandoned = true;
	w->in_flight = w->batched = 0;
}

/* Deals with what the engine's reap() has returned. */
static ALWAYS_INLINE void complete_reaped(struct worker *w, int count, uint64_t done_ns,
					  const unsigned features)
{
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
	for (unsigned i = 0, left; !(features & SINGLY) && (left = (unsigned)count - i);) {
		struct io_u **next = w->reaped + i;
		unsigned reads = 0;

		if (IN_BATCHES(features) && left > 1 && next[0]->op.kind == OP_READ &&
		    core_of(next[0])->start_ns == core_of(next[1])->start_ns)
			reads = complete_reads(w, next, left, done_ns);
		if (!reads)
			complete(w, *next, done_ns, features);
		i += reads ?: 1;
	}
}

static ALWAYS_INLINE void reap(struct worker *w, unsigned min, unsigned max, uint64_t timeout_ns,
			       const unsigned features)
{
	const int count = w->engine.reap(w->queue, w->reaped, min, max, timeout_ns);

	complete_reaped(w, count, read_clock(w, features), features);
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
	w->batch[0] = io_u;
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

/* An I/O that is late for its rate because of a suspension does not count as late. */
static COLD uint64_t excuse_start(struct worker *w, struct io_u *io_u)
{
	if (suspension_is_new(w))
		core_of(io_u)->scheduled_ns = 0;
	return read_clock(w, TIMED);
}

static ALWAYS_INLINE uint64_t read_start(struct worker *w, struct io_u *io_u,
					 const unsigned features)
{
	const uint64_t start_ns = read_clock(w, features);

	if ((features & HOOKS) && unlikely(is_due(w)) && (features & TIMED) &&
	    core_of(io_u)->scheduled_ns)
		return excuse_start(w, io_u);
	return start_ns;
}

/* Under SINGLY: 0 for a job that polls, which only the general form serves, or else 1. */
static ALWAYS_INLINE unsigned least_reaped(const struct worker *w, const unsigned features)
{
	return features & HOOKS ? w->policy.reap_min : 1;
}

/* After I/O has joined the batch: submits a full batch, and reaps a full queue. */
static ALWAYS_INLINE void move_queue(struct worker *w, const unsigned features)
{
	const struct queue_policy *policy = &w->policy;

	if (!(features & SINGLY) && (w->batched >= policy->submit_batch || !w->io_us.free_count))
		submit(w, features);
	if (likely(!w->io_us.free_count)) {
		while (w->in_flight > policy->low)
			reap(w,
			     features & SINGLY ? least_reaped(w, features)
					       : (unsigned)min_u64(policy->reap_min, w->in_flight),
			     features & SINGLY ? 1 : policy->reap_max, NEVER, features);
	} else if ((features & HOOKS) && !policy->reap_min && w->in_flight) {
		reap(w, 0, features & SINGLY ? 1 : policy->reap_max, 0, features);
	}
}

static ALWAYS_INLINE void enqueue(struct worker *w, struct io_u *io_u, const unsigned features)
{
	w->files[io_u->op.file].users++;
	if (features & TIMED)
		core_of(io_u)->start_ns = read_start(w, io_u, features);
	if (features & SINGLY)
		submit_one(w, io_u, features);
	else
		w->batch[w->batched++] = io_u;
	move_queue(w, features);
}

/*
 * A read has no buffer to fill, so reads that follow each other join the batch in one step, and
 * start at the clock reading before it. Returns the first operation that it has not taken.
 */
static ALWAYS_INLINE const struct op *enqueue_reads(struct worker *w, const struct op *op,
						    const unsigned features, const bool is_one_file)
{
	const size_t room = min_u64(w->policy.submit_batch - w->batched, w->io_us.free_count);
	struct io_u **free = w->io_us.free + w->io_us.free_count;
	struct io_u **const batch = w->batch + w->batched;
	struct worker_file *const files = w->files;
	const uint64_t start_ns = read_clock(w, features);
	size_t count = 0;

	do {
		struct io_u *io_u = batch[count] = *--free;

		if (!is_one_file)
			files[op->file].users++;
		io_u->fd = files[is_one_file ? 0 : op->file].fd;
		io_u->op = *op++;
		io_u->buf = io_u->buffers[OP_READ];
		core_of(io_u)->start_ns = start_ns;
	} while (++count < room && op->kind == OP_READ && (is_one_file || files[op->file].held));
	if (is_one_file)
		files->users += (unsigned)count;
	w->io_us.free_count -= (unsigned)count;
	w->batched += (unsigned)count;
	move_queue(w, features);
	return op;
}

/*
 * Whether the operation would be followed by a reap of one completion, and the next is on its file.
 * A job that polls reaps after each operation, and any other when its queue is full.
 */
static ALWAYS_INLINE bool can_cycle(const struct worker *w, const struct op *op,
				    const unsigned features)
{
	return (!(features & HOOKS) || w->may_cycle) && op[1].file == op->file &&
	       (w->io_us.free_count == 1 ? w->in_flight == w->policy.low
					 : !least_reaped(w, features)) &&
	       w->files[op->file].held;
}

/*
 * While the queue stays as full and the file the same, each operation takes over the io_u that was
 * just reaped, and the queue's own counts stand still. Anything unusual goes the ordinary way,
 * and ends this. Returns the first operation that it has not taken.
 */
static ALWAYS_INLINE const struct op *cycle(struct worker *w, const struct op *op,
					    const unsigned features)
{
	struct counters *const counters = &w->slot->counters;
	uint64_t *const at_depth = &counters->depths[depth_band(++w->in_flight)];
	struct io_u **const next = w->reaped, *io_u = *next = io_u_get(&w->io_us);
	const uint32_t file = op->file;
	const unsigned least = least_reaped(w, features);

	w->files[file].users++;
	io_u->fd = w->files[file].fd;
	for (;;) {
		uint64_t done_ns;
		int count;

		io_u->op = *op;
		io_u->buf = io_u->buffers[op->kind];
		if (op++->kind == OP_WRITE)
			io_u_fill(&w->io_us, io_u);
		if (features & TIMED)
			core_of(io_u)->start_ns = clock_now(&w->clock);
		count = w->engine.submit(w->queue, next, 1);
		if (features & TIMED)
			core_of(io_u)->issue_ns = clock_now(&w->clock);
		if (unlikely(count <= 0)) {
			w->in_flight--;
			resubmit(w, io_u, count);
			break;
		}
		counters->submits[batch_band(1)]++;
		++*at_depth;
		count = w->engine.reap(w->queue, next, least, 1, least ? NEVER : 0);
		done_ns = read_clock(w, features);
		io_u = *next;
		if (unlikely(count != 1 || !is_whole(io_u) || !op_is(io_u->op.kind, OPS_DATA) ||
			     io_u->op.file != file)) {
			complete_reaped(w, count, done_ns, features);
			if (w->io_us.free_count)
				return op;
			break;
		}
		counters->completes[batch_band(1)]++;
		account(w, io_u, done_ns, features);
		if (unlikely(!op_is(op->kind, OPS_DATA) || op->file != file || is_due(w))) {
			leave_queue(w, io_u);
			return op;
		}
	}
	move_queue(w, features);
	return op;
}

static ALWAYS_INLINE void execute(struct worker *w, struct io_u *io_u,
				  int64_t (*call)(void *, struct io_u *), const unsigned features)
{
	core_of(io_u)->start_ns = core_of(io_u)->issue_ns = read_start(w, io_u, features);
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
	while ((features & TREE) && (features & QUEUED) && w->tree->may_conflict &&
	       tree_conflicts(w, op)) {
		loop_reap_until(w, NEVER);
		if (w->abandoned)
			return NULL;
	}
	if (features & HOOKS)
		for_each_hook(hook, w->hooks.admit)
			if (!(*hook)(w, op))
				return NULL;
	io_u = features & QUEUED ? io_u_get(&w->io_us) : &w->io_us.all->io_u;
	io_u->op = *op;
	io_u->fd = file->fd;
	/* Flushes come only to the general form. */
	io_u->buf =
		!(features & HOOKS) || op_is(op->kind, OPS_DATA) ? io_u->buffers[op->kind] : NULL;
	if (features & TREE)
		tree_prepare(w, io_u);
	else if ((features & HOOKS) && w->verifier)
		verifier_prepare(w, io_u);
	else if (op->kind == OP_WRITE)
		io_u_fill(&w->io_us, io_u);
	if (features & HOOKS) {
		for_each_hook(hook, w->hooks.prepared)
			(*hook)(w, io_u);
		core_of(io_u)->busy = true;
		core_of(io_u)->scheduled_ns = w->scheduled_ns;
		w->scheduled_ns = 0;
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
 * A job that is steered and on time, counts its ramp in bytes, or starts its budget after its ramp,
 * may make no I/O ahead of need. The clock is read here for the jobs that time nothing.
 */
static NOINLINE void refill(struct worker *w)
{
	const struct workload *workload = &w->plan->workload;
	bool singly;

	w->now_ns = clock_now(&w->clock);
	if (w->ramping && worker_ramp_is_over(w))
		worker_end_ramp(w);
	singly = (workload->steered && !pace_is_behind(w, SOURCE_BLOCK_IOS)) ||
		 (w->ramping && (!workload->endless || w->plan->ramp_bytes));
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
		if (unlikely(is_due(w)) && !worker_attend(w))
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
		if (IN_BATCHES(features) && op->kind == OP_READ && w->files[op->file].held) {
			op = w->has_one_file ? enqueue_reads(w, op, features, true)
					     : enqueue_reads(w, op, features, false);
			continue;
		}
		if ((features & SINGLY) && can_cycle(w, op, features)) {
			op = cycle(w, op, features);
			continue;
		}
		if ((features & HOOKS) && w->hooks.waits_before && !pace_before(w, op))
			continue;
		if ((features & (HOOKS | QUEUED | SINGLY)) != (HOOKS | QUEUED) || !w->trim_ranges)
			issue(w, op, features);
		else if (trim_ranges_add(w->trim_ranges, op))
			issue_trim_ranges(w);
		op++;
		if ((features & HOOKS) && w->hooks.pauses_after)
			pace_after(w);
	}
	if (op->follows_trim && !w->slot->failed)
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

/* Each form is a function of its own, so that it has the registers to itself. */
#define FORMS(X)                                                                                   \
	X(blocking, 0)                                                                             \
	X(timed_blocking, TIMED)                                                                   \
	X(timed_tree, TIMED | TREE)                                                                \
	X(batches, QUEUED)                                                                         \
	X(timed_batches, QUEUED | TIMED)                                                           \
	X(singly, QUEUED | SINGLY)                                                                 \
	X(timed_singly, QUEUED | TIMED | SINGLY)                                                   \
	X(general_blocking, HOOKS | TIMED)                                                         \
	X(general_batches, HOOKS | QUEUED | TIMED)                                                 \
	X(general_singly, HOOKS | QUEUED | TIMED | SINGLY)

#define DEFINE_FORM(name, features)                                                                \
	static NOINLINE void run_##name(struct worker *w)                                          \
	{                                                                                          \
		run(w, features);                                                                  \
	}
FORMS(DEFINE_FORM)
DEFINE_FORM(any, w->features & ~SINGLY)

#define LIST_FORM(name, features) [features] = run_##name,

void loop_run(struct worker *w)
{
	static void (*const forms[2 * TREE])(struct worker *) = { FORMS(LIST_FORM) };

	choose_form(w);
	w->slot->used_general_loop = w->features & HOOKS;
	(forms[w->features] ?: run_any)(w);
	loop_drain(w);
}
