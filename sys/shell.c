/* Runs a command through sh, with the signals that brio blocks and ignores set back. */
#include "sys/shell.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

int shell_run(const char *command, const char *output_path, struct error *err)
{
	const char *const arguments[] = { "sh", "-c", command, NULL };
	posix_spawn_file_actions_t actions;
	posix_spawnattr_t attributes;
	sigset_t none, all;
	int code, status = 0;
	pid_t pid;

	sigemptyset(&none);
	sigfillset(&all);
	posix_spawnattr_init(&attributes);
	posix_spawnattr_setsigmask(&attributes, &none);
	posix_spawnattr_setsigdefault(&attributes, &all);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
	posix_spawn_file_actions_init(&actions);
	if (output_path)
		posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, output_path,
						 O_WRONLY | O_CREAT | O_TRUNC, 0666);
	posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
	code = posix_spawn(&pid, "/bin/sh", &actions, &attributes, (char *const *)arguments,
			   environ);
	posix_spawn_file_actions_destroy(&actions);
	posix_spawnattr_destroy(&attributes);
	if (code || waitpid(pid, &status, 0) < 0)
		return fail_errno(err, code ? code : errno, "cannot run '%s'", command);
	if (status)
		return fail(err, ECANCELED, "'%s' ended with %s %d", command,
			    WIFEXITED(status) ? "status" : "signal",
			    WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status));
	return 0;
}
