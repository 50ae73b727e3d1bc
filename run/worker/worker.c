/* The life of a worker: set-up, a common start, the ramp, and the end. */
#include "run/worker/worker.h"

#include <sys/resource.h>

#include "run/worker/files.h"
#include "run/worker/layout.h"
#include "run/worker/limits.h"
#include "run/worker/locks.h"
#include "run/worker/pace.h"
#include "run/worker/priorities.h"
#include "run/worker/process.h"
#include "run/worker/recorder.h"
#include "run/worker/submitters.h"
#include "run/worker/suspension.h"
#include "run/worker/tree/layout.h"
#include "run/worker/tree/verifier.h"
#include "run/worker/trim_ranges.h"
#include "run/worker/verify/overlaps.h"
#include "run/worker/verify/verifier.h"
#include "run/worker/zones.h"
#include "sys/futex.h"
#include "sys/task.h"

#define USAGE_PERIOD_NS (100 * NS_PER_MS)

static uint64_t timeval_ns(struct timeval time)
{
	return (uint64_t)time.tv_sec * NS_PER_SEC + (uint64_t)time.tv_usec * NS_PER_US;
}

static struct cpu_usage usage_since(const struct worker *w, struct cpu_usage start)
{
	struct rusage usage = { 0 };

	getrusage(w->plan->process.thread ? RUSAGE_THREAD : RUSAGE_SELF, &usage);
	return (struct cpu_usage){
		.user_ns = sub_saturating(
			timeval_ns(usage.ru_utime) + helpers_count(HELPER_USER_NS), start.user_ns),
		.system_ns =
			sub_saturating(timeval_ns(usage.ru_stime) + helpers_count(HELPER_SYSTEM_NS),
				       start.system_ns),
		.context_switches = (uint64_t)(usage.ru_nvcsw + usage.ru_nivcsw) +
				    helpers_count(HELPER_CONTEXT_SWITCHES) - start.context_switches,
		.major_faults = (uint64_t)usage.ru_majflt + helpers_count(HELPER_MAJOR_FAULTS) -
				start.major_faults,
		.minor_faults = (uint64_t)usage.ru_minflt + helpers_count(HELPER_MINOR_FAULTS) -
				start.minor_faults,
	};
}

static void begin_phase(struct worker *w, enum job_state state, uint64_t length_ns)
{
	disk_spans_begin(&w->slot->disk_spans);
	w->now_ns = clock_now(&w->clock);
	w->alarm_ns = add_saturating(w->now_ns, length_ns);
	suspension_begin(w);
	pace_begin(w);
	limits_begin(w);
	w->slot->began_ns = w->slot->began_ns ? w->slot->began_ns : w->now_ns;
	w->slot->start_ns = w->now_ns;
	w->slot->alarm_ns = w->alarm_ns;
	if (w->arena)
		slot_set_state(w->arena, w->slot, state);
}

static void begin_measuring(struct worker *w)
{
	helpers_sample_own();
	if (w->arena)
		observe_start(w->plan, &w->slot->observation);
	w->usage_at_start = usage_since(w, (struct cpu_usage){ 0 });
	w->slot->start_epoch_ms = system_clock_ns(CLOCK_REALTIME) / NS_PER_MS;
	w->slot->job_start_ms = system_clock_ns(w->plan->control.start_clock) / NS_PER_MS;
	begin_phase(w, JOB_RUNNING, w->plan->runtime_ns);
}

