/* The schedule of a run: layout, then stage after stage, until the end or a signal. */
#include "run/supervisor/supervisor.h"
#include "run/supervisor/sampling.h"

#include <errno.h>

#include "job/writers.h"
#include "run/supervisor/environment.h"
#include "run/supervisor/steady.h"
#include "run/supervisor/trace_recovery.h"
#include "run/worker/layout.h"
#include "run/worker/worker.h"
#include "sys/futex.h"
#include "sys/signals.h"

/* The time that logs still get to open after a signal, or to be written after giving up. */
#define LAST_CHANCE_NS NS_PER_SEC
/* The time that a drive gets to give its logs. */
#define DRIVE_LOGS_NS (3 * NS_PER_SEC)

/* Waits for the other hosts, if there are any. */
static void await_barrier(struct supervisor *s, unsigned stage, enum barrier kind)
{
	const struct cluster_link *cluster_link = s->request->cluster_link;
	const unsigned barrier = stage * BARRIERS_PER_STAGE + kind;

	if (!cluster_link || s->signal)
		return;
	cluster_link->arrive(cluster_link->context, barrier);
	while (!s->signal && !s->giving_up && !(cluster_link->stop && s->run.all_stopped)) {
		const uint64_t go_ns =
			cluster_link->barriers_over > barrier ? cluster_link->go_ns : NEVER;

		if (monotonic_ns() >= go_ns)
			return;
		await_event(s, go_ns);
	}
}

/*
 * Jobs of other hosts need the states to check these writes in a later stage. The controller keeps
 * the result, in case this host is lost before the end of the run.
 */
static void send_stage(const struct supervisor *s, const struct cluster_link *cluster_link)
{
	const struct plan *next =
		s->run.stage_end < s->run.jobs + s->run.job_count ? s->run.stage_end->plan : NULL;
	struct pool pool = { 0 };
	struct result result;

	for (const struct job *job = s->run.stage; job < s->run.stage_end; job++)
		if (job->ended && job->slot->verify.state.plan_hash && plan_is_writer(job->plan))
			cluster_link->take_state(cluster_link->context, job->plan->index,
						 &job->slot->verify.state);
	if (s->launcher.left.unended)
		return;
	collect_result(s, s->run.stage, (size_t)(s->run.stage_end - s->run.stage), &pool, &result);
	cluster_link->take_stage(cluster_link->context, &result, next ? next->name : NULL,
				 next ? next->group : 0);
	pool_free(&pool);
}

/* One job after another, so that their files do not interleave on the disk. */
static void lay_out_all(void *argument)
{
	const struct supervisor *s = argument;

	for (const struct job *job = s->run.jobs; job < s->run.jobs + s->run.job_count; job++) {
		size_t files;

		plan_layout_bytes(job->plan, &files);
		if (!files || !worker_connect(job->plan, job->slot))
			continue;
		layout_files(job->plan, job->slot, false);
		worker_disconnect(job->plan, job->slot);
	}
}

static const struct slot *run_file_task(struct supervisor *s, void (*body)(void *))
{
	struct slot *slot = &s->run.arena->slots[s->run.job_count + FILE_TASK_SLOT];
	bool is_thread = s->run.jobs->plan->process.thread && !s->watchdog.overdue;

	vec_for_each(plan, &s->run.set->plans)
		is_thread &= !engine_is_remote(plan->engine);
	slot->state = JOB_PENDING;
	slot->failed = false;
	s->run.file_task = (struct task){ body,
					  s,
					  s->run.arena,
					  slot,
					  .is_thread = is_thread,
					  .may_be_abandoned = s->watchdog.overdue };
	task_start(&s->run.file_task);
	while (s->run.file_task.alive && !s->giving_up)
		await_event(s, NEVER);
	s->launcher.has_lost_thread |= s->run.file_task.is_lost;
	return slot;
}

