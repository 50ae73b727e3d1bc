/*
 * POSIX asynchronous I/O, which the C library carries out in threads of its own. glibc takes the
 * requests on a file one at a time, in order, so only the oldest of each file need be watched. That
 * matters, since aio_suspend() searches the library's queue for each request that it is given.
 */
#include <aio.h>
#include <fcntl.h>

#include "engines/common.h"
#include "lib/clock.h"

struct request {
	struct aiocb control;
	struct io_u *io_u;
	uint64_t serial;
	struct request *next; /* on the same file */
	struct request *last; /* the same; known only to the oldest */
};

struct posixaio_queue {
	const struct aiocb **watched; /* the oldest of each file, oldest first */
	unsigned watched_count;
	uint64_t submitted;
	struct request *requests;
};

static int posixaio_create(void **queue, const struct engine_params *params, struct error *err)
{
	struct posixaio_queue *q = *queue = pool_new(params->pool, struct posixaio_queue, 1);

	(void)err;
	q->requests = pool_new(params->pool, struct request, params->depth);
	q->watched = pool_new(params->pool, const struct aiocb *, params->depth);
	return 0;
}

static struct request *watched_at(const struct posixaio_queue *q, unsigned place)
{
	return (struct request *)q->watched[place];
}

static void join_line(struct posixaio_queue *q, struct request *request)
{
	request->serial = q->submitted++;
	request->next = NULL;
	request->last = request;
	for (unsigned place = 0; place < q->watched_count; place++) {
		struct request *oldest = watched_at(q, place);

		if (oldest->control.aio_fildes == request->control.aio_fildes) {
			oldest->last->next = request;
			oldest->last = request;
			return;
		}
	}
	q->watched[q->watched_count++] = &request->control;
}

/* The next on its file, if there is one, is watched from now on. */
static void leave_line(struct posixaio_queue *q, unsigned place)
{
	const struct request *request = watched_at(q, place);
	struct request *next = request->next;

	for (; place + 1 < q->watched_count &&
	       (!next || watched_at(q, place + 1)->serial < next->serial);
	     place++)
		q->watched[place] = q->watched[place + 1];
	if (!next) {
		q->watched_count--;
		return;
	}
	next->last = request->last;
	q->watched[place] = &next->control;
}

static int start(struct aiocb *request, const struct io_u *io_u)
{
	request->aio_sigevent.sigev_notify = SIGEV_NONE;
	request->aio_fildes = io_u->fd;
	request->aio_buf = io_u->buf;
	request->aio_nbytes = io_u->op.bytes;
	request->aio_offset = (off_t)io_u->op.offset;
	if (io_u->op.kind == OP_READ)
		return aio_read(request);
	if (io_u->op.kind == OP_WRITE)
		return aio_write(request);
	return aio_fsync(io_u->op.kind == OP_FSYNC ? O_SYNC : O_DSYNC, request);
}

static int posixaio_submit(void *queue, struct io_u **io_us, unsigned count)
{
	struct posixaio_queue *q = queue;

	for (unsigned i = 0; i < count; i++) {
		struct request *request = &q->requests[io_us[i]->index];

		request->io_u = io_us[i];
		if (start(&request->control, io_us[i]))
			return i ? (int)i : -errno;
		join_line(q, request);
	}
	return (int)count;
}

static unsigned take_finished(struct posixaio_queue *q, struct io_u **done, unsigned max)
{
	unsigned count = 0;

	for (unsigned place = 0; place < q->watched_count && count < max;) {
		struct request *request = watched_at(q, place);
		const int code = aio_error(&request->control);
		int64_t moved;

		if (code == EINPROGRESS) {
			place++;
			continue;
		}
		moved = aio_return(&request->control);
		request->io_u->result = code ? -code : moved;
		done[count++] = request->io_u;
		leave_line(q, place);
	}
	return count;
}

static int posixaio_reap(void *queue, struct io_u **done, unsigned min, unsigned max,
			 uint64_t timeout_ns)
{
	struct posixaio_queue *q = queue;
	const struct timespec timeout = to_timespec(timeout_ns);
	unsigned count = take_finished(q, done, max);

	while (count < min && q->watched_count) {
		if (aio_suspend(q->watched, (int)q->watched_count,
				timeout_ns == NEVER ? NULL : &timeout))
			return count || errno == EAGAIN || errno == EINTR ? (int)count : -errno;
		count += take_finished(q, done + count, max - count);
		/* A second wait would start the timeout afresh. */
		if (timeout_ns != NEVER)
			break;
	}
	return (int)count;
}

const struct ioengine posixaio_engine = {
	.name = "posixaio",
	.summary = "aio_read and aio_write",
	.flags = ENGINE_LIBRARY_THREADS,
	.ops = OPS_READ_WRITE | OPS_FLUSH,
	.create = posixaio_create,
	.submit = posixaio_submit,
	.reap = posixaio_reap,
};
