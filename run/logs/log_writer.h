/*
 * A thread of the supervisor's process that writes one job's logs, or the run's. It alone waits
 * for the disk that holds them. Rows reach it from the job's ring, or from the supervisor.
 */
#ifndef BRIO_RUN_LOGS_LOG_WRITER_H
#define BRIO_RUN_LOGS_LOG_WRITER_H

#include <pthread.h>

#include "job/plan.h"
#include "run/arena.h"
#include "run/logs/log_row.h"

struct log_buffer {
	char *data;
	size_t bytes, room;
};

struct log_file {
	const char *path; /* NULL if it is not open */
	int fd;
	struct log_buffer pending;
};

struct log_writer {
	const struct log_policy *policy;
	const struct plan *plan; /* NULL for the run's logs, as is the slot */
	struct slot *slot;
	int wake_fd;		/* told when the writer fails or is done */
	uint64_t epoch_skew_ns; /* the epoch's clock less the monotonic one, which may wrap */
	struct log_file files[LOG_KINDS];

	pthread_t thread;
	pthread_mutex_t lock; /* over pending rows and the error; never held during I/O */
	_Atomic uint32_t own_bell, *bell;
	bool started, joinable;
	_Atomic bool finishing, done, failed;
	struct error error;
	struct log_buffer taken, compressed; /* the thread's own */
};

/* Given the first four fields, opens the policy's files and makes the ring. */
int log_writer_open(struct log_writer *writer, struct error *err);
/* Does nothing the second time. */
void log_writer_start(struct log_writer *writer);

/* What a job's logs show for the time at which it began measuring. */
uint64_t log_writer_origin_ms(const struct log_writer *writer);

/* For the supervisor. Rows may lie until the next flush. */
void log_writer_put(struct log_writer *writer, unsigned file, const char *text, size_t bytes);
void log_writer_put_row(struct log_writer *writer, unsigned file, const struct log_row *row);
void log_writer_flush(struct log_writer *writer);
void log_writer_fail(struct log_writer *writer, unsigned file, int code);

/* No more rows will come. It sets "done" when all are written. */
void log_writer_finish(struct log_writer *writer);
/* Returns false, with the writer failed and nothing freed, if it is not done by then. */
bool log_writer_close(struct log_writer *writer, uint64_t deadline_ns);

#endif