static void run_layout(struct supervisor *s)
{
	const struct slot *slot;
	bool needed = false;

	for (size_t i = 0, files; i < s->run.job_count; i++) {
		uint64_t bytes = plan_layout_bytes(s->run.jobs[i].plan, &files);

		if (files && (s->request->report.formats & REPORT_NORMAL))
			report_layout(s->request->out, s->run.jobs[i].plan->name, files, bytes);
		needed |= files;
	}
	fflush(s->request->out);
	if (!needed)
		return;
	for (size_t i = 0; s->watchdog.overdue && i < s->run.job_count; i++)
		job_tend_soon(&s->run, &s->run.jobs[i]);
	slot = run_file_task(s, lay_out_all);
	for (size_t i = 0; i < s->run.job_count; i++) {
		const struct control_policy *control = &s->run.jobs[i].plan->control;

		if (slot->failed)
			slot_fail(s->run.jobs[i].slot, &slot->error);
		/* A narrower exit_what is applied when the job's stage begins. */
		if (s->run.jobs[i].slot->failed && control->exitall_on_error &&
		    control->exit_what == EXIT_ALL)
			stop_all_jobs(&s->run);
	}
}

static void remove_files(void *argument)
{
	const struct supervisor *s = argument;

	for (const struct job *job = s->run.stage; job < s->run.stage_end; job++) {
		if (!job->plan->file.unlink || job->is_stalled ||
		    !worker_connect(job->plan, job->slot))
			continue;
		layout_remove(job->plan, job->slot);
		worker_disconnect(job->plan, job->slot);
	}
}

/* Files are removed when the whole stage has ended, since its jobs may share them. */
static void run_stage(struct supervisor *s, unsigned stage)
{
	bool removes_files = false;

	await_barrier(s, stage, BARRIER_SET_UP);
	stage_begin(&s->launcher, stage);
	tend_due_jobs(s);
	apply_exit_on_io_done(&s->launcher);
	for (const struct job *job = s->run.stage; job < s->run.stage_end; job++)
		removes_files |= job->plan->file.unlink;
	while (!s->giving_up && !s->signal && s->launcher.left.unready)
		await_event(s, NEVER);
	await_barrier(s, stage, BARRIER_START);
	if (!stage) {
		ticks_begin(s);
		idleness_begin(s->idle_profiler);
	}
	s->run.arena->stages_started = stage + 1;
	futex_wake_all(&s->run.arena->stages_started);
	while (!s->giving_up && s->launcher.left.unended)
		await_event(s, NEVER);
	monitor_end_stage(s->run.monitor);
	if (s->request->cluster_link)
		send_stage(s, s->request->cluster_link);
	await_barrier(s, stage, BARRIER_CLEAN_UP);
	for (struct job *job = s->run.stage; removes_files && job < s->run.stage_end; job++)
		if (engine_is_remote(job->plan->engine))
			job_tend_soon(&s->run, job);
	/* If the task fails, the supervisor risks a stall itself rather than leave the files. */
	if (removes_files && !s->giving_up && run_file_task(s, remove_files)->failed)
		remove_files(s);
}

static void seal_files(void *argument)
{
	const struct supervisor *s = argument;

	for (const struct job *job = s->run.jobs; job < s->run.jobs + s->run.job_count; job++)
		if (!job->is_stalled)
			layout_seal(job->plan);
}

/* The trigger's command may cut the power, and must find the files as the jobs left them. */
static bool needs_sealing(const struct supervisor *s)
{
	for (const struct job *job = s->run.jobs; job < s->run.jobs + s->run.job_count; job++)
		if (!job->is_stalled && layout_has_files_to_seal(job->plan))
			return !s->giving_up && !s->trigger.has_fired;
	return false;
}

static void read_drives(struct supervisor *s, enum drive_moment moment)
{
	vec_for_each(drive, &s->drives.list) {
		const uint64_t deadline_ns = monotonic_ns() + DRIVE_LOGS_NS;

		if (s->giving_up)
			return;
		drive_start_reading(&s->drives, &s->run, drive, moment);
		while (s->drives.task.alive && !s->giving_up && monotonic_ns() < deadline_ns)
			await_event(s, deadline_ns);
		task_abandon(&s->drives.task);
	}
}