/* Touches only the histograms that were used, so that the others take no memory. */
static void forget_counters(struct counters *counters)
{
	for_each_ddir(d)
		if (counters->ddir[d].ios)
			memset(&counters->histograms[d], 0, sizeof(counters->histograms[d]));
	forget_priorities(counters);
	for_each_file_op(op) {
		if (counters->file_ops[op].count)
			memset(&counters->file_op_histograms[op], 0, sizeof(struct histogram));
		if (counters->file_ops[op].scheduled.count)
			memset(&counters->scheduled_file_op_histograms[op], 0,
			       sizeof(struct histogram));
	}
	if (counters->replies.first_byte.count)
		memset(&counters->first_byte_histogram, 0, sizeof(struct histogram));
	if (counters->zone_ops[0].count || counters->zone_ops[1].count)
		memset(counters->zone_op_histograms, 0, sizeof(counters->zone_op_histograms));
	if (counters->sync_ios)
		memset(&counters->sync_histogram, 0, sizeof(counters->sync_histogram));
	memset(counters, 0, offsetof(struct counters, histograms));
}

bool worker_ramp_is_over(struct worker *w)
{
	const struct plan *plan = w->plan;
	uint64_t bytes = 0;

	if (!plan->ramp_bytes)
		return w->now_ns >= w->alarm_ns;
	for (unsigned i = 0; i < SOURCE_BLOCK_OPS && w->ops[i].kind != OP_REFILL; i++)
		bytes += op_is(w->ops[i].kind, OPS_DATA) ? w->ops[i].bytes : 0;
	return atomic_fetch_add(&w->arena->ramp_bytes[plan->ramp_leader], bytes) + bytes >=
	       plan->ramp_bytes;
}

/* A time_based job keeps its queue full. One with a size drains it, to count bytes exactly. */
void worker_end_ramp(struct worker *w)
{
	limits_end_search(w);
	if (!w->plan->workload.endless)
		loop_drain(w);
	if (w->verifier)
		verifier_end_ramp(w);
	w->ramping = false;
	if (w->source->warming_up)
		source_end_warm_up(w->source);
	forget_counters(&w->slot->counters);
	begin_measuring(w);
}

bool worker_attend(struct worker *w)
{
	struct slot *slot = w->slot;
	uint64_t alarm_ns, limits_ns;

	w->now_ns = clock_now(&w->clock);
	if (w->now_ns >= w->clock.next_check_ns)
		clock_check(&w->clock);
	if (w->now_ns >= w->next_usage_ns)
		suspension_check(w, w->next_usage_ns);
	limits_ns = limits_attend(w);
	/* A budget must start between two blocks of operations, so there the loop ends the ramp. */
	if (w->ramping && w->plan->workload.endless && w->now_ns >= w->alarm_ns && !w->stopping)
		worker_end_ramp(w);
	alarm_ns = w->ramping && !w->plan->workload.endless ? NEVER : w->alarm_ns;
	if (w->now_ns >= w->next_usage_ns) {
		slot->counters.cpu = usage_since(w, w->usage_at_start);
		w->next_usage_ns = w->now_ns + USAGE_PERIOD_NS;
		if (w->verifier)
			checkpoint_update(w);
	}
	/* Store first and look second, so that a stop that comes in between is not lost. */
	slot->due_ns = min_u64(min_u64(alarm_ns, limits_ns),
			       min_u64(w->clock.next_check_ns, w->next_usage_ns));
	w->stopping |= slot->stop || *w->outer_stop || w->now_ns >= alarm_ns;
	if (w->stopping)
		slot->due_ns = 0;
	return !w->stopping;
}

static void tear_down(struct worker *w)
{
	if (w->verifier)
		verifier_destroy(w);
	in_flight_add_call(w->slot->in_flight, "closing the queue", 0);
	if (w->engine.destroy)
		w->engine.destroy(w->queue);
	in_flight_remove_call(w->slot->in_flight);
	if (!w->abandoned)
		memory_put(&w->io_us.buffers);
}

static const struct engine_file *list_files(struct worker *w)
{
	const struct workload *workload = &w->plan->workload;
	struct engine_file *files;

	if (!(w->plan->engine->flags & (ENGINE_MAPS | ENGINE_ON_PATHS | ENGINE_PASSTHROUGH)))
		return NULL;
	files = pool_new(&w->pool, struct engine_file, workload->file_count);
	for (uint32_t i = 0; i < workload->file_count; i++)
		files[i] = (struct engine_file){ w->plan->files[i].path,
						 workload->regions[i].start +
							 workload->regions[i].bytes };
	return files;
}

