/* Makes the operations of file_ops through io_uring. Each has one request in the ring at a time. */
#include <fcntl.h>
#include <liburing.h>
#include <sys/stat.h>

#include "engines/whole_file.h"

enum step {
	STEP_ONLY, /* the one request of an operation that opens no file */
	STEP_OPEN,
	STEP_MOVE,
	STEP_FSYNC,
	STEP_CLOSE,
};

struct progress {
	enum step step;
	int status; /* the first error */
	struct transfer transfer;
	struct statx found;
};

struct file_ring {
	struct io_uring ring;
	struct done_ring *done;
	struct progress of[]; /* by io_u.index */
};

static int ring_create(void **queue, const struct engine_params *params, struct error *err)
{
	struct file_ring *q = *queue =
		pool_array(params->pool, 1, sizeof(*q) + params->depth * sizeof(*q->of));
	unsigned workers[2] = { params->depth, 0 };
	int status;

	if (done_ring_create((void **)&q->done, params, err))
		return -1;
	/* One more entry is for liburing's timeouts. */
	status = io_uring_queue_init(params->depth + 1, &q->ring, 0);
	/*
	 * Left alone, the kernel runs at most four blocking requests for each CPU. This call is
	 * also the probe: it came in Linux 5.15, with the last of the operations below, mkdirat.
	 */
	if (!status && (status = io_uring_register_iowq_max_workers(&q->ring, workers)))
		io_uring_queue_exit(&q->ring);
	return status ? fail_errno(
				err, -status,
				"cannot set up io_uring for file_ops, which takes Linux 5.15; ioengine=psync uses threads")
		      : 0;
}

static void ring_destroy(void *queue)
{
	io_uring_queue_exit(&((struct file_ring *)queue)->ring);
}

static void request_first(struct io_uring_sqe *sqe, struct progress *p, const struct io_u *io_u)
{
	const char *path = io_u->call->path;
	const unsigned op = io_u->op.file_op;

	p->step = file_op_is(op, FILE_OPS_WITH_DATA) ? STEP_OPEN : STEP_ONLY;
	p->status = 0;
	if (op == FILE_STAT)
		io_uring_prep_statx(sqe, AT_FDCWD, path, 0, STATX_BASIC_STATS, &p->found);
	else if (op == FILE_RENAME)
		io_uring_prep_renameat(sqe, AT_FDCWD, path, AT_FDCWD, io_u->call->new_path, 0);
	else if (op == FILE_MKDIR)
		io_uring_prep_mkdirat(sqe, AT_FDCWD, path, WHOLE_FOLDER_MODE);
	else if (p->step == STEP_ONLY)
		io_uring_prep_unlinkat(sqe, AT_FDCWD, path, op == FILE_RMDIR ? AT_REMOVEDIR : 0);
	else
		io_uring_prep_openat(sqe, AT_FDCWD, path, transfer_open_flags(io_u),
				     WHOLE_FILE_MODE);
	/* Otherwise an open that has to ask a server does so inside the submit call. */
	sqe->flags |= IOSQE_ASYNC;
}

static void request_next(struct io_uring_sqe *sqe, struct progress *p, const struct io_u *io_u)
{
	struct transfer *t = &p->transfer;
	const bool writes = transfer_writes(io_u);

	if (!p->status && !t->is_over && !(p->status = transfer_prepare(t, io_u))) {
		p->step = STEP_MOVE;
		io_uring_prep_rw(writes ? IORING_OP_WRITE : IORING_OP_READ, sqe, t->fd, io_u->buf,
				 (unsigned)min_u64(t->piece_bytes, LONGEST_TRANSFER), t->offset);
	} else if (!p->status && writes && io_u->call->access->flushes && p->step != STEP_FSYNC) {
		p->step = STEP_FSYNC;
		io_uring_prep_fsync(sqe, t->fd, 0);
	} else {
		p->step = STEP_CLOSE;
		io_uring_prep_close(sqe, t->fd);
	}
}

/* Returns whether the operation is over. */
static bool take_result(struct progress *p, struct io_u *io_u, int result)
{
	int status;

	switch (p->step) {
	case STEP_ONLY:
		p->status = result;
		return true;
	case STEP_OPEN:
		p->status = result < 0 ? note_call(io_u, "open", result)
				       : transfer_begin(&p->transfer, io_u, result);
		return result < 0;
	case STEP_MOVE:
		p->status = transfer_advance(&p->transfer, io_u, result);
		return false;
	case STEP_FSYNC:
		p->status = note_call(io_u, "fsync", result);
		return false;
	default:
		status = note_call(io_u, "close", result);
		p->status = p->status ? p->status : status;
		io_u->op.bytes = p->transfer.offset - p->transfer.start;
		return true;
	}
}

/* The ring has an entry for every operation. */
static void request(struct file_ring *q, struct io_u *io_u, bool is_first)
{
	struct io_uring_sqe *sqe = io_uring_get_sqe(&q->ring);

	(is_first ? request_first : request_next)(sqe, &q->of[io_u->index], io_u);
	io_uring_sqe_set_data(sqe, io_u);
}

/* What the kernel does not take now, ring_reap() offers again. */
static int ring_submit(void *queue, struct io_u **io_us, unsigned count)
{
	struct file_ring *q = queue;

	for (unsigned i = 0; i < count; i++)
		request(q, io_us[i], true);
	io_uring_submit(&q->ring);
	return (int)count;
}

static void take_completions(struct file_ring *q)
{
	struct io_uring_cqe *cqe;

	while (!io_uring_peek_cqe(&q->ring, &cqe)) {
		struct io_u *io_u = io_uring_cqe_get_data(cqe);
		struct progress *p = &q->of[io_u->index];
		const bool is_over = take_result(p, io_u, cqe->res);

		io_uring_cqe_seen(&q->ring, cqe);
		if (is_over)
			done_ring_push(q->done, io_u,
				       p->status ? p->status : (int64_t)io_u->op.bytes);
		else
			request(q, io_u, false);
	}
}

static int ring_reap(void *queue, struct io_u **done, unsigned min, unsigned max,
		     uint64_t timeout_ns)
{
	struct __kernel_timespec timeout = { (long long)(timeout_ns / NS_PER_SEC),
					     (long long)(timeout_ns % NS_PER_SEC) };
	struct file_ring *q = queue;
	struct io_uring_cqe *cqe;

	take_completions(q);
	while (q->done->tail - q->done->head < min) {
		const int status = timeout_ns == NEVER ? io_uring_submit_and_wait(&q->ring, 1)
						       : io_uring_submit_and_wait_timeout(
								 &q->ring, &cqe, 1, &timeout, NULL);

		if (status < 0 && status != -EAGAIN && status != -EBUSY && status != -EINTR &&
		    status != -ETIME)
			return status;
		take_completions(q);
		if (timeout_ns != NEVER)
			break;
	}
	if (io_uring_sq_ready(&q->ring))
		io_uring_submit(&q->ring);
	return done_ring_reap(q->done, done, min, max, 0);
}

const struct ioengine whole_file_uring_engine = {
	.name = "io_uring",
	.flags = ENGINE_NO_FILES | ENGINE_WHOLE_FILES | ENGINE_KERNEL_THREADS,
	.ops = OPS_READ_WRITE,
	.file_ops = ~(1U << FILE_SETATTR | 1U << FILE_LIST),
	.in_threads = &whole_file_engine,
	.create = ring_create,
	.destroy = ring_destroy,
	.submit = ring_submit,
	.reap = ring_reap,
};