/* Returns whether a thread is left running. */
static bool abandon_stuck_jobs(struct supervisor *s)
{
	bool stuck = task_abandon(&s->run.file_task);
	struct error err;

	/* No job that waits for one of these may start. */
	if (s->giving_up)
		stop_all_jobs(&s->run);
	error_format(&err, EINTR, "it had not stopped when the run was ended by a signal");
	for (struct job *job = s->run.stage; job < s->run.stage_end; job++) {
		if (!job->task.alive)
			continue;
		stuck |= task_abandon(&job->task);
		slot_fail(job->slot, &err);
		job_end(&s->launcher, job);
	}
	return stuck;
}

static void announce(const struct supervisor *s)
{
	FILE *out = s->request->out;
	unsigned threads = 0;

	vec_for_each(plan, &s->run.set->plans) {
		struct job_banner banner = {
			.name = plan->name,
			.group = plan->group,
			.rw = plan->rw_name,
			.engine = plan->engine->name,
			.iodepth = plan->iodepth,
			.kb_base = plan->style.kb_base,
			.has_clones = plan->clone_count > 1,
		};

		for_each_ddir(d) {
			banner.min_bs[d] = plan->workload.sizes[d].min;
			banner.max_bs[d] = plan->workload.sizes[d].max;
		}
		if (!plan->clone)
			report_banner(out, &banner);
		threads += plan->process.thread;
	}
	report_starting(out, threads, (unsigned)s->run.job_count - threads);
}

static int open_logs(struct supervisor *s, struct error *err)
{
	const struct task *log_task = &s->series.log_process.task;

	if (series_open(&s->series, &s->run, &s->request->logs, &s->request->name, err))
		return -1;
	while (log_task->alive && log_task->slot->state != JOB_READY) {
		const uint64_t deadline_ns = s->signal ? s->signal_ns + LAST_CHANCE_NS : NEVER;

		if (s->giving_up || monotonic_ns() >= deadline_ns) {
			series_abandon_opening(&s->series);
			return 0;
		}
		await_event(s, deadline_ns);
	}
	return series_check_opened(&s->series, err);
}

static void close_logs(struct supervisor *s, struct run_outcome *outcome)
{
	uint64_t deadline_ns = NEVER;

	series_finish(&s->series);
	while (s->series.log_process.task.alive && monotonic_ns() < deadline_ns) {
		if (s->giving_up || s->run.output_stalled)
			deadline_ns = min_u64(deadline_ns, monotonic_ns() + LAST_CHANCE_NS);
		await_event(s, deadline_ns);
	}
	series_close(&s->series, outcome->stuck, &outcome->error);
}

static void supervise(struct supervisor *s, struct run_outcome *outcome)
{
	steady_prepare(&s->run);
	heat_maps_prepare(&s->run);
	watchdog_prepare(&s->watchdog, &s->run);
	traces_prepare_recovery(&s->run);
	flows_prepare(s->run.pool, &s->run.shared, s->run.set, s->run.arena);
	if (s->request->report.formats & REPORT_NORMAL)
		announce(s);
	run_layout(s);
	drives_find(&s->drives, &s->run);
	read_drives(s, BEFORE_JOBS);
	disk_util_prepare(&s->disks);
	for (unsigned stage = 0; stage < s->run.set->stage_count && !s->giving_up; stage++)
		run_stage(s, stage);
	if (needs_sealing(s))
		run_file_task(s, seal_files);
	outcome->stuck = abandon_stuck_jobs(s) || s->launcher.has_lost_thread;
	if (s->reader_left)
		error_format(&outcome->error, EPIPE,
			     "the run was stopped, since nothing reads its report");
	traces_recover(&s->run);
	trigger_run_command(&s->trigger, &outcome->error);
	read_drives(s, AFTER_JOBS);
	close_logs(s, outcome);

	progress_finish(&s->progress, &s->run, s->request);
	collect_result(s, s->run.jobs, s->run.job_count, s->run.pool, &outcome->result);
	collect_drives(&s->drives, s->run.pool, &outcome->result);
	collect_environment(&s->run, s->cpu_times_at_start, s->run.pool, &outcome->result);
	for (size_t i = 0; i < s->run.job_count; i++)
		outcome->failed_jobs += s->run.jobs[i].slot->failed;
}

