/* The schedule of a run: layout, then stage after stage, until the end or a signal. */
#include "run/supervisor.h"

#include <errno.h>
#include <poll.h>

#include <sys/eventfd.h>

#include "lib/fatal.h"
#include "run/layout.h"
#include "sys/futex.h"
#include "sys/signals.h"

static void take_signal(struct supervisor *s, int signal)
{
	uint64_t now_ns = monotonic_ns();

	if (!s->signal) {
		s->signal = signal;
		s->signal_ns = now_ns;
		supervisor_stop_all(s);
	}
	s->giving_up |= now_ns - s->signal_ns > SAME_SIGNAL_NS;
}

/* Only those that say they are done cost a system call each, unless some other has died. */
static void reap_tasks(struct supervisor *s, bool a_child_ended)
{
	pid_t pid;

	task_poll(&s->chore, a_child_ended);
	for (struct job *job = s->stage; job < s->stage_end; job++)
		task_poll(&job->task, a_child_ended && job->slot->state == JOB_DONE);
	pid = a_child_ended ? task_next_ended() : 0;
	/* One that has ended in good order meanwhile has sent a signal, which brings another look.
	 */
	for (const struct job *job = s->stage; pid && job < s->stage_end; job++)
		if (job->task.alive && job->task.pid == pid && job->slot->state == JOB_DONE)
			return;
	for (struct job *job = s->stage; pid && job < s->stage_end; job++)
		task_poll(&job->task, true);
}

static void obey(struct supervisor *s, struct conductor *conductor)
{
	eventfd_t count;

	eventfd_read(conductor->wake_fd, &count);
	if (conductor->signal && !s->signal)
		take_signal(s, conductor->signal);
	if (conductor->stop)
		supervisor_stop_all(s);
	s->giving_up |= conductor->give_up;
	if (atomic_exchange(&conductor->wants_status, false))
		print_status(s);
}

/* Sleeps until a worker or the controller has news, a signal comes or something is due, and handles
 * that. */
static void await_event_until(struct supervisor *s, uint64_t deadline_ns)
{
	struct conductor *conductor = s->request->conductor;
	struct pollfd fds[] = { { s->signal_fd, POLLIN, 0 },
				{ s->arena->wake_fd, POLLIN, 0 },
				{ s->reader_left ? -1 : fileno(s->request->out), 0, 0 },
				{ conductor ? conductor->wake_fd : -1, POLLIN, 0 } };
	uint64_t give_up_ns = s->signal ? s->signal_ns + GRACE_NS : NEVER;
	uint64_t steady_ns = min_u64(steady_tick(s, monotonic_ns()), deadline_ns);
	uint64_t wake_ns = min_u64(monitor_tick(s, monotonic_ns()), min_u64(steady_ns, give_up_ns));
	struct timespec timeout = to_timespec(sub_saturating(wake_ns, monotonic_ns()));

	bool a_child_ended = false;
	eventfd_t count;

	ppoll(fds, ARRAY_SIZE(fds), wake_ns == NEVER ? NULL : &timeout, NULL);
	if (fds[1].revents)
		eventfd_read(s->arena->wake_fd, &count);
	if (fds[2].revents) {
		s->reader_left = true;
		supervisor_stop_all(s);
	}
	for (int signal; fds[0].revents && (signal = signals_next(s->signal_fd));) {
		if (signal == SIGCHLD)
			a_child_ended = true;
		else if (signal == SIGUSR1)
			print_status(s);
		else
			take_signal(s, signal);
	}
	if (conductor && fds[3].revents)
		obey(s, conductor);
	s->giving_up |= monotonic_ns() >= give_up_ns;

	reap_tasks(s, a_child_ended);
	stage_advance(s);
}

static void await_event(struct supervisor *s)
{
	await_event_until(s, NEVER);
}

/* Waits for the other hosts, if there are any. */
static void meet(struct supervisor *s, unsigned stage, enum meeting kind)
{
	const struct conductor *conductor = s->request->conductor;
	const unsigned meeting = stage * MEETINGS_PER_STAGE + kind;

	if (!conductor || s->signal)
		return;
	conductor->arrive(conductor->context, meeting);
	while (!s->signal && !s->giving_up && !(conductor->stop && s->all_stopped)) {
		const uint64_t go_ns =
			conductor->meetings_over > meeting ? conductor->go_ns : NEVER;

		if (monotonic_ns() >= go_ns)
			return;
		await_event_until(s, go_ns);
	}
}

