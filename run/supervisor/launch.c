/* Starts and reaps the jobs of a stage, under wait_for, exitall and exit_on_io_done. */
#include "run/supervisor/launch.h"

#include "run/supervisor/heat_map.h"
#include "run/supervisor/sampling.h"
#include "run/worker/worker.h"
#include "sys/futex.h"

/* SIGCHLD does not name each child that ended, so all are polled, with this pause for each. */
#define REAPING_PAUSE_NS_EACH (20 * NS_PER_US)

struct launch_state {
	bool is_set_up;
	enum exit_scope stopped_scope; /* the widest around it that exitall has stopped */
	struct job *next_waiter, *next_process;
	/* Kept in a job's first copy. */
	unsigned set_up_copies, ended_copies;
	struct job *waiters; /* the first of those in its stage */
};

void launcher_init(struct launcher *l, struct run_state *run, struct run_series *series)
{
	*l = (struct launcher){ run, series,
				.states =
					pool_new(run->pool, struct launch_state, run->job_count) };
}

static struct launch_state *state_of(const struct launcher *l, const struct job *job)
{
	return &l->states[job - l->run->jobs];
}

static bool does_io(const struct job *job)
{
	return !(job->plan->engine->flags & ENGINE_BURNS_CPU);
}

void apply_exit_on_io_done(struct launcher *l)
{
	if (!l->any_with_io || l->left.unended_with_io)
		return;
	for (struct job *job = l->run->stage; job < l->run->stage_end; job++)
		if (job->plan->engine_traits.ends_with_io)
			slot_stop(job->slot);
}

/* The copies of a job that has waited start together, as those of a stage do. */
static void note_set_up(struct launcher *l, struct job *job)
{
	const struct plan *plan = job->plan;
	struct job *first = job - plan->clone;

	if (state_of(l, job)->is_set_up)
		return;
	state_of(l, job)->is_set_up = true;
	l->left.unready--;
	if (++state_of(l, first)->set_up_copies < plan->clone_count || !plan->control.waits)
		return;
	for (job = first; job < first + plan->clone_count; job++) {
		job->slot->held = 0;
		futex_wake_all(&job->slot->held);
	}
}

/* A job that only verifies fails if it was stopped before it began, unless by a signal. */
static void require_check(const struct launcher *l, const struct job *job)
{
	struct error err;

	if (!job->plan->verify.only_checks || job->plan->layout.only || job->slot->began_ns ||
	    l->run->arena->interrupted)
		return;
	error_format(&err, ECANCELED, "it was stopped before it had checked anything");
	slot_fail(job->slot, &err);
}

void job_end(struct launcher *l, struct job *job)
{
	const struct plan *plan = job->plan;
	struct job *first = job - plan->clone;

	job->ended = true;
	require_check(l, job);
	for (uint32_t i = 0; job->slot->locks_claimed && i < plan->workload.file_count; i++)
		l->run->arena->locks[plan->files[i].lock->index].is_orphaned = true;
	job->ended_ns = monotonic_ns();
	l->left.unended--;
	sampling_job_ended(l->run->pool, job);
	heat_map_take(l->run->pool, job, job->slot->end_ns ? job->slot->end_ns : job->ended_ns);
	series_job_ended(l->series, job);
	l->has_lost_thread |= job->task.is_lost;
	if (job->task.is_lost)
		stop_all_jobs(l->run);
	note_set_up(l, job);
	if (++state_of(l, first)->ended_copies == plan->clone_count)
		for (struct job *waiter = state_of(l, first)->waiters; waiter;
		     waiter = state_of(l, waiter)->next_waiter)
			job_tend_soon(l->run, waiter);
	if (does_io(job)) {
		l->left.unended_with_io--;
		apply_exit_on_io_done(l);
	}
}

static bool is_in_scope(const struct job *job, const struct job *other)
{
	return job->plan->control.exit_what > EXIT_GROUP || other->plan->group == job->plan->group;
}

