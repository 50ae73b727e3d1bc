/*
 * The scribe is the process that holds a run's logs open, with a writer for each logbook. So a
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

enum order_kind {
	ORDER_PUT,
	ORDER_FLUSH,
	ORDER_FINISH,
};

/* The rows of a put follow it. */
struct order {
	uint32_t book, bytes;
	uint16_t kind, file;
};

enum {
	SCRIBE_END,
	SUPERVISOR_END
};

struct scribe {
	struct logbook *books;
	size_t book_count;
	bool is_engaged; /* started, and not yet dismissed */
	struct task task;
	int sockets[2];
	struct log_buffer orders;
	size_t sent_bytes; /* of those */
};

/* Its slot is ready once every log is open. It ends when every book is finished and written. */
void scribe_main(void *argument);

/* Given the books. If its process cannot start, the slot says so. */
int scribe_start(struct scribe *scribe, struct arena *arena, struct slot *slot, struct error *err);
/* Sends as many of the orders as the socket takes. Returns it if some are left, and otherwise -1.
 */
int scribe_send(struct scribe *scribe);
/* Kills it unless it has ended. Each book that it has not written fails with this error. */
void scribe_dismiss(struct scribe *scribe, const struct error *err);

/* Rows may lie until the next flush. A ring is emptied from the first flush on. */
void logbook_put(struct logbook *book, unsigned file, const char *text, size_t bytes);
void logbook_put_row(struct logbook *book, unsigned file, const struct log_row *row);
void logbook_flush(struct logbook *book);
/* No more rows will come after the last flush. Does nothing the second time. */
void logbook_finish(struct logbook *book);

#endif
