/* POSIX asynchronous I/O, which the C library carries out in threads of its own. */
#include <aio.h>
#include <fcntl.h>

#include "engines/common.h"
#include "lib/clock.h"

struct posixaio_queue {
	struct io_u *io_us;
	const struct aiocb **pending; /* oldest first */
	unsigned pending_count;
	struct aiocb requests[];
};

static int posixaio_create(void **queue, const struct engine_params *params, struct error *err)
{
	struct posixaio_queue *q;

	if (allocate_queue(queue, sizeof(*q), params->depth, sizeof(struct aiocb) + sizeof(void *),
			   err))
		return -1;
	q = *queue;
	q->io_us = params->io_us;
	q->pending = (const struct aiocb **)(q->requests + params->depth);
	for (unsigned i = 0; i < params->depth; i++)
		q->requests[i].aio_sigevent.sigev_notify = SIGEV_NONE;
	return 0;
}

static int start(struct aiocb *request, const struct io_u *io_u)
{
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
		struct aiocb *request = &q->requests[io_us[i]->index];

		if (start(request, io_us[i]))
			return i ? (int)i : -errno;
		q->pending[q->pending_count++] = request;
	}
	return (int)count;
}

static unsigned take_finished(struct posixaio_queue *q, struct io_u **done, unsigned max)
{
	unsigned count = 0, kept = 0;

	for (unsigned i = 0; i < q->pending_count; i++) {
		const ptrdiff_t index = q->pending[i] - q->requests;
		const int code = count < max ? aio_error(q->pending[i]) : EINPROGRESS;
		int64_t moved;

		if (code == EINPROGRESS) {
			q->pending[kept++] = q->pending[i];
			continue;
		}
		moved = aio_return(&q->requests[index]);
		q->io_us[index].result = code ? -code : moved;
		done[count++] = &q->io_us[index];
	}
	q->pending_count = kept;
	return count;
}

static int posixaio_reap(void *queue, struct io_u **done, unsigned min, unsigned max,
			 uint64_t timeout_ns)
{
	struct posixaio_queue *q = queue;
	const struct timespec timeout = to_timespec(timeout_ns);
	unsigned count = take_finished(q, done, max);

	while (count < min && q->pending_count) {
		if (aio_suspend(q->pending, (int)q->pending_count,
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
	.destroy = free,
	.submit = posixaio_submit,
	.reap = posixaio_reap,
};