/* A job's end counts from when it stops measuring, not from when it has tidied up. */
static void apply_exitall(struct launcher *l, struct job *job)
{
	const struct control_policy *control = &job->plan->control;
	const bool applies = control->exitall || (control->exitall_on_error && job->slot->failed);
	const enum exit_scope scope = applies ? control->exit_what : EXIT_NONE;
	const bool was_skipped = !job->slot->pid && !job->slot->failed;
	struct job *other = job;

	if (scope <= state_of(l, job)->stopped_scope || was_skipped ||
	    (!job->ended && job->slot->state < JOB_FINISHING))
		return;
	if (scope == EXIT_ALL)
		stop_all_jobs(l->run);
	while (other > l->run->stage && is_in_scope(job, other - 1))
		other--;
	for (; other < l->run->stage_end && is_in_scope(job, other); other++) {
		slot_stop(other->slot);
		state_of(l, other)->stopped_scope = scope;
	}
}

static void run_job(void *argument)
{
	const struct job *job = argument;

	worker_main(job->plan, job->task.arena);
}

static bool uses_output(const struct plan *plan)
{
	bool uses = plan->control.dumps_errors ||
		    (plan->recording_path && (paths_coincide(plan->recording_path, "/dev/stdout") ||
					      paths_coincide(plan->recording_path, "/dev/stderr")));

	for (uint32_t i = 0; i < plan->workload.file_count; i++)
		uses |= plan->files[i].is_standard || plan->files[i].target.kind == TARGET_STREAM;
	return uses;
}

static void launch(struct launcher *l, struct job *job)
{
	job->launched = true;
	l->left.unready++;
	job->slot->held = job->plan->control.waits;
	job->task = (struct task){ run_job,
				   job,
				   l->run->arena,
				   job->slot,
				   .name = job->plan->name,
				   .is_thread = job->plan->process.thread,
				   .may_be_abandoned =
					   job->slot->in_flight && !uses_output(job->plan) };
	if (job->slot->stop || job->slot->failed)
		return;
	series_job_launched(l->series, job);
	task_start(&job->task);
	if (job->task.alive && !job->task.is_thread) {
		state_of(l, job)->next_process = l->processes;
		l->processes = job;
	}
}

static bool may_launch(const struct launcher *l, const struct job *job)
{
	const struct job *waitee = &l->run->jobs[job->plan->control.waitee];

	return !job->plan->control.waits ||
	       state_of(l, waitee)->ended_copies == waitee->plan->clone_count;
}

void job_advance(struct launcher *l, struct job *job)
{
	if (!job->launched && may_launch(l, job))
		launch(l, job);
	if (job->launched && !job->task.alive && !job->ended)
		job_end(l, job);
	if (job->slot->state >= JOB_READY)
		note_set_up(l, job);
	apply_exitall(l, job);
}

void stage_begin(struct launcher *l, unsigned stage)
{
	struct run_state *run = l->run;
	const struct job *const last = run->jobs + run->job_count;

	for (run->stage = run->stage_end;
	     run->stage_end < last && run->stage_end->plan->stage == stage;) {
		struct job *job = run->stage_end++, *waitee = &run->jobs[job->plan->control.waitee];

		l->left.unended++;
		l->left.unended_with_io += does_io(job);
		l->any_with_io |= does_io(job);
		if (job->plan->control.waits) {
			state_of(l, job)->next_waiter = state_of(l, waitee)->waiters;
			state_of(l, waitee)->waiters = job;
		}
		job_tend_soon(l->run, job);
	}
	/* Processes first, so that a fork copies no thread's memory or held lock. */
	for (struct job *job = run->stage; job < run->stage_end; job++)
		if (!job->plan->process.thread)
			job_advance(l, job);
}

void reap_processes(struct launcher *l)
{
	size_t alive = 0;

	for (struct job **link = &l->processes, *job; (job = *link);) {
		task_poll(&job->task, true);
		if (job->task.alive) {
			link = &state_of(l, job)->next_process;
			alive++;
		} else {
			*link = state_of(l, job)->next_process;
			job_tend_soon(l->run, job);
		}
	}
	l->a_child_ended = false;
	l->next_reaping_ns = monotonic_ns() + alive * REAPING_PAUSE_NS_EACH;
}
