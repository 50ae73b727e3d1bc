/* brio qualify: the checks, the plan and consent, then the run and its report. */
#include <unistd.h>

#include "cli/outputs.h"
#include "cli/subcommands.h"
#include "job/check/consent.h"
#include "job/check/guard.h"
#include "report/qualification/text.h"
#include "report/qualification/words.h"
#include "report/units.h"
#include "study/capacity.h"
#include "study/qualify/jobs.h"
#include "study/qualify/run.h"
#include "study/qualify/saved_run.h"
#include "study/qualify/setup.h"

struct qualify {
	struct pool *pool;
	const struct command *command;
	struct outputs outputs;
	struct test_drive drive;
	struct qualification q;
	const char *saved_path;
	text_list losses; /* what the guard found on the device */
};

/* An engine with targets of its own would take the device's path for something else. */
static int check_engine(const struct qualify *c, const struct plan *plan, struct error *err)
{
	if (!(plan->engine->flags & (ENGINE_NO_FILES | ENGINE_NO_DATA | ENGINE_ON_PATHS)) &&
	    plan->files[0].target.identity == c->drive.target.identity)
		return 0;
	return fail(err, EINVAL,
		    "--ioengine=%s does not read and write %s, so it cannot qualify it",
		    c->q.settings.engine, c->drive.path);
}

/* Plans a write over the whole device, which is what a purge is to the guard. */
static int check_device(struct qualify *c, struct error *err)
{
	struct study study;
	int status = qualify_job_plan(c->pool, c->command, c->drive.real_path, &c->q,
				      PRECONDITIONING, c->drive.target.bytes, &study, err);

	if (!status) {
		struct variant *v = study.variants;

		if (check_engine(c, v->set.plans.items, err) ||
		    outputs_check_jobs(&c->outputs, &v->set, &v->script, err) ||
		    guard_plans(c->pool, &v->set, c->command->signature_answer, err))
			status = -1;
		c->losses = v->set.questions;
		qualify_list_departures(c->pool, &c->drive, v->set.plans.items, &c->q);
	}
	study_close(&study);
	return status;
}

/* A cell that cannot run must not be found after the purge. */
static int check_cells(const struct qualify *c, struct error *err)
{
	const struct qualification *q = &c->q;
	const uint64_t range_bytes = pts_active_bytes(q->settings.class, q->device.capacity_bytes);
	int status = 0;

	vec_for_each(cycle, &q->cycles)
		for (size_t i = 0; !status && i < cycle->cells.count; i++) {
			const struct qualify_job job = { cycle, cycle->cells.items[i] };
			struct pool pool = { 0 };
			struct study study;

			status = qualify_job_plan(&pool, c->command, c->drive.real_path, q, job,
						  range_bytes, &study, err);
			study_close(&study);
			pool_free(&pool);
		}
	return status;
}

static int check_saved_path(struct qualify *c, struct error *err)
{
	struct target target;
	int code;

	c->saved_path = saved_run_path(c->pool, c->command->aux_path, c->drive.path);
	for (unsigned kind = 0; kind < OUTPUT_KINDS; kind++)
		if (paths_coincide(c->saved_path, c->outputs.of[kind].path))
			return fail(err, EINVAL, "--%s: %s is where the rounds are saved",
				    c->outputs.of[kind].flag, c->saved_path);
	if (target_probe(c->saved_path, &target, err))
		return -1;
	code = obstacle_to_writing(c->saved_path, &target);
	return code ? fail_errno(err, code, "cannot save the rounds in %s (--aux-path moves it)",
				 c->saved_path)
		    : 0;
}

static int take_up_saved_run(struct qualify *c, struct error *err)
{
	const struct pts_cycle *cycle;

	if (!c->command->resume)
		return saved_run_check_replaceable(c->pool, c->saved_path, err);
	if (saved_run_resume(c->pool, c->saved_path, &c->q, err))
		return -1;
	c->q.device.path = c->drive.path;
	cycle = qualification_next(&c->q);
	if (cycle && (cycle->is_preconditioned || cycle->rounds.count))
		text_list_add(
			c->pool, &c->q.departures,
			pool_printf(
				c->pool,
				"%s: the run was stopped and resumed before round %zu; the method has no pause.",
				cycle_title(c->pool, cycle), cycle->rounds.count + 1));
	return 0;
}

