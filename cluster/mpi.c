/*
 * The transport of brio-mpi. MPI libraries dislike fork, and jobs are processes. So each rank forks
 * its agent before MPI starts, and from then on only relays lines between that and rank 0.
 */
#include <errno.h>
#include <mpi.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cluster/channel.h"
#include "cluster/transport.h"
#include "lib/clock.h"
#include "sys/signals.h"

/*
 * MPI waits by spinning, which would take a core from the jobs. So the relay sleeps, longer when
 * idle.
 */
#define SHORTEST_NAP_NS (20 * NS_PER_US)
#define LONGEST_NAP_NS (5 * NS_PER_MS)
#define IDLE_TIME_PER_NAP 16

enum tag {
	TO_CONTROLLER, /* a line or, if it is empty, the end of the agent */
	TO_AGENT,      /* a line or, if it is empty, the end of its input */
	TO_RELAY,      /* all is over */
};

struct parcel {
	MPI_Request request;
	struct parcel *next;
	char data[];
};

static struct rank {
	struct transport transport;
	pid_t agent_pid;
	struct channel agent;
	bool has_told_end;
	size_t ended_agents;	/* as rank 0 has heard */
	struct parcel *sending; /* not yet taken by MPI */
	char *received;
	uint64_t busy_ns; /* when something last moved */
} self;

static void *allocated(void *memory)
{
	if (!memory)
		fatal(ENOMEM, "out of memory");
	return memory;
}

static void post(size_t rank, enum tag tag, const char *data, size_t bytes)
{
	struct parcel *parcel = allocated(malloc(sizeof(*parcel) + bytes));

	memcpy(parcel->data, data, bytes);
	parcel->next = self.sending;
	self.sending = parcel;
	MPI_Isend(parcel->data, (int)bytes, MPI_CHAR, (int)rank, tag, MPI_COMM_WORLD,
		  &parcel->request);
	self.busy_ns = monotonic_ns();
}

static void free_sent_parcels(void)
{
	for (struct parcel **link = &self.sending, *parcel; (parcel = *link);) {
		int is_sent;

		MPI_Test(&parcel->request, &is_sent, MPI_STATUS_IGNORE);
		if (is_sent) {
			*link = parcel->next;
			free(parcel);
		} else {
			link = &parcel->next;
		}
	}
}

static bool collect(enum tag tag, struct delivery *delivery)
{
	MPI_Status status;
	int has_come, bytes;

	MPI_Iprobe(MPI_ANY_SOURCE, tag, MPI_COMM_WORLD, &has_come, &status);
	if (!has_come)
		return false;
	MPI_Get_count(&status, MPI_CHAR, &bytes);
	self.received = allocated(realloc(self.received, (size_t)bytes + 1));
	MPI_Recv(self.received, bytes, MPI_CHAR, status.MPI_SOURCE, tag, MPI_COMM_WORLD,
		 MPI_STATUS_IGNORE);
	*delivery = (struct delivery){ DELIVERED_LINE, (size_t)status.MPI_SOURCE, self.received,
				       (size_t)bytes };
	self.busy_ns = monotonic_ns();
	return true;
}

/* The agent is read only when all before has gone, so that a large log waits in its file. */
static void relay(void)
{
	struct delivery request;
	const char *line;
	size_t bytes;

	while (collect(TO_AGENT, &request)) {
		if (request.bytes)
			channel_send(&self.agent, request.text, request.bytes);
		else
			shutdown(self.agent.out, SHUT_WR);
	}
	free_sent_parcels();
	if (self.sending && !self.transport.host_count)
		return;
	channel_pump(&self.agent);
	while (channel_take(&self.agent, &line, &bytes))
		post(0, TO_CONTROLLER, line, bytes);
	if (self.agent.has_ended && !self.has_told_end)
		post(0, TO_CONTROLLER, "", 0);
	self.has_told_end = self.agent.has_ended;
}

