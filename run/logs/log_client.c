/* The supervisor's side of the log process: starts it, sends it requests and ends it. */
#include <errno.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#include "run/logs/log_process.h"

/* One round of tending many jobs makes far more rows than a socket holds. */
#define SEND_AT_BYTES (64 * KIB)

int log_process_start(struct log_process *log_process, struct arena *arena, struct slot *slot,
		      struct error *err)
{
	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, log_process->sockets))
		return fail_errno(err, errno, "cannot create a socket for the logs");
	log_process->is_engaged = true;
	log_process->task = (struct task){
		.body = log_process_main, .argument = log_process, .arena = arena, .slot = slot
	};
	task_start(&log_process->task);
	close(log_process->sockets[LOG_PROCESS_END]);
	return 0;
}

static void break_off(struct log_process *log_process, int code)
{
	struct error err;

	error_format_errno(&err, code, "cannot pass rows on to the logs");
	log_process_dismiss(log_process, &err);
}

int log_process_send(struct log_process *log_process)
{
	struct byte_queue *requests = &log_process->requests;
	const int fd = log_process->sockets[SUPERVISOR_END];
	ssize_t sent;

	if (!byte_queue_length(requests) || !log_process->task.alive)
		return -1;
	sent = send(fd, requests->data + requests->start, byte_queue_length(requests),
		    MSG_DONTWAIT);
	if (sent >= 0)
		requests->start += (size_t)sent;
	else if (errno == EPIPE || errno == ECONNRESET)
		requests->start = requests->end; /* it died, and reaping will tell why */
	else if (errno != EAGAIN)
		break_off(log_process, errno);
	return byte_queue_length(requests) ? fd : -1;
}

void log_process_dismiss(struct log_process *log_process, const struct error *err)
{
	if (!log_process->is_engaged)
		return;
	task_abandon(&log_process->task);
	log_process->is_engaged = false;
	for (size_t i = 0; i < log_process->log_sets.count; i++) {
		struct log_set *log_set = log_process->log_sets.items[i];

		if (log_set->done)
			continue;
		/* A writer that was killed may have recorded half of its failure. */
		log_set->failing = log_set->failed;
		log_set_fail(log_set, err);
		if (log_set->slot->logs.ring)
			log_set->slot->logs.ring->abandoned = true;
	}
	close(log_process->sockets[SUPERVISOR_END]);
	free(log_process->requests.data);
	log_process->requests = (struct byte_queue){ 0 };
}

static void send_request(struct log_set *log_set, enum log_request_kind kind, unsigned file,
			 const char *text, size_t bytes)
{
	struct log_process *log_process = log_set->log_process;
	const struct log_request request = { log_set->index, (uint32_t)bytes, (uint16_t)kind,
					     (uint16_t)file };
	struct byte_queue *requests = &log_process->requests;

	if (log_process->task.alive &&
	    !(byte_queue_append(requests, &request, sizeof(request), MOST_PENDING_BYTES) &&
	      byte_queue_append(requests, text, bytes, MOST_PENDING_BYTES)))
		break_off(log_process, ENOBUFS);
}

void log_set_put(struct log_set *log_set, unsigned file, const char *text, size_t bytes)
{
	send_request(log_set, LOG_PUT, file, text, bytes);
}

void log_set_flush(struct log_set *log_set)
{
	send_request(log_set, LOG_FLUSH, 0, "", 0);
	if (byte_queue_length(&log_set->log_process->requests) >= SEND_AT_BYTES)
		log_process_send(log_set->log_process);
}

void log_set_finish(struct log_set *log_set)
{
	if (!log_set->finishing)
		send_request(log_set, LOG_FINISH, 0, "", 0);
	log_set->finishing = true;
}
