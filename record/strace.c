/* Runs a command under strace, reads what strace prints, and passes signals on. */
#include "record/strace.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/clock.h"
#include "record/processes.h"

/* Holds a line with four of the longest paths, wholly escaped. */
#define BUFFER_BYTES (128 * KIB)
#define PIPE_BYTES (1 << 20)
/* Lines gather for this long, so that strace need not wake brio for each one. */
#define GATHER_MS 2
#define LINGER_MS 500

struct tracer {
	pid_t pid;
	int lines_fd, signals_fd;
	char *buffer;
	size_t buffered;
	struct processes processes;
	uint64_t command_end_ns; /* 0 until then */
	bool has_told;		 /* that other processes outlive the command */
};

static int obstacle_to_running(const char *path)
{
	struct stat status;

	if (stat(path, &status) || access(path, X_OK))
		return errno;
	return S_ISREG(status.st_mode) ? 0 : EACCES;
}

static bool is_on_path(struct pool *pool, const char *name)
{
	const char *path = getenv("PATH");
	char *folders = path ? pool_strdup(pool, path) : NULL;

	for (const char *folder; (folder = strsep(&folders, ":"));)
		if (!obstacle_to_running(pool_printf(pool, "%s/%s", *folder ? folder : ".", name)))
			return true;
	return false;
}

int strace_check(struct pool *pool, const text_list *command, struct error *err)
{
	const char *name = command->items[0];
	int code;

	if (!is_on_path(pool, "strace"))
		return fail(
			err, ENOENT,
			"record needs strace, which is not on the PATH; install the package strace");
	if (strchr(name, '/'))
		return (code = obstacle_to_running(name))
			       ? fail_errno(err, code, "cannot run %s", name)
			       : 0;
	return is_on_path(pool, name)
		       ? 0
		       : fail(err, ENOENT, "cannot run '%s': it is not on the PATH%s", name,
			      strchr(name, ' ') ? "; give its words apart, or use sh -c" : "");
}

/*
 * strace opens the pipe through /proc, so the command does not inherit it. --seccomp-bpf would be
 * faster, but its filter makes the calls of a process that outlives strace fail.
 */
static char **arguments_for(struct pool *pool, const text_list *command, int pipe_fd)
{
	char self[32] = { 0 };
	text_list words = text_split(
		pool, "strace -f -q -ttt -y -s0 -Xraw -eraw=ioctl --pidns-translation", " ");

	*vec_push(pool, &words) = pool_printf(pool, "-etrace=%s", processes_traced_calls(pool));
	*vec_push(pool, &words) = pool_printf(
		pool, "-o/proc/%s/fd/%d",
		readlink("/proc/self", self, sizeof(self) - 1) > 0 ? self : "self", pipe_fd);
	*vec_push(pool, &words) = pool_strdup(pool, "--");
	vec_for_each(word, command)
		*vec_push(pool, &words) = *word;
	*vec_push(pool, &words) = NULL;
	return words.items;
}

static _Noreturn void become_strace(char **arguments, const sigset_t *mask)
{
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	signal(SIGPIPE, SIG_DFL);
	signal(SIGXFSZ, SIG_DFL);
	signal(SIGUSR1, SIG_DFL);
	sigprocmask(SIG_SETMASK, mask, NULL);
	execvp(arguments[0], arguments);
	perror("brio: strace");
	_exit(1);
}

/* Returns the bytes that it has read. */
static size_t read_lines(struct tracer *t)
{
	const ssize_t got = read(t->lines_fd, t->buffer + t->buffered, BUFFER_BYTES - t->buffered);
	char *line = t->buffer, *end;

	if (got <= 0)
		return 0;
	end = t->buffer + t->buffered + got;
	for (char *newline; (newline = memchr(line, '\n', (size_t)(end - line)));
	     line = newline + 1) {
		*newline = '\0';
		processes_read_line(&t->processes, line);
	}
	/* The rest of a line that fills the buffer is counted as one that cannot be read. */
	t->buffered = (size_t)(end - line) % BUFFER_BYTES;
	memmove(t->buffer, line, t->buffered);
	return (size_t)got;
}

