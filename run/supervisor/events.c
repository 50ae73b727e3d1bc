/* What wakes the supervisor, and which jobs it then tends. */
#include <poll.h>
#include <sys/eventfd.h>

#include "run/supervisor/supervisor.h"
#include "sys/signals.h"

/* SIGCHLD does not name every child that has ended, so each is asked. This bounds that work's share
 * of the time. */
#define REAPING_PAUSE_NS_EACH (20 * NS_PER_US)

void job_tend_soon(struct supervisor *s, const struct job *job)
{
	minima_set(&s->due_ns, (size_t)(job - s->jobs), 0);
}

/* Returns when the job is next due. */
static uint64_t tend(struct supervisor *s, struct job *job)
{
	uint64_t now_ns, next_ns;

	task_poll(&job->task, false);
	if (job >= s->stage && job < s->stage_end)
		job_advance(s, job);
	timeline_note_state(s, job);
	now_ns = monotonic_ns();
	next_ns = steady_tend(job, now_ns);
	next_ns = min_u64(next_ns, series_tend(s, job, now_ns));
	next_ns = min_u64(next_ns, watchdog_tend(s, job, now_ns));
	return min_u64(next_ns, monitor_tend(job, now_ns));
}

/* A job can only wait for an earlier one, so one pass in order settles a whole chain. */
void tend_due_jobs(struct supervisor *s)
{
	const uint64_t now_ns = monotonic_ns();

	for (size_t i = 0; (i = minima_find(&s->due_ns, i, now_ns)) != SIZE_MAX; i++)
		minima_set(&s->due_ns, i, tend(s, &s->jobs[i]));
}

static void take_news(struct supervisor *s)
{
	eventfd_t count;

	eventfd_read(s->arena->wake_fd, &count);
	for (size_t i = 0; (i = arena_take_news(s->arena, i)) < s->job_count; i++)
		job_tend_soon(s, &s->jobs[i]);
}

static void reap_processes(struct supervisor *s)
{
	size_t alive = 0;

	for (struct job **link = &s->processes, *job; (job = *link);) {
		task_poll(&job->task, true);
		if (job->task.alive) {
			link = &job->next_process;
			alive++;
		} else {
			*link = job->next_process;
			job_tend_soon(s, job);
		}
	}
	s->a_child_ended = false;
	s->next_reaping_ns = monotonic_ns() + alive * REAPING_PAUSE_NS_EACH;
}

static void take_signal(struct supervisor *s, int signal)
{
	uint64_t now_ns = monotonic_ns();

	if (!s->signal) {
		s->signal = signal;
		s->signal_ns = now_ns;
		s->arena->interrupted = true;
		supervisor_stop_all(s);
	}
	s->giving_up |= now_ns - s->signal_ns > SAME_SIGNAL_NS;
}

static void take_signals(struct supervisor *s)
{
	for (int signal; (signal = signals_next(s->signal_fd));) {
		if (signal == SIGCHLD) {
			s->a_child_ended = true;
			task_poll(&s->file_task, true);
			series_reap(s);
		} else if (signal == SIGUSR1) {
			print_status(s);
		} else {
			take_signal(s, signal);
		}
	}
}

static void obey(struct supervisor *s, struct cluster_link *cluster_link)
{
	eventfd_t count;

	eventfd_read(cluster_link->wake_fd, &count);
	if (cluster_link->signal && !s->signal)
		take_signal(s, cluster_link->signal);
	if (cluster_link->stop)
		supervisor_stop_all(s);
	s->giving_up |= cluster_link->give_up;
	if (atomic_exchange(&cluster_link->wants_status, false))
		print_status(s);
}

void await_event(struct supervisor *s, uint64_t deadline_ns)
{
	enum {
		SIGNALS,
		NEWS,
		READER,
		CONTROLLER,
		LOG_PROCESS
	};
	struct cluster_link *cluster_link = s->request->cluster_link;
	const uint64_t give_up_ns = s->signal && !s->giving_up ? s->signal_ns + GRACE_NS : NEVER;
	const uint64_t tick_ns = monitor_tick(s, monotonic_ns());
	const uint64_t jobs_ns =
		min_u64(minima_least(&s->due_ns), s->a_child_ended ? s->next_reaping_ns : NEVER);
	const uint64_t wake_ns =
		min_u64(min_u64(deadline_ns, give_up_ns), min_u64(tick_ns, jobs_ns));
	struct pollfd fds[] = {
		[SIGNALS] = { s->signal_fd, POLLIN, 0 },
		[NEWS] = { s->arena->wake_fd, POLLIN, 0 },
		[READER] = { s->reader_left ? -1 : fileno(s->request->out), 0, 0 },
		[CONTROLLER] = { cluster_link ? cluster_link->wake_fd : -1, POLLIN, 0 },
		[LOG_PROCESS] = { series_send(s), POLLOUT, 0 },
	};
	const struct timespec timeout = to_timespec(sub_saturating(wake_ns, monotonic_ns()));

	ppoll(fds, ARRAY_SIZE(fds), wake_ns == NEVER ? NULL : &timeout, NULL);
	if (fds[NEWS].revents)
		take_news(s);
	if (fds[READER].revents) {
		s->reader_left = true;
		supervisor_stop_all(s);
	}
	if (fds[SIGNALS].revents)
		take_signals(s);
	if (cluster_link && fds[CONTROLLER].revents)
		obey(s, cluster_link);
	s->giving_up |= monotonic_ns() >= give_up_ns;

	task_poll(&s->file_task, false);
	if (s->a_child_ended && monotonic_ns() >= s->next_reaping_ns)
		reap_processes(s);
	tend_due_jobs(s);
}
