/*
 * What the parts of the controller share:
 *
 *   exchange.c    messages to and from the hosts, and noticing that one is gone
 *   handshake.c   before a run: greetings, the command, the plan
 *   relay.c       what hosts that verify must know of each other's jobs
 *   remote_run.c  a run: progress, stopping, the results
 *   barriers.c    the barriers, and the hosts' clocks
 *   stages.c      what is kept of a host that is lost
 *   log_sink.c    the logs that hosts send
 *
 * Nothing that a host says is trusted. A host that sends a bad message is lost.
 */
#ifndef BRIO_CLUSTER_CONTROLLER_H
#define BRIO_CLUSTER_CONTROLLER_H

#include "cluster/hosts.h"
#include "cluster/message.h"

struct host {
	const char *name, *release; /* the release is NULL until it has said hello */
	const struct host_group *host_group;
	uint64_t heard_ns, sent_ns;
	char last_words[320]; /* of ssh or the shell, before the hello */
	const char *loss;     /* why it is gone; NULL while it is not */
	bool has_said_goodbye;

	/* In the current round of the handshake. */
	struct message answer; /* its type is NULL until it has come */
	const char *failure;

	/* Of the run that has been planned. */
	const char *first_job;
	text_list logs, replaced_logs;
};

struct hosts {
	struct pool *pool;
	const struct command *command;
	struct transport *transport;
	struct host *items;
	size_t count;
	int signal_fd; /* -1 until the first run */

	struct relay *relay; /* NULL unless the hosts have outlined their jobs */
	struct pool relay_pool;

	struct message message; /* the latest */
	VEC(struct host *) losses;
	size_t told_losses;
	uint64_t looked_ns;  /* at who has been silent */
	uint64_t greeted_ns; /* the latest hello */
};

static inline unsigned rank_of(const struct hosts *hosts, const struct host *host)
{
	return (unsigned)(host - hosts->items);
}

/* Ends the draft, and frees it. With no host, it goes to all. */
void hosts_send(struct hosts *hosts, struct host *host, struct draft *draft);
/* A message that is only its type. */
void hosts_tell(struct hosts *hosts, struct host *host, const char *type);

/*
 * The next host that has sent a message, or that has been lost, in which case *message is NULL.
 * Returns NULL at the deadline, for a signal, and in any case twice a second.
 */
struct host *hosts_await(struct hosts *hosts, uint64_t deadline_ns, const struct message **message);

/* Marks the host as lost, for this reason. hosts_await() then returns it. */
void host_lose(struct hosts *hosts, struct host *host, const char *format, ...) PRINTF_LIKE(3, 4);

/* Loses a host whose message is the answer to a question that it has not been asked. */
void host_refuse_answer(struct hosts *hosts, struct host *host, const struct message *message);

/* Each line begins with the host's name. */
void host_print(FILE *out, const struct host *host, const char *text, size_t bytes);

/* Forgets any earlier outlines. */
void relay_begin(struct hosts *hosts);
/* For the message "outlined". Once all have come, each host is sent its neighbours. */
int relay_take_outlines(struct hosts *hosts, const struct host *host, struct error *err);
void relay_send_neighbours(struct hosts *hosts);
/* For the message "state". The reader fails if it is at fault. */
void relay_state(struct hosts *hosts, const struct host *host, struct reader *r,
		 const struct node *message);

struct participant {
	struct host *host;
	bool has_left, is_awaited;
	unsigned pings_left;
	uint64_t ping_ns, best_trip_ns;
	uint64_t offset_ns;	  /* its clock less the controller's, which may wrap */
	VEC(uint64_t) offsets_ns; /* as they were at the start of each stage */
	uint64_t clock_error_ns;
};

struct barriers {
	struct hosts *hosts;
	VEC(struct participant) participants; /* by rank */
	unsigned current;
	size_t awaited;
	bool sets_clocks, is_called_off;
	uint64_t worst_trip_ns;
	uint64_t first_start_ns; /* 0 until it is set */
};

void barriers_begin(struct barriers *m, struct hosts *hosts);
/* For the messages "arrived" and "pong". */
void barriers_take(struct barriers *m, struct host *host, struct reader *r,
		   const struct message *message);
/* Nobody waits for this host any more. */
void barriers_leave(struct barriers *m, const struct host *host);
/* Moves the times of a host's result to the controller's clock, and within these bounds. */
void barriers_convert(const struct participant *a, struct result *result, uint64_t from_ns,
		      uint64_t to_ns);

struct stages {
	struct pool pool;
	unsigned barrier;     /* the one after the latest finished stage */
	const char *next_job; /* NULL once all have finished */
	unsigned next_group;
	struct result so_far; /* but for its jobs */
	VEC(struct job_result) jobs;
};

/* For the message "stage", whose result the reader has put in the pool of the stages. */
void stages_add(struct stages *stages, struct reader *r, const struct node *message,
		const struct result *result);
/*
 * The result of a lost host. So that it cannot look complete, the next job gets an entry with this
 * error and no figures; if no job is left, the last entry gets the error. The pool takes the
 * memory.
 */
struct result stages_result(struct stages *stages, const char *error, struct pool *pool);

/* Checks the names of the logs that a host will send, and creates them. Old ones stay whole. */
int log_sink_open(struct hosts *hosts, struct host *host, struct reader *r, const struct node *logs,
		  struct error *err);
/* Truncates the logs. Call it once no host has refused the run. */
int log_sink_empty(const struct hosts *hosts, struct error *err);
/* The reader fails if the message is at fault. */
int log_sink_write(const struct host *host, struct reader *r, const struct node *message,
		   struct error *err);

#endif
