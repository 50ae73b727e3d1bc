/*
 * A thread of the log process that writes the files of one log set. It alone waits for the disk
 * that holds them. Rows reach it from the job's ring, or from the supervisor.
 */
#ifndef BRIO_RUN_LOGS_LOG_WRITER_H
#define BRIO_RUN_LOGS_LOG_WRITER_H

#include <pthread.h>

#include "run/logs/log_set.h"

struct log_file {
	bool is_open;
	int fd;
	struct byte_queue pending;
};

struct log_writer {
	struct log_set *log_set;
	struct log_file files[LOG_KINDS];

	pthread_t thread;
	pthread_mutex_t lock; /* over pending rows; never held during I/O */
	_Atomic uint32_t own_wakeups, *wakeups;
	bool started, joinable;
	_Atomic bool finishing;
	struct byte_queue taken, compressed; /* the thread's own */
};

/* The writer is zeroed. It must be closed even if this fails. */
int log_writer_open(struct log_writer *writer, struct log_set *log_set, struct error *err);

/* Rows may stay buffered until the next flush. */
void log_writer_put(struct log_writer *writer, unsigned file, const char *text, size_t bytes);
/* The first flush starts the thread. */
void log_writer_flush(struct log_writer *writer);
/* No more rows will come, and those that were put have been flushed. */
void log_writer_finish(struct log_writer *writer);
/* Joins the thread of a writer that is finishing. Without a thread, closes the files. */
void log_writer_close(struct log_writer *writer);

#endif