/* Returns whether wake_fd is readable. */
static bool nap(uint64_t deadline_ns, int wake_fd)
{
	const uint64_t now_ns = monotonic_ns();
	const uint64_t nap_ns = min_u64(
		SHORTEST_NAP_NS + (now_ns - self.busy_ns) / IDLE_TIME_PER_NAP, LONGEST_NAP_NS);
	const struct timespec timeout =
		to_timespec(min_u64(nap_ns, sub_saturating(deadline_ns, now_ns)));
	struct pollfd fds[3] = { { wake_fd, POLLIN, 0 } };

	channel_watch(&self.agent, fds + 1);
	ppoll(fds, self.sending ? 1 : ARRAY_SIZE(fds), &timeout, NULL);
	return fds->revents;
}

static void mpi_send(struct transport *transport, size_t host, const char *line, size_t bytes)
{
	(void)transport;
	post(host, TO_AGENT, line, bytes);
}

static void mpi_drop(struct transport *transport, size_t host)
{
	mpi_send(transport, host, "", 0);
}

static bool mpi_receive(struct transport *transport, uint64_t deadline_ns, int wake_fd,
			struct delivery *delivery)
{
	static const char end[] = "its agent has ended";

	(void)transport;
	for (relay(); !collect(TO_CONTROLLER, delivery); relay())
		if (monotonic_ns() >= deadline_ns || nap(deadline_ns, wake_fd))
			return false;
	if (!delivery->bytes) {
		*delivery = (struct delivery){ DELIVERED_END, delivery->host, end, strlen(end) };
		self.ended_agents++;
	}
	return true;
}

static void finish(void)
{
	for (free_sent_parcels(); self.sending; free_sent_parcels())
		nap(NEVER, -1);
	channel_close(&self.agent);
	waitpid(self.agent_pid, NULL, 0);
	free(self.received);
	MPI_Finalize();
}

static void fork_agent(agent_main *serve)
{
	struct pool pool = { 0 };
	struct error err;
	int fds[2];

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, fds) ||
	    (self.agent_pid = fork()) < 0) {
		error_format_errno(&err, errno, "cannot start this rank's agent");
		fatal(err.code, err.text);
	}
	close(fds[!self.agent_pid ? 0 : 1]);
	if (!self.agent_pid) {
		dup2(fds[1], STDIN_FILENO);
		dup2(fds[1], STDOUT_FILENO);
		close(fds[1]);
		if (serve(&pool, &err))
			fatal(err.code, err.text);
		_exit(0);
	}
	self.agent = channel_open(fds[0], fds[0]);
}

struct transport *launcher_join(agent_main *serve)
{
	struct delivery last;
	sigset_t ending, before;
	int rank, ranks;

	fork_agent(serve);
	/* A relay outlives a signal, to carry the results. MPI's threads must not take one either.
	 */
	sigemptyset(&ending);
	sigaddset(&ending, SIGINT);
	sigaddset(&ending, SIGTERM);
	sigaddset(&ending, SIGHUP);
	sigaddset(&ending, SIGUSR1);
	sigprocmask(SIG_BLOCK, &ending, &before);
	MPI_Init(NULL, NULL);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	MPI_Comm_size(MPI_COMM_WORLD, &ranks);
	self.busy_ns = monotonic_ns();
	if (!rank) {
		pthread_sigmask(SIG_SETMASK, &before, NULL);
		self.transport =
			(struct transport){ (size_t)ranks, mpi_send, mpi_receive, mpi_drop };
		return &self.transport;
	}
	for (relay(); !collect(TO_RELAY, &last); relay())
		nap(NEVER, -1);
	finish();
	exit(0);
}

/* A rank that hangs would hold MPI_Finalize for ever. */
void launcher_leave(int status)
{
	const uint64_t deadline_ns = monotonic_ns() + 2 * GRACE_NS;
	const size_t count = self.transport.host_count;
	struct delivery ignored;

	fflush(NULL);
	for (size_t rank = 0; rank < count; rank++)
		mpi_drop(&self.transport, rank);
	while (self.ended_agents < count)
		if (!mpi_receive(&self.transport, deadline_ns, -1, &ignored))
			MPI_Abort(MPI_COMM_WORLD, status ? status : EXIT_FAILURE);
	for (size_t rank = 1; rank < count; rank++)
		post(rank, TO_RELAY, "", 0);
	relay();
	finish();
}
