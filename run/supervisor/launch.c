/* The order within a stage: which job waits for which, and whose end stops whom. */
#include "run/supervisor/supervisor.h"
#include "run/worker/worker.h"
#include "sys/futex.h"

void supervisor_stop_all(struct supervisor *s)
{
	for (size_t i = 0; i < s->job_count && !s->all_stopped; i++)
		slot_stop(s->jobs[i].slot);
	s->all_stopped = true;
}

static bool does_io(const struct job *job)
{
	return !(job->plan->engine->flags & ENGINE_BURNS_CPU);
}

static void apply_exit_on_io_done(struct supervisor *s)
{
	if (!s->any_with_io || s->left.unended_with_io)
		return;
	for (struct job *job = s->stage; job < s->stage_end; job++)
		if (job->plan->engine_traits.ends_with_io)
			slot_stop(job->slot);
}

/* The copies of a job that has waited start together, as those of a stage do. */
static void note_set_up(struct supervisor *s, struct job *job)
{
	const struct plan *plan = job->plan;
	struct job *first = job - plan->clone;

	if (job->is_set_up)
		return;
	job->is_set_up = true;
	s->left.unready--;
	if (++first->set_up_copies < plan->clone_count || !plan->control.waits)
		return;
	for (job = first; job < first + plan->clone_count; job++) {
		job->slot->held = 0;
		futex_wake_all(&job->slot->held);
	}
}

/* To check is all that such a job is for, so it does not pass by being left out. */
static void require_check(const struct supervisor *s, const struct job *job)
{
	struct error err;

	if (!job->plan->verify.only_checks || job->plan->layout.only || job->slot->began_ns ||
	    s->signal)
		return;
	error_format(&err, ECANCELED, "it was stopped before it had checked anything");
	slot_fail(job->slot, &err);
}

void job_end(struct supervisor *s, struct job *job)
{
	const struct plan *plan = job->plan;
	struct job *first = job - plan->clone;

	job->ended = true;
	require_check(s, job);
	for (uint32_t i = 0; job->slot->locks_claimed && i < plan->workload.file_count; i++)
		s->arena->locks[plan->files[i].lock].is_orphaned = true;
	job->ended_ns = monotonic_ns();
	s->left.unended--;
	monitor_job_ended(job);
	series_job_ended(s, job);
	s->has_lost_thread |= job->task.is_lost;
	if (job->task.is_lost)
		supervisor_stop_all(s);
	note_set_up(s, job);
	if (++first->ended_copies == plan->clone_count)
		for (struct job *waiter = first->waiters; waiter; waiter = waiter->next_waiter)
			job_tend_soon(s, waiter);
	if (does_io(job)) {
		s->left.unended_with_io--;
		apply_exit_on_io_done(s);
	}
}

static bool is_in_scope(const struct job *job, const struct job *other)
{
	return job->plan->control.exit_what > EXIT_GROUP || other->plan->group == job->plan->group;
}

/* A job's end counts from when it stops measuring, not from when it has tidied up. */
static void apply_exitall(struct supervisor *s, struct job *job)
{
	const struct control_policy *control = &job->plan->control;
	const bool applies = control->exitall || (control->exitall_on_error && job->slot->failed);
	const enum exit_scope scope = applies ? control->exit_what : EXIT_NONE;
	const bool was_skipped = !job->slot->pid && !job->slot->failed;
	struct job *other = job;

	if (scope <= job->stopped_scope || was_skipped ||
	    (!job->ended && job->slot->state < JOB_FINISHING))
		return;
	if (scope == EXIT_ALL)
		supervisor_stop_all(s);
	while (other > s->stage && is_in_scope(job, other - 1))
		other--;
	for (; other < s->stage_end && is_in_scope(job, other); other++) {
		slot_stop(other->slot);
		other->stopped_scope = scope;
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

static void launch(struct supervisor *s, struct job *job)
{
	job->launched = true;
	s->left.unready++;
	job->slot->held = job->plan->control.waits;
	job->task = (struct task){ run_job,
				   job,
				   s->arena,
				   job->slot,
				   .name = job->plan->name,
				   .is_thread = job->plan->process.thread,
				   .may_be_abandoned =
					   job->slot->in_flight && !uses_output(job->plan) };
	if (job->slot->stop || job->slot->failed)
		return;
	series_job_launched(s, job);
	task_start(&job->task);
	if (job->task.alive && !job->task.is_thread) {
		job->next_process = s->processes;
		s->processes = job;
	}
}

static bool may_launch(const struct supervisor *s, const struct job *job)
{
	const struct job *waitee = &s->jobs[job->plan->control.waitee];

	return !job->plan->control.waits || waitee->ended_copies == waitee->plan->clone_count;
}

void job_advance(struct supervisor *s, struct job *job)
{
	if (!job->launched && may_launch(s, job))
		launch(s, job);
	if (job->launched && !job->task.alive && !job->ended)
		job_end(s, job);
	if (job->slot->state >= JOB_READY)
		note_set_up(s, job);
	apply_exitall(s, job);
}

void stage_begin(struct supervisor *s, unsigned stage)
{
	const struct job *const last = s->jobs + s->job_count;

	for (s->stage = s->stage_end; s->stage_end < last && s->stage_end->plan->stage == stage;) {
		struct job *job = s->stage_end++, *waitee = &s->jobs[job->plan->control.waitee];

		s->left.unended++;
		s->left.unended_with_io += does_io(job);
		s->any_with_io |= does_io(job);
		if (job->plan->control.waits) {
			job->next_waiter = waitee->waiters;
			waitee->waiters = job;
		}
		job_tend_soon(s, job);
	}
	/* Processes first, so that their forks copy no thread's memory, nor a lock that one holds.
	 */
	for (struct job *job = s->stage; job < s->stage_end; job++)
		if (!job->plan->process.thread)
			job_advance(s, job);
	tend_due_jobs(s);
	apply_exit_on_io_done(s);
}
