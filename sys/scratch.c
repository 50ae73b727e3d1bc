/* Removes scratch files. */
#include "sys/scratch.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

void scratch_remove(const text_list *paths)
{
	for (size_t i = 0; paths && i < paths->count; i++)
		(void)remove(paths->items[i]);
}

/* Its own session keeps a signal to the caller's process group from ending it. */
static _Noreturn void start_remover(const text_list *paths, const int ends[2])
{
	pid_t pid;
	char byte;

	setsid();
	pid = fork();
	if (pid)
		_exit(pid < 0 ? errno : 0);
	close(ends[1]);
	if (!read(ends[0], &byte, 1))
		scratch_remove(paths);
	_exit(0);
}

/* The pipe's writing end stays open for as long as the process lives. */
int scratch_remove_at_exit(const text_list *paths, struct error *err)
{
	int ends[2], status = 0, code;
	pid_t pid;

	if (pipe2(ends, O_CLOEXEC))
		return fail_errno(err, errno, "cannot make a pipe");
	pid = fork();
	if (!pid)
		start_remover(paths, ends);
	code = pid < 0 ? errno : 0;
	close(ends[0]);
	if (!code && waitpid(pid, &status, 0) > 0)
		code = WEXITSTATUS(status);
	return code ? fail_errno(err, code, "cannot start the process that removes scratch files")
		    : 0;
}
