/* The transport that runs `ssh HOST brio --agent` for each host. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cluster/channel.h"
#include "cluster/transport.h"
#include "lib/clock.h"

/* By default sshd refuses logins past ten at once, and all hosts may be behind one jump host. */
#define MOST_LOGINS 8
/* ssh closes its output before it says why, and exits. */
#define LAST_WORDS_NS NS_PER_SEC
#define EXIT_POLL_NS (2 * NS_PER_MS)
#define COMMAND_NOT_FOUND 127
#define FDS_PER_SESSION 4

struct session {
	pid_t pid; /* 0 once it is reaped */
	struct channel lines, remarks;
	bool is_logging_in, is_over;
	uint64_t ended_ns; /* of its lines */
	const char *fate;  /* NULL until that is known */
};

struct ssh {
	struct transport transport;
	struct pool *pool;
	const struct command *command;
	const char *remote_command;
	struct session *sessions;
	size_t started, logins;
	size_t turn; /* the sessions before it have delivered all that the last poll brought */
	struct pollfd *fds;
};

/* Only this text passes through the host's shell. It is quoted, except for a leading ~/. */
static const char *remote_command_of(struct pool *pool, const char *path)
{
	const int tilde = strncmp(path, "~/", 2) ? 0 : 2;

	return pool_printf(pool, "%.*s'%s' --agent", tilde, path,
			   text_replace(pool, path + tilde, "'", "'\\''"));
}

/*
 * ssh must outlive a signal to brio's process group, to bring the results. So it leaves the group,
 * unless that has the terminal, where it may need to ask for a password. There it blocks the
 * terminal's signals: ignoring them is not enough, as the client of a ControlMaster undoes that.
 */
static void shield_from_signals(void)
{
	const int terminal = open("/dev/tty", O_RDONLY | O_CLOEXEC);
	sigset_t blocked;

	sigemptyset(&blocked);
	if (terminal >= 0 && tcgetpgrp(terminal) == getpgrp()) {
		sigaddset(&blocked, SIGINT);
		sigaddset(&blocked, SIGHUP);
	} else {
		setpgid(0, 0);
	}
	sigprocmask(SIG_SETMASK, &blocked, NULL);
}

/* The user's command is shell text, as GIT_SSH_COMMAND is; the host is an argument, after "--". */
static void start_session(struct ssh *ssh)
{
	const struct client *client = &ssh->command->clients.list.items[ssh->started];
	const char *script = pool_printf(ssh->pool, "exec %s \"$@\"", ssh->command->ssh_command);
	const char *arguments[10] = { "sh", "-c", script, "--ssh-command", "-T" },
		   **next = arguments + 5;
	struct session *session = &ssh->sessions[ssh->started++];
	int lines[2] = { -1, -1 }, remarks[2] = { -1, -1 };
	struct error err;

	if (client->port)
		*next++ = pool_printf(ssh->pool, "-p%s", client->port);
	*next++ = "--";
	*next++ = client->destination;
	*next = ssh->remote_command;
	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, lines) ||
	    pipe2(remarks, O_CLOEXEC) || (session->pid = fork()) < 0) {
		error_format_errno(&err, errno, "cannot start ssh");
		session->fate = pool_strdup(ssh->pool, err.text);
		session->pid = 0;
	} else if (!session->pid) {
		shield_from_signals();
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		dup2(lines[1], STDIN_FILENO);
		dup2(lines[1], STDOUT_FILENO);
		dup2(remarks[1], STDERR_FILENO);
		execv("/bin/sh", (char *const *)arguments);
		_exit(COMMAND_NOT_FOUND);
	}
	close(lines[1]);
	close(remarks[1]);
	session->lines = channel_open(lines[0], lines[0]);
	session->remarks = channel_open(remarks[0], -1);
	session->is_logging_in = true;
	ssh->logins++;
}

static void end_login(struct ssh *ssh, struct session *session)
{
	ssh->logins -= session->is_logging_in;
	session->is_logging_in = false;
}

static void ssh_drop(struct transport *transport, size_t host)
{
	struct ssh *ssh = (struct ssh *)transport;
	struct session *session = &ssh->sessions[host];

	if (host < ssh->started && !session->is_over) {
		channel_close(&session->lines);
		channel_close(&session->remarks);
	}
	if (session->pid && !kill(session->pid, SIGKILL))
		waitpid(session->pid, NULL, 0);
	session->pid = 0;
	session->is_over = true;
	end_login(ssh, session);
}

static void ssh_send(struct transport *transport, size_t host, const char *line, size_t bytes)
{
	struct ssh *ssh = (struct ssh *)transport;

	if (host < ssh->started && !ssh->sessions[host].is_over)
		channel_send(&ssh->sessions[host].lines, line, bytes);
}

