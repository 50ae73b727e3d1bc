/*
 * The log process holds a run's logs open, with a writer thread for each log set. So a stalled
 * write cannot keep brio from exiting, and a job's fork copies no writer's stack or descriptor.
 * The supervisor's side (log_client.c) never waits for it.
 */
#ifndef BRIO_RUN_LOGS_LOG_PROCESS_H
#define BRIO_RUN_LOGS_LOG_PROCESS_H

#include "run/logs/log_set.h"
#include "run/task.h"

enum log_request_kind {
	LOG_PUT,
	LOG_FLUSH,
	LOG_FINISH,
};

/* The rows of a put follow it. */
struct log_request {
	uint32_t log_set, bytes;
	uint16_t kind, file;
};

enum {
	LOG_PROCESS_END,
	SUPERVISOR_END
};

struct log_process {
	VEC(struct log_set *) log_sets;
	bool is_engaged; /* started, and not yet dismissed */
	struct task task;
	int sockets[2];
	struct byte_queue requests; /* not yet sent */
};

/* Its slot is ready once every log is open. It ends when every log set is finished and written. */
void log_process_main(void *argument);

/* The caller has set log_sets. If the process cannot start, the slot holds the error. */
int log_process_start(struct log_process *log_process, struct arena *arena, struct slot *slot,
		      struct error *err);
/* Sends the requests that the socket takes. Returns the socket if some are left, or -1. */
int log_process_send(struct log_process *log_process);
/* Kills it unless it has ended. Each log set that it has not written fails with this error. */
void log_process_dismiss(struct log_process *log_process, const struct error *err);

/* Rows may stay buffered until the next flush. A ring is read from the first flush on. */
void log_set_put(struct log_set *log_set, unsigned file, const char *text, size_t bytes);
void log_set_flush(struct log_set *log_set);
/* No more rows will come after the last flush. Does nothing the second time. */
void log_set_finish(struct log_set *log_set);

#endif