/* One job after another, so that their files do not interleave on the disk. */
static void lay_out_all(void *argument)
{
	const struct supervisor *s = argument;

	for (size_t i = 0; i < s->job_count; i++)
		layout_files(s->jobs[i].plan, s->jobs[i].slot, false);
}

/* Its slot is the one after the jobs'. */
static const struct slot *run_chore(struct supervisor *s, void (*body)(void *))
{
	struct slot *slot = &s->arena->slots[s->job_count];

	slot->state = JOB_PENDING;
	slot->failed = false;
	s->chore = (struct task){ body,
				  s,
				  s->arena,
				  slot,
				  .is_thread = s->jobs->plan->process.thread && !s->watches_stalls,
				  .may_be_abandoned = s->watches_stalls };
	task_start(&s->chore);
	while (s->chore.alive && !s->giving_up)
		await_event(s);
	s->has_lost_thread |= s->chore.is_lost;
	return slot;
}

static void run_layout(struct supervisor *s)
{
	const struct slot *slot;
	bool needed = false;

	for (size_t i = 0, files; i < s->job_count; i++) {
		uint64_t bytes = plan_layout_bytes(s->jobs[i].plan, &files);

		if (files && (s->request->report.formats & REPORT_NORMAL))
			report_layout(s->request->out, s->jobs[i].plan->name, files, bytes);
		needed |= files;
	}
	fflush(s->request->out);
	if (!needed)
		return;
	slot = run_chore(s, lay_out_all);
	for (size_t i = 0; i < s->job_count; i++) {
		if (slot->failed)
			slot_fail(s->jobs[i].slot, &slot->error);
		if (s->jobs[i].slot->failed && s->jobs[i].plan->failure_stops_all)
			supervisor_stop_all(s);
	}
}

static void remove_files(void *argument)
{
	const struct supervisor *s = argument;

	for (const struct job *job = s->stage; job < s->stage_end; job++)
		if (job->plan->file.unlink && !job->is_stalled)
			layout_remove(job->plan, job->slot);
}

static bool stage_has_reached(const struct supervisor *s, enum job_state state)
{
	for (const struct job *job = s->stage; job < s->stage_end; job++)
		if (job->task.alive && (state == JOB_DONE || job->slot->state < state))
			return false;
	return true;
}

/* Files are removed when the whole stage has ended, since its jobs may share them. */
static void run_stage(struct supervisor *s, unsigned stage)
{
	const struct job *const last = s->jobs + s->job_count;
	bool removes_files = false;

	meet(s, stage, MEET_TO_SET_UP);
	for (s->stage = s->stage_end; s->stage_end < last && s->stage_end->plan->stage == stage;)
		removes_files |= s->stage_end++->plan->file.unlink;
	stage_advance(s);
	while (!s->giving_up && !s->signal && !stage_has_reached(s, JOB_READY))
		await_event(s);
	meet(s, stage, MEET_TO_START);
	if (!stage) {
		monitor_begin(s);
		idleness_begin(s->idle_profiler);
	}
	s->arena->stages_started = stage + 1;
	futex_wake_all(&s->arena->stages_started);
	while (!s->giving_up && !stage_has_reached(s, JOB_DONE))
		await_event(s);
	meet(s, stage, MEET_TO_TIDY);
	/* With no task to be had, it is better to risk a stall here than to leave the files. */
	if (removes_files && !s->giving_up && run_chore(s, remove_files)->failed)
		remove_files(s);
}

/* Returns whether a thread is left running. */
static bool abandon_stragglers(struct supervisor *s)
{
	bool stuck = s->chore.alive && !task_kill(&s->chore);
	struct error err;

	error_format(&err, EINTR, "it had not stopped when the run was ended by a signal");
	for (struct job *job = s->stage; job < s->stage_end; job++) {
		if (!job->task.alive)
			continue;
		stuck |= !task_kill(&job->task);
		slot_fail(job->slot, &err);
		job_end(s, job);
	}
	return stuck;
}

