/* Watches for signals with signalfd. */
#include "sys/signals.h"

#include <errno.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "lib/clock.h"

int signals_open(struct error *err)
{
	struct sigaction hang_up;
	sigset_t signals;
	int fd;

	sigemptyset(&signals);
	sigaddset(&signals, SIGINT);
	sigaddset(&signals, SIGTERM);
	sigaddset(&signals, SIGCHLD);
	sigaddset(&signals, SIGUSR1);
	/* Under nohup a hang-up is ignored, and stays so. */
	if (sigaction(SIGHUP, NULL, &hang_up) || hang_up.sa_handler != SIG_IGN)
		sigaddset(&signals, SIGHUP);
	signal(SIGCHLD, SIG_DFL);
	fd = signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK);
	if (fd < 0)
		return fail_errno(err, errno, "cannot watch for signals");
	/* Blocked, it still continues the process, and stays pending as evidence. */
	sigaddset(&signals, SIGCONT);
	pthread_sigmask(SIG_BLOCK, &signals, NULL);
	return fd;
}

int signals_next(int fd)
{
	struct signalfd_siginfo info;

	return read(fd, &info, sizeof(info)) > 0 ? (int)info.ssi_signo : 0;
}

bool signals_end_is_pending(void)
{
	sigset_t set;

	return !sigpending(&set) && (sigismember(&set, SIGTERM) || sigismember(&set, SIGINT) ||
				     sigismember(&set, SIGHUP));
}

/* The time is stored before the signal is taken, so that no thread can miss both. */
uint64_t signals_last_continued_ns(void)
{
	static _Atomic uint64_t continued_ns;
	sigset_t set;

	if (!sigpending(&set) && sigismember(&set, SIGCONT)) {
		continued_ns = monotonic_ns();
		sigemptyset(&set);
		sigaddset(&set, SIGCONT);
		sigtimedwait(&set, NULL, &(struct timespec){ 0 });
	}
	return continued_ns;
}