/* Nothing may mix with a JSON report, and many scripts take standard error for a failure. */
static FILE *message_stream(const struct command *command)
{
	if (command->dry_run || command->output || command->output_formats == REPORT_NORMAL)
		return stdout;
	return isatty(STDERR_FILENO) || !command->yes || command->eta == ETA_ALWAYS ? stderr : NULL;
}

static int get_consent(struct qualify *c, struct error *err)
{
	FILE *out = message_stream(c->command);
	char *question = pool_printf(c->pool, "%s has %s of data", c->drive.path,
				     size_label(c->drive.target.bytes).text);

	if (out) {
		print_qualification_plan(out, &(struct qualification_plan){
						      .q = &c->q,
						      .device_bytes = c->drive.target.bytes,
						      .losses = c->losses,
						      .write_cache_now = c->drive.facts.write_cache,
						      .saved_path = c->saved_path,
						      .replaces_file = !c->command->resume &&
								       !access(c->saved_path, F_OK),
					      });
		fflush(out);
	}
	if (c->command->yes || c->command->dry_run ||
	    !consent_ask(&(text_list){ &question, 1, 1 }, false, err))
		return 0;
	if (err->code != EPERM)
		return -1;
	return fail(
		err, EPERM,
		"qualify would destroy all data on %s, and there is no terminal to ask at; to go on, add --yes",
		c->drive.path);
}

/* The rounds that were finished are reported, however the run ends. */
static int run_and_report(struct qualify *c, struct error *err)
{
	const struct command *command = c->command;
	FILE *log = command->eta == ETA_NEVER ? NULL : message_stream(command);
	struct qualify_run run = {
		c->pool,
		command,
		&c->q,
		&c->drive,
		c->saved_path,
		.log = log,
		.bar = log && (isatty(fileno(log)) || command->eta == ETA_ALWAYS) ? log : NULL,
	};
	struct error failure;
	int status = 0;

	capacity_shrink_threads();
	if (c->drive.fd >= 0 && qualify_run(&run, &failure)) {
		print_text_line(stderr, "brio: %s", failure.text);
		status = EXIT_ERROR;
	}
	if (outputs_finish(&c->outputs, &(struct page){ .qualification = &c->q }, err)) {
		fprintf(stderr, "brio: %s\n", err->text);
		status = EXIT_ERROR;
	}
	if (qualification_next(&c->q) && !access(c->saved_path, F_OK))
		print_text_line(
			stderr,
			"brio: the run is saved in %s; to continue, add --resume to the same command",
			c->saved_path);
	status = run.signal ? EXIT_SIGNALLED : status;
	/* A thread that has not stopped may be using the pool. */
	if (run.is_stuck)
		_exit(status);
	return status;
}

int mode_qualify(struct pool *pool, const struct command *command, struct error *err)
{
	struct qualify c = { pool, command, .outputs = outputs_of(command) };
	bool has_work;
	int status;

	if (test_drive_inspect(pool, command->operands.items[0], &c.drive, err) ||
	    test_drive_check_idle(pool, &c.drive, err) ||
	    qualify_set_up(pool, command, &c.drive, &c.q, err) || check_device(&c, err) ||
	    check_cells(&c, err) || check_saved_path(&c, err) || take_up_saved_run(&c, err))
		return -1;
	has_work = qualification_next(&c.q) || *c.q.write_cache_to_restore;
	if ((has_work || command->dry_run) && get_consent(&c, err))
		return -1;
	if (command->dry_run)
		return 0;
	status = (has_work && test_drive_hold(pool, &c.drive, err)) || outputs_open(&c.outputs, err)
			 ? -1
			 : run_and_report(&c, err);
	test_drive_release(&c.drive);
	return status;
}