static void learn_fate(struct ssh *ssh, struct session *session)
{
	int status;

	session->ended_ns = session->ended_ns ? session->ended_ns : monotonic_ns();
	if (session->lines.overflowed) {
		session->fate =
			pool_printf(ssh->pool, "it sent a line of over %d MiB", LONGEST_LINE_MIB);
	} else if (waitpid(session->pid, &status, WNOHANG) == session->pid) {
		session->pid = 0;
		session->fate =
			pool_printf(ssh->pool, "ssh ended with %s %d%s",
				    WIFEXITED(status) ? "status" : "signal",
				    WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status),
				    WIFEXITED(status) && WEXITSTATUS(status) == COMMAND_NOT_FOUND
					    ? " (see --remote-path and --ssh-command)"
					    : "");
		channel_pump(&session->remarks);
	} else if (monotonic_ns() > session->ended_ns + LAST_WORDS_NS) {
		session->fate = "the connection was closed";
	}
}

static bool take_delivery(struct ssh *ssh, size_t host, struct delivery *delivery)
{
	struct session *session = &ssh->sessions[host];

	*delivery = (struct delivery){ DELIVERED_LINE, host, NULL, 0 };
	if (session->is_over)
		return false;
	if (channel_take(&session->lines, &delivery->text, &delivery->bytes)) {
		end_login(ssh, session);
		return true;
	}
	if (session->lines.has_ended && !session->fate)
		learn_fate(ssh, session);
	delivery->kind = DELIVERED_REMARK;
	if (channel_take(&session->remarks, &delivery->text, &delivery->bytes))
		return true;
	if (!session->fate)
		return false;
	*delivery = (struct delivery){ DELIVERED_END, host, session->fate, strlen(session->fate) };
	ssh_drop(&ssh->transport, host);
	return true;
}

/* Returns whether wake_fd is readable. */
static bool poll_sessions(struct ssh *ssh, uint64_t deadline_ns, int wake_fd)
{
	struct pollfd *fds = ssh->fds + 1;
	struct timespec timeout;

	ssh->fds[0] = (struct pollfd){ wake_fd, POLLIN, 0 };
	for (size_t i = 0; i < ssh->started; i++) {
		const struct session *session = &ssh->sessions[i];

		channel_watch(&session->lines, &fds[FDS_PER_SESSION * i]);
		channel_watch(&session->remarks, &fds[FDS_PER_SESSION * i + 2]);
		if (!session->is_over && (session->lines.has_ended || session->fate))
			deadline_ns = min_u64(deadline_ns, monotonic_ns() + EXIT_POLL_NS);
	}
	timeout = to_timespec(sub_saturating(deadline_ns, monotonic_ns()));
	ppoll(ssh->fds, 1 + FDS_PER_SESSION * ssh->started, &timeout, NULL);
	for (size_t i = 0; i < ssh->started; i++, fds += FDS_PER_SESSION) {
		if (fds[0].revents || fds[1].revents)
			channel_pump(&ssh->sessions[i].lines);
		if (fds[2].revents)
			channel_pump(&ssh->sessions[i].remarks);
	}
	ssh->turn = 0;
	return ssh->fds->revents;
}

static bool ssh_receive(struct transport *transport, uint64_t deadline_ns, int wake_fd,
			struct delivery *delivery)
{
	struct ssh *ssh = (struct ssh *)transport;

	for (bool has_polled = false;; has_polled = true) {
		for (; ssh->turn < ssh->started; ssh->turn++)
			if (take_delivery(ssh, ssh->turn, delivery))
				return true;
		if (has_polled && monotonic_ns() >= deadline_ns)
			return false;
		while (ssh->started < transport->host_count && ssh->logins < MOST_LOGINS &&
		       !ssh->sessions[ssh->started].is_over)
			start_session(ssh);
		if (poll_sessions(ssh, deadline_ns, wake_fd))
			return false;
	}
}

struct transport *ssh_transport(struct pool *pool, const struct command *command)
{
	const size_t count = command->clients.list.count;
	struct ssh *ssh = pool_new(pool, struct ssh, 1);

	*ssh = (struct ssh){
		.transport = { count, ssh_send, ssh_receive, ssh_drop },
		.pool = pool,
		.command = command,
		.remote_command = remote_command_of(pool, command->remote_path),
		.sessions = pool_new(pool, struct session, count),
		.fds = pool_new(pool, struct pollfd, 1 + FDS_PER_SESSION * count),
	};
	signal(SIGCHLD, SIG_DFL);
	return &ssh->transport;
}
