/* The supervisor's side of the scribe: starts it, sends it orders and dismisses it. */
#include <errno.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#include "run/logs/log_process.h"

/* One round of tending many jobs makes far more rows than a socket holds. */
#define SEND_AT_BYTES (64 * KIB)

int scribe_start(struct scribe *scribe, struct arena *arena, struct slot *slot, struct error *err)
{
	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, scribe->sockets))
		return fail_errno(err, errno, "cannot create a socket for the logs");
	scribe->is_engaged = true;
	scribe->task = (struct task){
		.body = scribe_main, .argument = scribe, .arena = arena, .slot = slot
	};
	task_start(&scribe->task);
	close(scribe->sockets[SCRIBE_END]);
	return 0;
}

static void break_off(struct scribe *scribe, int code)
{
	struct error err;

	error_format_errno(&err, code, "cannot pass rows on to the logs");
	scribe_dismiss(scribe, &err);
}

static size_t unsent_bytes(const struct scribe *scribe)
{
	return scribe->orders.bytes - scribe->sent_bytes;
}

/* The rest is moved up only when it is the smaller part, so a backlog costs no more than its size.
 */
static void note_sent(struct scribe *scribe, size_t bytes)
{
	struct log_buffer *orders = &scribe->orders;

	scribe->sent_bytes += bytes;
	if (scribe->sent_bytes < unsent_bytes(scribe))
		return;
	orders->bytes = unsent_bytes(scribe);
	memcpy(orders->data, orders->data + scribe->sent_bytes, orders->bytes);
	scribe->sent_bytes = 0;
}

int scribe_send(struct scribe *scribe)
{
	const int fd = scribe->sockets[SUPERVISOR_END];
	ssize_t sent;

	if (!unsent_bytes(scribe) || !scribe->task.alive)
		return -1;
	sent = send(fd, scribe->orders.data + scribe->sent_bytes, unsent_bytes(scribe),
		    MSG_DONTWAIT);
	if (sent >= 0)
		note_sent(scribe, (size_t)sent);
	else if (errno == EPIPE || errno == ECONNRESET)
		note_sent(scribe, unsent_bytes(scribe)); /* it died, and reaping will tell why */
	else if (errno != EAGAIN)
		break_off(scribe, errno);
	return unsent_bytes(scribe) ? fd : -1;
}

void scribe_dismiss(struct scribe *scribe, const struct error *err)
{
	if (!scribe->is_engaged)
		return;
	if (scribe->task.alive)
		task_kill(&scribe->task);
	scribe->is_engaged = scribe->task.alive = false;
	for (struct logbook *book = scribe->books; book < scribe->books + scribe->book_count;
	     book++) {
		if (book->done)
			continue;
		/* A writer that was killed may have recorded half of its failure. */
		book->failing = book->failed;
		logbook_fail(book, err);
		if (book->slot->logs.ring)
			book->slot->logs.ring->abandoned = true;
	}
	close(scribe->sockets[SUPERVISOR_END]);
	free(scribe->orders.data);
	scribe->orders = (struct log_buffer){ 0 };
	scribe->sent_bytes = 0;
}

static void give_order(struct logbook *book, enum order_kind kind, unsigned file, const char *text,
		       size_t bytes)
{
	struct scribe *scribe = book->scribe;
	const struct order order = { (uint32_t)(book - scribe->books), (uint32_t)bytes,
				     (uint16_t)kind, (uint16_t)file };
	char *to;

	if (!scribe->task.alive)
		return;
	to = log_buffer_reserve(&scribe->orders, sizeof(order) + bytes);
	if (to) {
		memcpy(mempcpy(to, &order, sizeof(order)), text, bytes);
		scribe->orders.bytes += sizeof(order) + bytes;
	} else {
		break_off(scribe, ENOBUFS);
	}
}

void logbook_put(struct logbook *book, unsigned file, const char *text, size_t bytes)
{
	give_order(book, ORDER_PUT, file, text, bytes);
}

void logbook_put_row(struct logbook *book, unsigned file, const struct log_row *row)
{
	char text[LOG_ROW_BYTES];

	logbook_put(book, file, text, (size_t)(logbook_encode(book, text, row) - text));
}

void logbook_flush(struct logbook *book)
{
	give_order(book, ORDER_FLUSH, 0, "", 0);
	if (unsent_bytes(book->scribe) >= SEND_AT_BYTES)
		scribe_send(book->scribe);
}

void logbook_finish(struct logbook *book)
{
	if (!book->finishing)
		give_order(book, ORDER_FINISH, 0, "", 0);
	book->finishing = true;
}
