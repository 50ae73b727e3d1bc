/* What wakes the supervisor, and what it then does for the run and for each job. */
#include <poll.h>
#include <sys/eventfd.h>

#include "run/supervisor/sampling.h"
#include "run/supervisor/steady.h"
#include "run/supervisor/supervisor.h"
#include "sys/signals.h"
#include "sys/task.h"

/* Often enough for the disks' counters that wrap, and for the helper threads that end. */
#define KERNEL_SAMPLE_NS NS_PER_SEC
/* More than a busy machine keeps the supervisor waiting. */
#define LATE_WAKING_NS (500 * NS_PER_MS)

void ticks_begin(struct supervisor *s)
{
	const struct run_request *request = s->request;

	s->cpu_times_at_start = host_cpu_times();
	s->run.io_start_ns = s->progress.last_ns = monotonic_ns();
	s->run.monitor = monitor_begin(&s->run, &s->disks);
	s->next_status_ns = after_period(s->run.io_start_ns, request->status_interval_ns);
	if (wants_progress(request) || request->cluster_link)
		s->progress.next_ns =
			after_period(s->run.io_start_ns, request->progress_interval_ns);
}

static void print_status(struct supervisor *s)
{
	const struct cluster_link *cluster_link = s->request->cluster_link;
	struct pool pool = { 0 };
	struct result result;

	progress_end_line(s->request, &s->progress.line);
	collect_result(s, s->run.jobs, s->run.job_count, &pool, &result);
	if (cluster_link)
		cluster_link->take_status(cluster_link->context, &result);
	else
		report_print(s->request->out, &s->request->report, &result);
	pool_free(&pool);
}

/* Does what is due for the run as a whole. Returns when it is next needed. */
static uint64_t tick(struct supervisor *s, uint64_t now_ns)
{
	const struct run_request *request = s->request;
	uint64_t next_ns = min_u64(series_tick(&s->series, now_ns),
				   trigger_tick(&s->trigger, s->run.io_start_ns, now_ns));

	if (s->trigger.has_fired)
		stop_all_jobs(&s->run);
	next_ns = min_u64(next_ns, timeline_tick(&s->timeline, now_ns));
	next_ns = min_u64(next_ns, monitor_tick(s->run.monitor, now_ns));
	if (now_ns >= s->next_kernel_sample_ns) {
		disk_util_sample(&s->disks);
		helpers_sample_all();
		s->next_kernel_sample_ns = now_ns + KERNEL_SAMPLE_NS;
	}
	next_ns = min_u64(next_ns, s->next_kernel_sample_ns);
	if (now_ns >= s->progress.next_ns) {
		progress_tick(&s->progress, &s->run, request, now_ns);
		s->progress.next_ns =
			next_on_grid(s->progress.next_ns, request->progress_interval_ns, now_ns);
	}
	if (now_ns >= s->next_status_ns) {
		print_status(s);
		s->next_status_ns =
			next_on_grid(s->next_status_ns, request->status_interval_ns, now_ns);
	}
	return min_u64(next_ns, min_u64(s->progress.next_ns, s->next_status_ns));
}

/* Returns when the job is next due. */
static uint64_t tend(struct supervisor *s, struct job *job)
{
	uint64_t now_ns, next_ns;

	task_poll(&job->task, false);
	if (job >= s->run.stage && job < s->run.stage_end)
		job_advance(&s->launcher, job);
	timeline_note_state(&s->timeline, job);
	now_ns = monotonic_ns();
	next_ns = steady_tend(job, now_ns);
	next_ns = min_u64(next_ns, series_tend(&s->series, job, now_ns));
	next_ns = min_u64(next_ns, watchdog_tend(&s->watchdog, &s->run, job, now_ns));
	return min_u64(next_ns, sampling_tend(s->run.pool, job, now_ns));
}

/* A job can only wait for an earlier one, so one pass by index settles a whole chain. */
void tend_due_jobs(struct supervisor *s)
{
	const uint64_t now_ns = monotonic_ns();

	for (size_t i = 0; (i = minima_find(&s->run.due_ns, i, now_ns)) != SIZE_MAX; i++)
		minima_set(&s->run.due_ns, i, tend(s, &s->run.jobs[i]));
}

static void take_news(struct supervisor *s)
{
	eventfd_t count;

	eventfd_read(s->run.arena->wake_fd, &count);
	for (size_t i = 0; (i = arena_take_news(s->run.arena, i)) < s->run.job_count; i++)
		job_tend_soon(&s->run, &s->run.jobs[i]);
}