static void note_reply(void *core, const struct reply *reply)
{
	struct worker *w = core;

	if (w->counts_replies)
		replies_add(&w->slot->counters, reply->status, reply->first_byte_ns,
			    reply->is_retried);
}

static int set_up(struct worker *w, struct error *err)
{
	const struct plan *plan = w->plan;
	const struct io_u_params buffers = {
		.count = plan->queue.depth,
		.buffer_bytes = max_u64(workload_buffer_bytes(&plan->workload), 1),
		.reads = workload_has(&plan->workload, DDIR_READ),
		.writes = workload_has(&plan->workload, DDIR_WRITE),
		.payload = plan->payload,
		.memory = plan->memory.buffers,
		.misalignment = plan->memory.misalignment,
		.staggered = plan->memory.buffers.kind == MEMORY_TRANSPARENT,
		.packed = engine_opens_local_files(plan->engine) &&
			  !(plan->file.open_flags & O_DIRECT) && !plan->memory.misalignment,
	};
	struct engine_params engine = {
		.config = plan->engine_config,
		.pool = &w->pool,
		.depth = buffers.count,
		.buffer_bytes = buffers.buffer_bytes,
		.file_count = plan->workload.file_count,
		.files = list_files(w),
		.writes = plan_writes(plan),
		.advice = plan->file.advice,
		.stop = &w->slot->stop,
		.deadline_ns = &w->slot->alarm_ns,
		.seed = plan->payload.seed,
		.inner = plan->engine,
		.note_reply = note_reply,
		.core = w,
	};
	bool failed;

	w->engine = plan->queue.offloaded ? submitters_engine(plan->engine) : *plan->engine;
	/* There a trim is a zone reset, which the target makes. */
	if (plan->workload.zones && !plan->zones.are_emulated)
		w->engine.ops &= ~OP_BIT(OP_TRIM);
	w->policy = plan->queue;
	w->measure = plan->measure;
	w->logs_ios = plan->logs.ring_entries || plan->logs.tracks_maxima;
	w->ramping = plan->ramp_ns;
	if (io_u_pool_create(&w->io_us, &buffers, &w->pool, err))
		return -1;
	engine.io_us = w->io_us.free;
	for (unsigned i = 0; i < buffers.count; i++)
		engine.io_us[i]->trim_by = TRIM_BY_DISCARD + plan->file.trims_to_zeros;
	w->queue = pool_copy(&w->pool, &engine, sizeof(engine));
	priorities_init(w);
	w->slot->huge_buffer_bytes = w->io_us.buffers.huge_bytes;
	in_flight_add_call(w->slot->in_flight, "setting up the queue", 0);
	failed = w->engine.create && w->engine.create(&w->queue, w->queue, err);
	in_flight_remove_call(w->slot->in_flight);
	if (failed) {
		memory_put(&w->io_us.buffers);
		return -1;
	}
	if (w->engine.describe)
		w->engine.describe(w->queue, w->slot->engine_features,
				   sizeof(w->slot->engine_features));
	w->call_bytes = plan->engine_traits.call_bytes;
	files_init(w);
	w->batch = pool_new(&w->pool, struct io_u *, buffers.count);
	w->reaped = pool_new(&w->pool, struct io_u *, buffers.count);
	w->source =
		source_create(&plan->workload, w->ramping && !plan->ramp_spends_budget, &w->pool);
	locks_init(w);
	w->trim_ranges = trim_ranges_create(w);
	zones_init(w);
	if (plan->workload.tree)
		tree_job_create(w);
	if (plan->verify.serializes && !plan->queue.blocking)
		w->overlaps = overlaps_create(&w->pool, w->io_us.all, buffers.count);
	if (plan->verify.enabled && verifier_create(w, err)) {
		tear_down(w);
		return -1;
	}
	return 0;
}

