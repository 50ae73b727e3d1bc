/* main: reads the arguments, picks a mode, and sets the exit status. */
#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

#include "crc/speed.h"
#include "job/command.h"
#include "job/dry_run.h"
#include "job/guard.h"
#include "job/help.h"
#include "lib/clock.h"
#include "lib/version.h"
#include "run/idleness.h"
#include "run/log_row.h"
#include "run/run.h"

/* The status is the number of failed jobs; from 124 up, statuses are the shell's and timeout's. */
#define MOST_FAILURES_TOLD 123
#define EXIT_SIGNALLED 128
#define SHORTEST_PROGRESS_NS (250 * NS_PER_MS)

static bool wants_help(const struct command *command)
{
	return command->help || command->version || command->cmdhelp || command->enghelp ||
	       command->crctest;
}

static int print_help(struct pool *pool, const struct command *command, struct error *err)
{
	if (command->cmdhelp)
		return help_option(stdout, command->cmdhelp, err);
	if (command->enghelp)
		return help_engine(stdout, pool, command->enghelp, err);
	if (command->crctest)
		return checksum_speed_test(stdout, command->crctest, err);
	if (command->help)
		help_usage(stdout);
	else
		puts(BRIO_VERSION);
	return 0;
}

static int print_calibration(struct pool *pool, struct error *err)
{
	struct idle_profiler *profiler;

	if (idleness_start(pool, IDLE_CALIBRATE, &profiler, err))
		return -1;
	idleness_stop(profiler);
	report_idleness(stdout, idleness_read(pool, profiler));
	return 0;
}

static struct run_request run_request_of(const struct command *command, FILE *out)
{
	const unsigned asked = command->output_formats;
	/* A document on standard output must be all that is there. */
	const bool stdout_is_free = out != stdout || asked == OUTPUT_NORMAL;
	struct run_request request = {
		.out = out,
		.report.formats = (asked & OUTPUT_NORMAL ? REPORT_NORMAL : 0) |
				  (asked & OUTPUT_TERSE ? REPORT_TERSE : 0) |
				  (asked & OUTPUT_JSON ? REPORT_JSON : 0) |
				  (asked & OUTPUT_JSON_PLUS ? REPORT_JSON_BINS : 0),
		.report.terse_version = (unsigned)command->terse_version,
		.progress_interval_ns = max_u64(command->eta_interval_ns, SHORTEST_PROGRESS_NS),
		.progress_newline_ns = command->eta_newline_ns,
		.status_interval_ns = command->status_interval_ns,
		.idle_mode = command->idle_prof,
		.logs = run_logs_of(command),
		.trigger = { command->trigger_file, command->trigger_timeout_ns, command->trigger },
	};

	if (command->eta == ETA_ALWAYS ||
	    (command->eta == ETA_AUTO && stdout_is_free && isatty(STDOUT_FILENO)))
		request.progress = stdout;
	return request;
}

/* Many scripts take any byte on standard error for a failure. */
static void print_warnings(const struct plan_set *set, const struct run_request *request)
{
	FILE *out = isatty(STDERR_FILENO)		      ? stderr
		    : request->report.formats & REPORT_NORMAL ? request->out
							      : NULL;

	vec_for_each(warning, &set->warnings)
		if (out)
			fprintf(out, "brio: warning: %s\n", *warning);
}

static int exit_status_of(const struct run_outcome *outcome)
{
	const struct result *result = &outcome->result;

	for (size_t i = 0; outcome->failed_jobs && i < result->job_count; i++)
		if (result->jobs[i].error)
			fprintf(stderr, "brio: job %s: %s\n", result->jobs[i].name,
				result->jobs[i].error_text);
	if (outcome->error.code)
		fprintf(stderr, "brio: %s\n", outcome->error.text);
	return result->signal
		       ? EXIT_SIGNALLED
		       : (int)min_u64(max_u64(outcome->failed_jobs, outcome->error.code != 0),
				      MOST_FAILURES_TOLD);
}

