/*
 * fail_call COMMAND...: fails system call number FAIL_NTH with ENOMEM, counted from 1 over all the
 * processes and threads of the command. Counting starts when main() reads the limit on open files.
 * The file FAIL_TALLY gets the count, in 8 bytes. Descriptors that are open when the command exits
 * are listed on standard error.
 */
#include <err.h>
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

/* Those that the kernel does not fail, and those that give back what a test would call a leak. */
/* clang-format off */
static const int spared[] = {
	SYS_exit, SYS_exit_group, SYS_futex, SYS_ppoll, SYS_wait4, SYS_waitid, SYS_kill, SYS_brk,
	SYS_rt_sigprocmask, SYS_rt_sigaction, SYS_rt_sigreturn, SYS_sigaltstack, SYS_rseq,
	SYS_set_robust_list, SYS_getpid, SYS_getppid, SYS_gettid, SYS_getuid, SYS_geteuid,
	SYS_clock_gettime, SYS_clock_nanosleep, SYS_sched_yield,
	SYS_close, SYS_munmap, SYS_io_destroy, SYS_unlinkat,
#ifdef SYS_unlink
	SYS_unlink, SYS_rmdir,
#endif
};
/* clang-format on */

static _Atomic int listener = -1;
static _Atomic pid_t command;
static _Atomic uint64_t tally;
static uint64_t nth;

static const char *file_behind(unsigned pid, int fd)
{
	static char name[256];
	char link[64];

	snprintf(link, sizeof(link), "/proc/%u/fd/%d", pid, fd);
	memset(name, 0, sizeof(name));
	return readlink(link, name, sizeof(name) - 1) < 0 ? "" : name;
}

static bool may_fail(const struct seccomp_notif *call)
{
	const int fd = (int)call->data.args[0];

	for (size_t i = 0; i < sizeof(spared) / sizeof(*spared); i++)
		if (call->data.nr == spared[i])
			return false;
	if (call->data.nr != SYS_read && call->data.nr != SYS_write)
		return true;
	/* An eventfd and a signalfd are of that kind. */
	return fd != STDERR_FILENO && !strstr(file_behind(call->pid, fd), "anon_inode:");
}

static void list_descriptors(unsigned pid)
{
	for (int fd = STDERR_FILENO + 1; fd < 64; fd++)
		if (*file_behind(pid, fd))
			warnx("left open: %s", file_behind(pid, fd));
}

static void *answer_calls(void *unused)
{
	bool counting = false;

	while (listener < 0)
		sched_yield();
	for (;;) {
		struct seccomp_notif call = { 0 };
		struct seccomp_notif_resp answer = { .flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE };
		bool counts;

		if (ioctl(listener, SECCOMP_IOCTL_NOTIF_RECV, &call))
			continue;
		counting |= call.data.nr == SYS_prlimit64 && call.data.args[1] == RLIMIT_NOFILE;
		counts = counting && (pid_t)call.pid != getpid() && may_fail(&call);
		if (counts && tally + 1 == nth)
			answer = (struct seccomp_notif_resp){ .error = -ENOMEM };
		if (call.data.nr == SYS_exit_group && (pid_t)call.pid == command)
			list_descriptors(call.pid);
		answer.id = call.id;
		/* A call that was interrupted meanwhile comes again. */
		tally += !ioctl(listener, SECCOMP_IOCTL_NOTIF_SEND, &answer) && counts;
	}
	return unused;
}

int main(int argc, char **argv)
{
	struct sock_filter notify = BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_USER_NOTIF);
	const struct sock_fprog filter = { 1, &notify };
	const char *number = getenv("FAIL_NTH"), *path = getenv("FAIL_TALLY");
	pthread_t thread;
	uint64_t count;
	int status;
	FILE *out;
	pid_t pid;

	if (argc < 2 || !number || !path)
		errx(125, "set FAIL_NTH and FAIL_TALLY, and name a command");
	nth = strtoull(number, NULL, 10);
	/* The thread starts first, so that the filter does not cover it. */
	if (pthread_create(&thread, NULL, answer_calls, NULL) ||
	    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0))
		err(125, "cannot start");
	listener = (int)syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER,
				SECCOMP_FILTER_FLAG_NEW_LISTENER, &filter);
	if (listener < 0)
		err(125, "seccomp");
	pid = fork();
	if (!pid) {
		execvp(argv[1], argv + 1);
		err(125, "%s", argv[1]);
	}
	command = pid;
	if (pid < 0 || waitpid(pid, &status, 0) < 0)
		err(125, "cannot run %s", argv[1]);
	count = tally;
	out = fopen(path, "w");
	if (!out || fwrite(&count, sizeof(count), 1, out) != 1 || fclose(out))
		err(125, "%s", path);
	return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