/* Returns false if the job was stopped before it began. */
static bool await_start(struct worker *w)
{
	uint64_t start_ns;
	uint32_t started;

	slot_set_state(w->arena, w->slot, JOB_READY);
	while ((started = w->arena->stages_started) <= w->plan->stage)
		futex_wait(&w->arena->stages_started, started, NEVER);
	while (w->slot->held)
		futex_wait(&w->slot->held, 1, NEVER);
	if (w->plan->start_delay_ns) {
		start_ns = monotonic_ns() + w->plan->start_delay_ns;
		slot_set_state(w->arena, w->slot, JOB_DELAYED);
		while (!w->slot->stop && monotonic_ns() < start_ns)
			futex_wait(&w->slot->stop, 0, start_ns);
	}
	return !w->slot->stop;
}

/* Opening a job's one file, and dropping its cache, is not part of what it measures. */
static bool hold_only_file(struct worker *w)
{
	return w->plan->workload.file_count != 1 || w->files->held || file_hold(w, 0);
}

/* Finishes verify after the measured time, with no counts, pace or logs. Only a signal stops it. */
static void read_rest_unmeasured(struct worker *w)
{
	struct slot *const slot = w->slot;
	struct slot *aside = pool_aligned(&w->pool, sizeof(*aside), CACHE_LINE);
	struct recorder *const recorder = w->recorder;

	checkpoint_flush_all(w);
	*aside = (struct slot){ .state = JOB_FINISHING,
				.end_ns = slot->end_ns,
				.open_files = slot->open_files,
				.in_flight = slot->in_flight };
	w->slot = aside;
	w->outer_stop = &w->arena->interrupted;
	w->alarm_ns = NEVER;
	limits_end(w);
	w->ramping = w->paced = w->logs_ios = w->prioritizes = false;
	w->recorder = NULL;
	w->locks = NULL;
	verifier_read_rest(w);

	w->slot = slot;
	w->recorder = recorder;
	slot->open_files = aside->open_files;
	slot->first_error = slot->total_errors ? slot->first_error : aside->first_error;
	slot->total_errors += aside->total_errors;
	if (aside->failed)
		slot_fail(slot, &aside->error);
	else if (!slot->error.code)
		slot->error = aside->error;
}

static void work(struct worker *w)
{
	const struct plan *plan = w->plan;
	const struct source *replayed;

	if (!hold_only_file(w))
		return;
	clock_init(&w->clock, !plan->control.system_clock);
	if (w->ramping)
		begin_phase(w, JOB_RAMPING, plan->ramp_ns);
	else
		begin_measuring(w);
	w->counts_replies = true;
	loop_run(w);
	if (w->source->error)
		worker_fail(w, w->source->error);
	if (w->verifier && (replayed = w->verifier->read_back.last.stream.source) &&
	    replayed->error)
		worker_fail(w, replayed->error);
	if (!w->slot->failed)
		files_flush(w);
	if (w->tree && plan->file.end_syncfs && !w->slot->failed)
		tree_sync(w);
	if (w->full && plan->verify.reads_back && !w->slot->failed)
		verifier_read_rest(w);
	locks_abandon(w);

	w->counts_replies = false;
	w->slot->end_ns = clock_now(&w->clock);
	w->slot->used_cpu_clock = w->clock.ns_per_tick;
	if (w->verifier)
		verifier_end_measuring(w);
	/* A job that finished in its ramp reports that work; one that was stopped, none. */
	if (w->ramping && plan->ramp_spends_budget && !w->slot->stop)
		w->slot->start_epoch_ms =
			(system_clock_ns(CLOCK_REALTIME) - (w->slot->end_ns - w->slot->start_ns)) /
			NS_PER_MS;
	else if (w->ramping)
		forget_counters(&w->slot->counters);
	disk_spans_end(&w->slot->disk_spans);
	helpers_sample_own();
	w->slot->counters.cpu = usage_since(w, w->usage_at_start);
	if (w->arena) {
		slot_set_state(w->arena, w->slot, JOB_FINISHING);
		observe_end(plan, &w->slot->observation);
		if (w->verifier && !w->slot->failed && !w->arena->interrupted &&
		    verifier_has_rest(w))
			read_rest_unmeasured(w);
	}
	if (w->verifier)
		verifier_finish(w);
	if (w->tree && w->tree->verifier)
		tree_verifier_check_all(w);
	files_release_all(w);
}