static bool has_fatal_finding(const struct command *command, const struct result *result)
{
	for (size_t i = 0; i < result->finding_count; i++)
		vec_for_each(id, &command->fail_on_finding)
			if (!strcmp(*id, result->findings[i].id))
				return true;
	return false;
}

/* Jobs with many files need more than the customary soft limit of 1024. */
static void raise_file_limit(void)
{
	struct rlimit limit;

	if (!getrlimit(RLIMIT_NOFILE, &limit)) {
		limit.rlim_cur = limit.rlim_max;
		setrlimit(RLIMIT_NOFILE, &limit);
	}
}

/* Returns the exit status, or -1 with an error. */
static int run_jobs(struct pool *pool, const struct command *command, const struct plan_set *set,
		    struct error *err)
{
	FILE *out = command->output ? fopen(command->output, "we") : stdout;
	struct run_request request = run_request_of(command, out);
	struct run_outcome outcome = { 0 };
	int status = -1, code = 0;

	if (!out)
		return fail_errno(err, errno, "--output: cannot create %s", command->output);
	print_warnings(set, &request);
	if (!run_plans(pool, set, &request, &outcome, err)) {
		status = exit_status_of(&outcome);
		if (!status && has_fatal_finding(command, &outcome.result))
			status = 1;
		code = report_print(out, &request.report, &outcome.result);
	}
	if (out != stdout && fclose(out) && !code)
		code = errno;
	if (outcome.stuck)
		_exit(status);
	if (code)
		return fail_errno(err, code, "cannot write the report to %s",
				  command->output ? command->output : "standard output");
	return status;
}

static int run_command(struct pool *pool, int argc, char **argv, struct error *err)
{
	struct command command;
	struct plan_request request;
	struct plan_set set;
	int status;

	if (command_parse(pool, argc, argv, &command, err))
		return -1;
	if (wants_help(&command))
		return print_help(pool, &command, err);
	if (command.idle_prof == IDLE_CALIBRATE)
		return print_calibration(pool, err);
	if (command.inflate_log)
		return log_inflate(command.inflate_log, stdout, err);

	request = (struct plan_request){
		.readonly = command.readonly,
		.aux_path = command.aux_path,
		.skip_files = command.parse_only || command.showcmd,
	};
	if (plans_make(pool, &command.script, &request, &set, err))
		return -1;
	if (command.warnings_fatal && set.warnings.count)
		return fail(err, EINVAL, "%s (--warnings-fatal)", set.warnings.items[0]);
	if (command.showcmd)
		help_show_command(stdout, &command.script);
	if (request.skip_files)
		return 0;
	if (!set.plans.count)
		return fail(
			err, EINVAL,
			"no job was given: name a job file, or start one with --name; see --help");
	if (command.output && plans_check_output(&set, &command.script, command.output, err))
		return fail_within(err, "--output: ");
	if (logs_check_paths(&set, &command, err))
		return -1;
	status = guard_plans(pool, &set, !command.dry_run, err);
	if (command.dry_run)
		dry_run_print(stdout, &set);
	if (status || command.dry_run)
		return status;
	return run_jobs(pool, &command, &set, err);
}

int main(int argc, char **argv)
{
	struct pool pool = { 0 };
	struct error err;
	int status;

	clock_anchor();
	raise_file_limit();
	/* Both then come back as errors from the call that caused them. */
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
	/* It asks for a report, and until the run starts there is none. */
	signal(SIGUSR1, SIG_IGN);

	status = run_command(&pool, argc, argv, &err);
	if (!status && fflush(stdout))
		status = fail_errno(&err, errno, "cannot write to standard output");
	if (status < 0)
		fprintf(stderr, "brio: %s\n", err.text);
	pool_free(&pool);
	return status < 0 ? 1 : status;
}
