/* The order of a qualification: the write cache, then purge, preconditioning and rounds. */
#include "study/qualify/run.h"

#include <unistd.h>

#include "lib/clock.h"
#include "report/qualification/words.h"
#include "study/qualify/jobs.h"
#include "study/qualify/remarks.h"
#include "study/qualify/saved_run.h"
#include "sys/signals.h"

#define BAR_INTERVAL_NS (250 * NS_PER_MS)

/* Each step returns 0 to go on, or -1 after a failure or a signal. */
struct sequence {
	struct qualify_run *run;
	struct error *err;
	int signal_fd;
	struct study_progress progress;
	uint64_t start_ns; /* of the round or the preconditioning that the bar shows */
	uint64_t after_ns; /* what is left of that after the running job */
	int bar_width;
};

static void show_progress(void *context, const struct progress *progress)
{
	struct sequence *s = context;

	s->progress.spent_ns = monotonic_ns() - s->start_ns;
	s->progress.left_ns = add_saturating(progress->left_ns, s->after_ns);
	s->bar_width = report_study_progress(s->run->bar, &s->progress, s->bar_width);
}

static void erase_bar(struct sequence *s)
{
	if (!s->bar_width)
		return;
	fprintf(s->run->bar, "%*s\r", s->bar_width, "");
	fflush(s->run->bar);
	s->bar_width = 0;
}

static void tell(struct sequence *s, const struct pts_cycle *cycle, const char *text)
{
	struct pool pool = { 0 };

	erase_bar(s);
	if (s->run->log) {
		fprintf(s->run->log, "%s: %s\n", cycle_title(&pool, cycle), text);
		fflush(s->run->log);
	}
	pool_free(&pool);
}

/* A run takes its own signals. This finds those that came between two runs. */
static bool is_interrupted(struct sequence *s)
{
	for (int number; !s->run->signal && (number = signals_next(s->signal_fd));)
		if (number != SIGCHLD && number != SIGUSR1)
			s->run->signal = number;
	return s->run->signal;
}

static int judge_outcome(struct sequence *s, const struct study *study)
{
	const struct run_outcome *last = &study->last;
	const struct job_result *failed = result_failure(&last->result);

	s->run->signal = last->result.signal;
	s->run->is_stuck = last->stuck;
	if (failed)
		return fail(s->err, failed->error, "%s: %s", failed->name, failed->error_text);
	if (last->error.code || study->error.code)
		*s->err = last->error.code ? last->error : study->error;
	return study->is_complete ? 0 : -1;
}

static int run_job(struct sequence *s, const struct pts_cycle *cycle, struct qualify_job job,
		   struct pts_measurement *measurement)
{
	struct qualify_run *run = s->run;
	const struct qualification *q = run->q;
	const struct run_request request = {
		.out = stdout,
		.outlives_reader = true,
		.progress = run->bar,
		.show_progress = show_progress,
		.progress_context = s,
		.progress_interval_ns = max_u64(run->command->eta_interval_ns, BAR_INTERVAL_NS),
	};
	struct pool pool = { 0 };
	struct study study;
	int status;

	if (is_interrupted(s))
		return -1;
	s->progress.label = job.cycle ? cell_words(&pool, &job.cell) : "preconditioning";
	status = qualify_job_plan(&pool, run->command, run->drive->real_path, q, job,
				  pts_active_bytes(q->settings.class, q->device.capacity_bytes),
				  &study, s->err);
	if (!status &&
	    study.variants->set.plans.items->files->target.identity != run->drive->target.identity)
		status = fail(s->err, ESTALE, "%s is no longer the device of the plan",
			      run->drive->path);
	if (!status && !(status = study_run(&study, &request, s->err)))
		status = judge_outcome(s, &study);
	if (!status && job.cycle)
		*measurement = qualify_job_measurement(&study.last.result);
	qualify_keep_remarks(run->pool, run->q, &study.last.result, cycle_title(&pool, cycle));
	if (s->err->code)
		error_prepend(s->err, "%s: ", cycle_title(&pool, cycle));
	study_close(&study);
	if (!run->is_stuck)
		pool_free(&pool);
	return status;
}