static void take_signal(struct tracer *t)
{
	struct signalfd_siginfo info;

	if (read(t->signals_fd, &info, sizeof(info)) != sizeof(info) || info.ssi_signo == SIGCHLD)
		return;
	if (t->has_told)
		kill(t->pid, SIGKILL);
	/* What a terminal sends has reached the command too. */
	else if (!t->command_end_ns && info.ssi_code != SI_KERNEL)
		kill((pid_t)t->processes.command_pid, (int)info.ssi_signo);
}

static void tell_of_survivors(struct tracer *t)
{
	if (!t->command_end_ns)
		t->command_end_ns = monotonic_ns();
	if (t->has_told || !t->processes.thread_count ||
	    monotonic_ns() - t->command_end_ns < LINGER_MS * NS_PER_MS)
		return;
	fputs("brio: the command has ended, but not all that it started; recording until they end, or Ctrl-C\n",
	      stderr);
	t->has_told = true;
}

/* Returns strace's status, which is the command's. A signal waits until there is a command. */
static int follow(struct tracer *t)
{
	struct pollfd fds[] = { { t->lines_fd, POLLIN, 0 }, { t->signals_fd, POLLIN, 0 } };
	int status = 0;

	while (!waitpid(t->pid, &status, WNOHANG)) {
		poll(fds, t->processes.command_pid ? 2 : 1, LINGER_MS);
		if (read_lines(t) < BUFFER_BYTES / 2)
			poll(fds + 1, 1, GATHER_MS);
		if (t->processes.has_command_ended)
			tell_of_survivors(t);
		if (t->processes.command_pid)
			take_signal(t);
	}
	while (read_lines(t))
		;
	return status;
}

int strace_run(struct pool *pool, const text_list *command, struct recording *recording,
	       int *wait_status, struct error *err)
{
	static const int taken[] = { SIGINT, SIGQUIT, SIGTERM, SIGHUP, SIGCHLD };
	struct tracer t = { .buffer = pool_new(pool, char, BUFFER_BYTES),
			    .processes.recording = recording };
	sigset_t blocked, mask;
	char **arguments;
	int ends[2], status = 0;

	if (pipe2(ends, O_CLOEXEC | O_NONBLOCK))
		return fail_errno(err, errno, "cannot make a pipe");
	t.lines_fd = ends[0];
	fcntl(t.lines_fd, F_SETPIPE_SZ, PIPE_BYTES);
	arguments = arguments_for(pool, command, ends[1]);
	t.processes.inherited = descriptors_inherited(recording);
	sigemptyset(&blocked);
	for (size_t i = 0; i < ARRAY_SIZE(taken); i++)
		sigaddset(&blocked, taken[i]);
	signal(SIGCHLD, SIG_DFL);
	sigprocmask(SIG_BLOCK, &blocked, &mask);
	t.signals_fd = signalfd(-1, &blocked, SFD_CLOEXEC | SFD_NONBLOCK);
	t.pid = t.signals_fd < 0 ? -1 : fork();
	if (!t.pid)
		become_strace(arguments, &mask);
	if (t.pid < 0)
		status = fail_errno(err, errno, "cannot start strace");
	else
		*wait_status = follow(&t);
	/* brio has ended strace, which therefore could not pass the status on. */
	if (t.has_told && WIFSIGNALED(*wait_status) && WTERMSIG(*wait_status) == SIGKILL)
		*wait_status = t.processes.command_status;
	processes_end(&t.processes);
	close(t.signals_fd);
	close(ends[0]);
	close(ends[1]);
	if (!status && !recording->has_started)
		return fail(
			err, ECHILD, "strace could not start %s%s", command->items[0],
			t.processes.command_pid
				? ""
				: "; record needs strace 5.9 or later, and the right to use ptrace");
	return status;
}
