/*
 * The floor under a log with a row for each I/O. The loop notes each latency, and a second thread
 * prints a batch of them and writes that text to the two logs of a blocking engine.
 */
#ifndef BRIO_T_BENCH_FLOOR_LOG_H
#define BRIO_T_BENCH_FLOOR_LOG_H

#include <fcntl.h>
#include <pthread.h>
#include <unistd.h>

#include "run/logs/log_row.h"
#include "t/bench/floor.h"

#define LOG_BATCH 16384

struct floor_log {
	uint32_t latencies[2][LOG_BATCH];
	unsigned count;
	int fds[2];
	pthread_barrier_t
		swap; /* the loop has filled one batch, and the thread has written the other */
};

static void *write_batches(void *argument)
{
	static const char start[] = "1000, ", end[] = "0, 4096, 0\n";
	static char text[LOG_BATCH * (sizeof(start) + LOG_NUMBER_BYTES + sizeof(end))];
	struct floor_log *log = argument;

	for (unsigned batch = 0;; batch ^= 1) {
		char *to = text;

		pthread_barrier_wait(&log->swap);
		for (unsigned i = 0; i < LOG_BATCH; i++) {
			to = mempcpy(to, start, sizeof(start) - 1);
			to = log_print_number(to, log->latencies[batch][i]);
			to = mempcpy(to, end, sizeof(end) - 1);
		}
		for (size_t i = 0; i < ARRAY_SIZE(log->fds); i++)
			if (write(log->fds[i], text, (size_t)(to - text)) != to - text)
				err(1, "a log");
	}
	return NULL;
}

static void floor_log_start(struct floor_log *log)
{
	static const char *const paths[] = { "floor_clat.log", "floor_lat.log" };
	pthread_t thread;

	for (size_t i = 0; i < ARRAY_SIZE(paths); i++) {
		log->fds[i] = open(paths[i], O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0644);
		if (log->fds[i] < 0)
			err(1, "%s", paths[i]);
	}
	if (pthread_barrier_init(&log->swap, NULL, 2) ||
	    pthread_create(&thread, NULL, write_batches, log))
		errx(1, "cannot start a thread for the logs");
}

static ALWAYS_INLINE void floor_log_add(struct floor_log *log, uint64_t latency)
{
	log->latencies[log->count / LOG_BATCH % 2][log->count % LOG_BATCH] = (uint32_t)latency;
	if (++log->count % LOG_BATCH == 0)
		pthread_barrier_wait(&log->swap);
}

#endif