static int save(struct sequence *s)
{
	return saved_run_write(s->run->saved_path, s->run->q, s->err);
}

static int prepare(struct sequence *s, struct pts_cycle *cycle)
{
	const enum purge_method purge = s->run->q->settings.purge;

	if (is_interrupted(s))
		return -1;
	if (purge != PURGE_NONE)
		tell(s, cycle, purge == PURGE_FORMAT ? "formatting" : "discarding");
	if (test_drive_purge(s->run->drive, purge, s->err))
		return -1;
	if (cycle->test->skips_preconditioning)
		return 0;
	tell(s, cycle, "preconditioning");
	s->progress = (struct study_progress){ .total = 1 };
	s->start_ns = monotonic_ns();
	s->after_ns = 0;
	if (run_job(s, cycle, PRECONDITIONING, NULL))
		return -1;
	cycle->is_preconditioned = true;
	return save(s);
}

static int run_round(struct sequence *s, struct pts_cycle *cycle)
{
	struct qualify_run *run = s->run;
	const size_t count = cycle->cells.count;
	struct pts_measurement *round = pool_new(run->pool, struct pts_measurement, count);
	struct pool pool = { 0 };

	s->start_ns = monotonic_ns();
	for (size_t i = 0; i < count; i++) {
		s->progress = (struct study_progress){ .done = i, .total = count };
		s->after_ns = (count - i - 1) * run->q->settings.cell_ns;
		if (run_job(s, cycle, (struct qualify_job){ cycle, cycle->cells.items[i] },
			    &round[i]))
			return -1;
	}
	*vec_push(run->pool, &cycle->rounds) = round;
	if (save(s))
		return -1;
	tell(s, cycle, last_round_words(&pool, cycle));
	pool_free(&pool);
	return 0;
}

static int run_cycles(struct sequence *s)
{
	for (struct pts_cycle *cycle; (cycle = qualification_next(s->run->q));)
		if ((!cycle->is_preconditioned && !cycle->rounds.count && prepare(s, cycle)) ||
		    run_round(s, cycle))
			return -1;
	return 0;
}

/* The old setting is saved first, so that --resume can restore it after a kill. */
static int set_write_cache(struct sequence *s)
{
	struct qualification *q = s->run->q;
	const struct test_drive *drive = s->run->drive;
	const bool changes = strcmp(drive->facts.write_cache, q->device.write_cache) != 0;

	if (changes && !*q->write_cache_to_restore)
		q->write_cache_to_restore = drive->facts.write_cache;
	if (save(s))
		return -1;
	return changes ? test_drive_set_write_cache(drive, q->device.write_cache, s->err) : 0;
}

static int restore_write_cache(const struct qualify_run *run, struct error *err)
{
	if (!*run->q->write_cache_to_restore || !run->drive->can_set_write_cache)
		return 0;
	return test_drive_set_write_cache(run->drive, run->q->write_cache_to_restore, err);
}

static void restore_before_exit(void *context, const struct error *cause)
{
	struct error ignored;

	(void)cause;
	restore_write_cache(context, &ignored);
}

int qualify_run(struct qualify_run *run, struct error *err)
{
	struct fatal_handler handler = { .run = restore_before_exit, .context = run };
	struct sequence s = { .run = run, .err = err };
	struct error late = { 0 };

	err->code = 0;
	s.signal_fd = signals_open(err);
	if (s.signal_fd < 0)
		return -1;
	fatal_push(&handler);
	if (!set_write_cache(&s))
		run_cycles(&s);
	fatal_pop();
	erase_bar(&s);
	close(s.signal_fd);
	if (*run->q->write_cache_to_restore && !restore_write_cache(run, &late)) {
		run->q->write_cache_to_restore = "";
		saved_run_write(run->saved_path, run->q, &late);
	}
	if (late.code && err->code)
		error_add_cause(err, late.text);
	else if (late.code)
		*err = late;
	return err->code ? -1 : 0;
}
