/*
 * The log process is the process that holds a run's logs open, with a writer for each log set. So a
 * write that the kernel holds cannot keep brio from exiting, and a job's fork copies no thread's
 * stack or log's descriptor.
 *
 *   log_process.c     the process: it passes the supervisor's orders on to the writers
 *   log_client.c  the supervisor's side, which never waits for it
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
	struct log_set *log_sets;
	size_t log_set_count;
	bool is_engaged; /* started, and not yet dismissed */
	struct task task;
	int sockets[2];
	struct log_buffer requests;
	size_t sent_bytes; /* of those */
};

/* Its slot is ready once every log is open. It ends when every log set is finished and written. */
void log_process_main(void *argument);

/* Given the log sets. If its process cannot start, the slot says so. */
int log_process_start(struct log_process *log_process, struct arena *arena, struct slot *slot,
		      struct error *err);
/* Sends as many of the orders as the socket takes. Returns it if some are left, and otherwise -1.
 */
int log_process_send(struct log_process *log_process);
/* Kills it unless it has ended. Each log set that it has not written fails with this error. */
void log_process_dismiss(struct log_process *log_process, const struct error *err);

/* Rows may lie until the next flush. A ring is emptied from the first flush on. */
void log_set_put(struct log_set *log_set, unsigned file, const char *text, size_t bytes);
void log_set_put_row(struct log_set *log_set, unsigned file, const struct log_row *row);
void log_set_flush(struct log_set *log_set);
/* No more rows will come after the last flush. Does nothing the second time. */
void log_set_finish(struct log_set *log_set);

#endif