static void list_jobs(struct supervisor *s)
{
	s->run.due_ns = minima_new(s->run.pool, s->run.job_count);
	s->timeline.is_member = pool_new(s->run.pool, bool, s->run.job_count);
	launcher_init(&s->launcher, &s->run, &s->series);
	s->run.stage = s->run.stage_end = s->run.jobs =
		pool_new(s->run.pool, struct job, s->run.job_count);
	for (size_t i = 0; i < s->run.job_count; i++) {
		s->run.jobs[i].plan = &s->run.set->plans.items[i];
		s->run.jobs[i].slot = &s->run.arena->slots[i];
	}
}

/* Out of memory, the supervisor can make no report, but it leaves nothing behind. */
static void abandon_run(void *context, const struct error *err)
{
	const uint64_t deadline_ns = monotonic_ns() + GRACE_NS;
	const struct timespec pause = to_timespec(NS_PER_MS);
	struct supervisor *s = context;
	struct error ignored;

	(void)err;
	stop_all_jobs(&s->run);
	s->run.arena->stages_started = s->run.set->stage_count;
	futex_wake_all(&s->run.arena->stages_started);
	for (size_t i = 0; i <= s->run.job_count; i++) {
		struct task *task = i < s->run.job_count ? &s->run.jobs[i].task : &s->run.file_task;

		s->run.arena->slots[i].held = 0;
		futex_wake_all(&s->run.arena->slots[i].held);
		if (task->alive && !task->is_thread)
			kill(task->pid, SIGKILL);
		for (; task->alive && monotonic_ns() < deadline_ns; task_poll(task, true))
			nanosleep(&pause, NULL);
	}
	for (const struct job *job = s->run.jobs; job < s->run.jobs + s->run.job_count; job++)
		if (job->plan->file.unlink)
			layout_unlink(job->plan, job->slot->pid, &ignored);
	cgroups_remove(&s->cgroups);
}

int run_plans(struct pool *pool, const struct plan_set *set, const struct run_request *request,
	      struct run_outcome *outcome, struct error *err)
{
	struct supervisor *s = pool_new(pool, struct supervisor, 1);
	struct fatal_handler handler = { .run = abandon_run, .context = s };
	int status;

	*s = (struct supervisor){
		.run = { .pool = pool, .set = set, .job_count = set->plans.count },
		.timeline.run = &s->run,
		.disks.run = &s->run,
		.request = request,
		.start_ns = monotonic_ns(),
		.trigger = request->trigger,
		.next_status_ns = NEVER,
		.progress.next_ns = NEVER,
	};
	if (wants_progress(request) && !request->cluster_link)
		s->progress.next_ns = after_period(s->start_ns, request->progress_interval_ns);
	*outcome = (struct run_outcome){ 0 };
	s->signal_fd = signals_open(err);
	if (s->signal_fd < 0)
		return -1;
	if (arena_create(&s->run.arena, s->run.job_count + EXTRA_SLOTS, set->lock_count, err)) {
		close(s->signal_fd);
		return -1;
	}
	/* What the supervisor keeps for each job, and the results, must not slow each fork. */
	pool_share(pool, true);
	list_jobs(s);
	fatal_push(&handler);
	status = cgroups_create(pool, set, &s->cgroups, err) || open_logs(s, err)
			 ? -1
			 : idleness_start(pool, request->idle_mode, &s->idle_profiler, err);
	if (!status) {
		supervise(s, outcome);
		idleness_stop(s->idle_profiler);
	} else if (s->series.run) {
		close_logs(s, outcome);
	}
	pool_share(pool, false);
	fatal_pop();
	cgroups_remove(&s->cgroups);
	close(s->signal_fd);
	if (!outcome->stuck) {
		arena_destroy(s->run.arena);
		pool_free(&s->run.shared);
	}
	return status;
}