static int set_up_process(struct worker *w, struct memory *pinned, struct error *err)
{
	const struct plan *plan = w->plan;
	int status;

	if (apply_process_policy(plan, err))
		return -1;
	if (plan->memory.locked_bytes && memory_get_locked(plan->memory.locked_bytes, pinned, err))
		return fail_within(err, "lockmem: ");
	/* RUSAGE_SELF includes helper threads; RUSAGE_THREAD does not. */
	if (plan->process.thread && (plan->queue.offloaded || plan->verify.enabled ||
				     (plan->engine->flags & ENGINE_KERNEL_THREADS)))
		helpers_watch();
	status = set_up(w, err);
	helpers_started();
	return status;
}

static void run_plan(struct worker *w)
{
	struct memory pinned = { 0 };
	struct error err;

	if (set_up_process(w, &pinned, &err)) {
		slot_fail(w->slot, &err);
	} else {
		const bool is_ready = !w->tree || (tree_lay_out(w) && !w->plan->layout.only);

		in_flight_add_call(engine_is_remote(w->plan->engine) ? w->slot->in_flight : NULL,
				   "listing what is written", 0);
		observe_files(w->plan, &w->slot->observation);
		in_flight_remove_call(w->slot->in_flight);
		if (is_ready && (!w->plan->file.opens_early || hold_only_file(w)) &&
		    await_start(w) && run_prerun(w->plan, w->slot)) {
			if (!w->plan->recording_path || recorder_start(w))
				work(w);
			if (w->recorder)
				recorder_finish(w);
			run_postrun(w->plan, w->slot);
		}
		if (w->tree && w->tree->verifier)
			tree_verifier_save(w);
		files_release_all(w);
		tear_down(w);
	}
	memory_put(&pinned);
}

bool worker_connect(const struct plan *plan, struct slot *slot)
{
	struct error err;
	int status;

	in_flight_add_call(slot->in_flight, "connecting", 0);
	status = plan_connect(plan, &err);
	in_flight_remove_call(slot->in_flight);
	if (status)
		slot_fail(slot, &err);
	return !status;
}

void worker_disconnect(const struct plan *plan, struct slot *slot)
{
	in_flight_add_call(slot->in_flight, "disconnecting", 0);
	plan_disconnect(plan);
	in_flight_remove_call(slot->in_flight);
}

void worker_main(const struct plan *plan, struct arena *arena)
{
	struct slot *slot = &arena->slots[plan->index];
	struct worker w = { .plan = plan, .arena = arena, .slot = slot, .outer_stop = &slot->stop };

	slot->pid = gettid();
	if (worker_connect(plan, slot)) {
		w.plan = zones_prepare(layout_prepare(plan, slot, &w.pool), slot, &w.pool);
		if (!slot->failed && (!plan->layout.only || plan->workload.tree))
			run_plan(&w);
		worker_disconnect(plan, slot);
	}
	helpers_unwatch();
	pool_free(&w.pool);
}

void worker_run_aside(const struct plan *plan, struct slot *slot)
{
	struct worker w = { .plan = plan, .outer_stop = &slot->stop };
	struct slot *own = w.slot = pool_aligned(&w.pool, sizeof(*own), CACHE_LINE);

	own->in_flight = slot->in_flight;
	if (set_up(&w, &own->error)) {
		own->failed = true;
	} else {
		work(&w);
		tear_down(&w);
	}
	if (own->failed)
		slot_fail(slot, &own->error);
	pool_free(&w.pool);
}
