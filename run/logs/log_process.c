/* The process that writes the logs. Once they are open, only its writers wait for a disk. */
#include "run/logs/log_process.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "run/logs/log_writer.h"

static void hear(FILE *requests, void *to, size_t bytes)
{
	if (fread(to, 1, bytes, requests) < bytes)
		fatal(EPIPE, "its rows have stopped coming");
}

static void take_requests(const struct log_process *log_process, struct log_writer *writers)
{
	FILE *requests = fdopen(log_process->sockets[LOG_PROCESS_END], "r");
	struct byte_queue rows = { 0 };
	struct log_request request;

	if (!requests)
		fatal(ENOMEM, "out of memory");
	slot_set_state(log_process->task.arena, log_process->task.slot, JOB_READY);
	for (size_t finished = 0; finished < log_process->log_sets.count;) {
		hear(requests, &request, sizeof(request));
		if (request.kind == LOG_PUT) {
			if (!byte_queue_reserve(&rows, request.bytes, SIZE_MAX))
				fatal(ENOMEM, "out of memory");
			hear(requests, rows.data, request.bytes);
			log_writer_put(&writers[request.log_set], request.file, rows.data,
				       request.bytes);
		} else if (request.kind == LOG_FLUSH) {
			log_writer_flush(&writers[request.log_set]);
		} else {
			log_writer_finish(&writers[request.log_set]);
			finished++;
		}
	}
	free(rows.data);
	fclose(requests);
}

void log_process_main(void *argument)
{
	const struct log_process *log_process = argument;
	struct pool pool = { 0 };
	struct log_writer *writers =
		pool_new(&pool, struct log_writer, log_process->log_sets.count);
	struct error err;
	size_t tried = 0;
	int status = 0;

	prctl(PR_SET_NAME, "brio-logs");
	close(log_process->sockets[SUPERVISOR_END]);
	for (; !status && tried < log_process->log_sets.count; tried++)
		status = log_writer_open(&writers[tried], log_process->log_sets.items[tried], &err);
	/* Only after the logs are open, since one may be /dev/stdout. */
	task_let_go_of_output();
	if (status) {
		log_set_fail(log_process->log_sets.items[tried - 1], &err);
		close(log_process->sockets[LOG_PROCESS_END]);
	} else {
		take_requests(log_process, writers);
	}
	/* Those with no thread first, so that they do not wait behind one that has stalled. */
	for (int joinable = 0; joinable <= 1; joinable++)
		for (size_t i = 0; i < tried; i++)
			if (writers[i].joinable == joinable)
				log_writer_close(&writers[i]);
	pool_free(&pool);
}
