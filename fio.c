/* main: reads the arguments, picks a mode, and sets the exit status. */
#include <fcntl.h>
#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

#include "cli/help.h"
#include "cli/subcommands.h"
#include "crc/speed.h"
#include "job/parse/command.h"
#include "lib/clock.h"
#include "lib/version.h"
#include "run/logs/log_row.h"
#include "run/supervisor/idleness.h"
#include "sys/scratch.h"

static bool wants_help(const struct command *command)
{
	return command->help || command->version || command->cmdhelp || command->enghelp ||
	       command->crctest;
}

static int print_help(struct pool *pool, const struct command *command, struct error *err)
{
	if (command->cmdhelp)
		return help_topic(stdout, pool, command->cmdhelp, err);
	if (command->enghelp)
		return help_engine(stdout, pool, command->enghelp, err);
	if (command->crctest)
		return checksum_speed_test(stdout, pool, command->crctest, err);
	if (command->help)
		help_usage(stdout, pool, command->mode);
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

/* A command that brio records gets the limit that it would have had. */
static struct rlimit given_file_limit;

/* Jobs with many files need more than the customary soft limit of 1024. */
static void raise_file_limit(void)
{
	struct rlimit limit;

	if (!getrlimit(RLIMIT_NOFILE, &limit)) {
		given_file_limit = limit;
		limit.rlim_cur = limit.rlim_max;
		setrlimit(RLIMIT_NOFILE, &limit);
	}
}

/* Or the next file to be opened would take its number. Reads and writes still fail on it. */
static void reserve_if_closed(int fd)
{
	if (fcntl(fd, F_GETFD) < 0)
		open("/", O_PATH | O_CLOEXEC);
}

/* Returns the exit status, or -1 with an error. */
static int run_command(struct pool *pool, int argc, char **argv, struct transport *launched,
		       struct error *err)
{
	struct command command;
	int status;

	if (command_parse(pool, NULL, argc, argv, &command, err))
		return -1;
	if (wants_help(&command))
		return print_help(pool, &command, err);
	if (command.idle_prof == IDLE_CALIBRATE)
		return print_calibration(pool, err);
	if (command.inflate_log)
		return log_inflate(command.inflate_log, stdout, err);
	if (command.agent)
		return agent_serve(pool, err);

	command.clients.is_launched = launched;
	/* The jobs' forks need not copy what was read for many jobs. */
	pool_share(pool, true);
	if (command_resolve(&command, err))
		return -1;
	pool_share(pool, false);
	if (command.mode == MODE_RECORD) {
		setrlimit(RLIMIT_NOFILE, &given_file_limit);
		return mode_record(pool, &command, err);
	}
	if (command.mode == MODE_QUALIFY)
		return mode_qualify(pool, &command, err);
	if (command.mode == MODE_TREND)
		return mode_trend(pool, &command, err);
	status = command.side_count ? mode_benchmark(pool, &command, launched, err)
				    : mode_review(pool, &command, err);
	scratch_remove(command.scratch_files);
	return status;
}

int main(int argc, char **argv)
{
	struct pool pool = { 0 };
	struct transport *launched;
	struct error err;
	int status;

	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		reserve_if_closed(fd);
	clock_anchor();
	raise_file_limit();
	/* Both then come back as errors from the call that caused them. */
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
	/* It asks for a report, and until the run starts there is none. */
	signal(SIGUSR1, SIG_IGN);

	launched = launcher_join(agent_serve);
	status = run_command(&pool, argc, argv, launched, &err);
	if (!status && (fflush(stdout) || ferror(stdout)))
		status = fail_errno(&err, errno ? errno : EIO, "cannot write to standard output");
	if (status < 0)
		fprintf(stderr, "brio: %s\n", err.text);
	pool_free(&pool);
	status = status < 0 ? EXIT_ERROR : status;
	launcher_leave(status);
	return status;
}
