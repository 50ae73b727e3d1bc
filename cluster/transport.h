/* How the controller reaches its hosts. A transport starts an agent on each, and carries lines. */
#ifndef BRIO_CLUSTER_TRANSPORT_H
#define BRIO_CLUSTER_TRANSPORT_H

#include "job/parse/command.h"

enum delivery_kind {
	DELIVERED_LINE,
	DELIVERED_REMARK, /* a line of standard error */
	DELIVERED_END,	  /* the last from this host; its text says how it went */
};

/* The text need not end with a NUL, and is valid until the next call to the transport. */
struct delivery {
	enum delivery_kind kind;
	size_t host;
	const char *text;
	size_t bytes;
};

struct transport {
	size_t host_count;
	/* Does not wait. A line for a host that has ended is dropped. */
	void (*send)(struct transport *transport, size_t host, const char *line, size_t bytes);
	/* False at the deadline, or once wake_fd (which may be -1) can be read. */
	bool (*receive)(struct transport *transport, uint64_t deadline_ns, int wake_fd,
			struct delivery *delivery);
	/* Cuts a host off, which makes its agent stop. It may still deliver something. */
	void (*drop)(struct transport *transport, size_t host);
};

/* ssh.c. Each host must be dropped in the end. */
struct transport *ssh_transport(struct pool *pool, const struct command *command);

typedef int agent_main(struct pool *pool, struct error *err);

/*
 * brio-mpi has these from mpi.c, and brio from no_mpi.c, where there is no launcher and so NULL.
 * Only the first rank returns from joining, and it leaves with the command's exit status.
 */
struct transport *launcher_join(agent_main *serve);
void launcher_leave(int status);

#endif