static void announce(const struct supervisor *s)
{
	FILE *out = s->request->out;
	unsigned threads = 0;

	vec_for_each(plan, &s->set->plans) {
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
	report_starting(out, threads, (unsigned)s->job_count - threads);
}

static void supervise(struct supervisor *s, struct run_outcome *outcome)
{
	steady_prepare(s);
	stalls_prepare(s);
	salvage_prepare(s);
	if (s->request->report.formats & REPORT_NORMAL)
		announce(s);
	run_layout(s);
	for (unsigned stage = 0; stage < s->set->stage_count && !s->giving_up; stage++)
		run_stage(s, stage);
	outcome->stuck = abandon_stragglers(s) || s->has_lost_thread;
	if (s->reader_left)
		error_format(&outcome->error, EPIPE,
			     "the run was stopped, since nothing reads its report");
	salvage_traces(s);
	trigger_run_command(&s->trigger, &outcome->error);
	while (!series_finish(s) && !s->giving_up && !s->output_stalled)
		await_event(s);
	series_close(s, outcome);

	progress_end_line(s->request, &s->progress.line);
	/* Results are kept, and must not slow the forks of later runs. */
	pool_share(s->pool, true);
	collect_result(s, s->pool, &outcome->result);
	collect_environment(s, s->pool, &outcome->result);
	pool_share(s->pool, false);
	for (size_t i = 0; i < s->job_count; i++)
		outcome->failed_jobs += s->jobs[i].slot->failed;
}

static void list_jobs(struct supervisor *s)
{
	s->stage = s->stage_end = s->jobs = pool_new(s->pool, struct job, s->job_count);
	for (size_t i = 0; i < s->job_count; i++) {
		s->jobs[i].plan = &s->set->plans.items[i];
		s->jobs[i].slot = &s->arena->slots[i];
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
	supervisor_stop_all(s);
	s->arena->stages_started = s->set->stage_count;
	futex_wake_all(&s->arena->stages_started);
	for (size_t i = 0; i <= s->job_count; i++) {
		struct task *task = i < s->job_count ? &s->jobs[i].task : &s->chore;

		s->arena->slots[i].held = 0;
		futex_wake_all(&s->arena->slots[i].held);
		if (task->alive)
			task_kill(task);
		for (; task->alive && monotonic_ns() < deadline_ns; task_poll(task, true))
			nanosleep(&pause, NULL);
	}
	for (const struct job *job = s->jobs; job < s->jobs + s->job_count; job++)
		if (job->plan->file.unlink)
			layout_unlink(job->plan, job->slot->pid, &ignored);
	cgroups_remove(s);
}

int run_plans(struct pool *pool, const struct plan_set *set, const struct run_request *request,
	      struct run_outcome *outcome, struct error *err)
{
	struct supervisor *s = pool_new(pool, struct supervisor, 1);
	struct fatal_handler handler = { .run = abandon_run, .context = s };
	sigset_t signals;
	int status;

	*s = (struct supervisor){
		.pool = pool,
		.set = set,
		.request = request,
		.job_count = set->plans.count,
		.start_ns = monotonic_ns(),
		.trigger = request->trigger,
		.next_status_ns = NEVER,
		.progress.next_ns = NEVER,
	};
	*outcome = (struct run_outcome){ 0 };
	s->signal_fd = signals_open(&signals, err);
	if (s->signal_fd < 0)
		return -1;
	if (arena_create(&s->arena, s->job_count + 1, set->lock_count, err)) {
		close(s->signal_fd);
		return -1;
	}
	list_jobs(s);
	fatal_push(&handler);
	if (cgroups_create(s, err) || series_open(s, err)) {
		fatal_pop();
		cgroups_remove(s);
		close(s->signal_fd);
		arena_destroy(s->arena);
		return -1;
	}
	/* They stay blocked afterwards, so that the echo of a signal cannot cut the report short.
	 */
	pthread_sigmask(SIG_BLOCK, &signals, NULL);
	status = idleness_start(pool, request->idle_mode, &s->idle_profiler, err);
	if (!status) {
		supervise(s, outcome);
		idleness_stop(s->idle_profiler);
	}
	fatal_pop();
	cgroups_remove(s);
	close(s->signal_fd);
	if (!outcome->stuck)
		arena_destroy(s->arena);
	return status;
}