static void take_signal(struct supervisor *s, int signal)
{
	uint64_t now_ns = monotonic_ns();

	if (!s->signal) {
		s->signal = signal;
		s->signal_ns = now_ns;
		s->run.arena->interrupted = true;
		stop_all_jobs(&s->run);
	}
	s->giving_up |= now_ns - s->signal_ns > SAME_SIGNAL_NS;
}

static void take_signals(struct supervisor *s)
{
	for (int signal; (signal = signals_next(s->signal_fd));) {
		if (signal == SIGCHLD) {
			s->launcher.a_child_ended = true;
			task_poll(&s->run.file_task, true);
			task_poll(&s->drives.task, true);
			series_reap(&s->series);
		} else if (signal == SIGUSR1) {
			print_status(s);
		} else {
			take_signal(s, signal);
		}
	}
}

static void take_controller_requests(struct supervisor *s, struct cluster_link *cluster_link)
{
	eventfd_t count;

	eventfd_read(cluster_link->wake_fd, &count);
	if (cluster_link->signal && !s->signal)
		take_signal(s, cluster_link->signal);
	if (cluster_link->stop)
		stop_all_jobs(&s->run);
	s->giving_up |= cluster_link->give_up;
	if (atomic_exchange(&cluster_link->wants_status, false))
		print_status(s);
}

/* From these times a worker tells whether the run was suspended. */
static void post_deadline(struct arena *arena, uint64_t now_ns, uint64_t wake_ns)
{
	if (arena->supervisor_due_ns && now_ns >= arena->supervisor_due_ns)
		arena->supervisor_late_ns = now_ns;
	arena->supervisor_due_ns = add_saturating(max_u64(wake_ns, now_ns), LATE_WAKING_NS);
}

void await_event(struct supervisor *s, uint64_t deadline_ns)
{
	enum {
		SIGNALS,
		NEWS,
		READER,
		CONTROLLER,
		LOG_PROCESS,
		INTERVALS_READER
	};
	struct cluster_link *cluster_link = s->request->cluster_link;
	const uint64_t give_up_ns = s->signal && !s->giving_up ? s->signal_ns + GRACE_NS : NEVER;
	const uint64_t tick_ns = tick(s, monotonic_ns());
	const uint64_t jobs_ns =
		min_u64(minima_least(&s->run.due_ns),
			s->launcher.a_child_ended ? s->launcher.next_reaping_ns : NEVER);
	const uint64_t wake_ns =
		min_u64(min_u64(deadline_ns, give_up_ns), min_u64(tick_ns, jobs_ns));
	const bool watches_reader = !s->reader_left && !s->request->outlives_reader;
	struct pollfd fds[] = {
		[SIGNALS] = { s->signal_fd, POLLIN, 0 },
		[NEWS] = { s->run.arena->wake_fd, POLLIN, 0 },
		[READER] = { watches_reader ? fileno(s->request->out) : -1, 0, 0 },
		[CONTROLLER] = { cluster_link ? cluster_link->wake_fd : -1, POLLIN, 0 },
		[LOG_PROCESS] = { log_process_send(&s->series.log_process), POLLOUT, 0 },
		[INTERVALS_READER] = { series_send_intervals(&s->series), POLLOUT, 0 },
	};
	const uint64_t sleep_ns = monotonic_ns();
	const struct timespec timeout = to_timespec(sub_saturating(wake_ns, sleep_ns));

	post_deadline(s->run.arena, sleep_ns, wake_ns);
	ppoll(fds, ARRAY_SIZE(fds), wake_ns == NEVER ? NULL : &timeout, NULL);
	monitor_note_waking(s->run.monitor, max_u64(wake_ns, sleep_ns));
	if (fds[NEWS].revents)
		take_news(s);
	if (fds[READER].revents) {
		s->reader_left = true;
		stop_all_jobs(&s->run);
	}
	if (fds[SIGNALS].revents)
		take_signals(s);
	if (cluster_link && fds[CONTROLLER].revents)
		take_controller_requests(s, cluster_link);
	s->giving_up |= monotonic_ns() >= give_up_ns;

	task_poll(&s->run.file_task, false);
	if (s->launcher.a_child_ended && monotonic_ns() >= s->launcher.next_reaping_ns)
		reap_processes(&s->launcher);
	tend_due_jobs(s);
}
