/* The process that writes the logs. Once they are open, only its writers wait for a disk. */
#include "run/logs/log_process.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "lib/fatal.h"
#include "run/logs/log_writer.h"

static void hear(FILE *orders, void *to, size_t bytes)
{
	if (fread(to, 1, bytes, orders) < bytes)
		fatal(EPIPE, "its rows have stopped coming");
}

static void pass_rows(FILE *orders, const struct order *order, struct log_writer *writer,
		      struct log_buffer *rows)
{
	if (!log_buffer_reserve(rows, order->bytes))
		fatal(ENOMEM, "out of memory");
	hear(orders, rows->data, order->bytes);
	log_writer_put(writer, order->file, rows->data, order->bytes);
}

static void take_orders(const struct scribe *scribe, struct log_writer *writers)
{
	FILE *orders = fdopen(scribe->sockets[SCRIBE_END], "r");
	struct log_buffer rows = { 0 };
	struct order order;

	if (!orders)
		fatal(ENOMEM, "out of memory");
	slot_set_state(scribe->task.arena, scribe->task.slot, JOB_READY);
	for (size_t finished = 0; finished < scribe->book_count;) {
		hear(orders, &order, sizeof(order));
		if (order.kind == ORDER_PUT) {
			pass_rows(orders, &order, &writers[order.book], &rows);
		} else if (order.kind == ORDER_FLUSH) {
			log_writer_flush(&writers[order.book]);
		} else {
			log_writer_finish(&writers[order.book]);
			finished++;
		}
	}
	free(rows.data);
	fclose(orders);
}

void scribe_main(void *argument)
{
	const struct scribe *scribe = argument;
	struct pool pool = { 0 };
	struct log_writer *writers = pool_new(&pool, struct log_writer, scribe->book_count);
	struct error err;
	size_t tried = 0;
	int status = 0;

	prctl(PR_SET_NAME, "brio-logs");
	close(scribe->sockets[SUPERVISOR_END]);
	for (; !status && tried < scribe->book_count; tried++)
		status = log_writer_open(&writers[tried], &scribe->books[tried], &err);
	/* Not before, since a log may be /dev/stdout. */
	task_let_go_of_output();
	if (status) {
		logbook_fail(&scribe->books[tried - 1], &err);
		close(scribe->sockets[SCRIBE_END]);
	} else {
		take_orders(scribe, writers);
	}
	/* Those with no thread first, so that they do not wait behind one that has stalled. */
	for (int joinable = 0; joinable <= 1; joinable++)
		for (size_t i = 0; i < tried; i++)
			if (writers[i].joinable == joinable)
				log_writer_close(&writers[i]);
	pool_free(&pool);
}
