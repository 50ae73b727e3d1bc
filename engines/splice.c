/* Through a pipe: splice between it and the file, and vmsplice between it and the buffer. */
#include <fcntl.h>
#include <unistd.h>

#include "engines/common.h"

/* The queue is the two ends of a pipe, which is empty between I/Os. */
static int splice_create(void **queue, const struct engine_params *params, struct error *err)
{
	*queue = pool_new(params->pool, int, 2);
	return pipe2(*queue, O_CLOEXEC) ? fail_errno(err, errno, "cannot make a pipe for splice")
					: 0;
}

static void splice_destroy(void *queue)
{
	const int *ends = queue;

	close(ends[0]);
	close(ends[1]);
}

/* Moves the I/O's bytes from "done" on, into the pipe or out of it. */
static int64_t move(const int *ends, const struct io_u *io_u, bool inwards, uint64_t done,
		    uint64_t bytes)
{
	const struct iovec vector = { (char *)io_u->buf + done, min_u64(bytes, LONGEST_TRANSFER) };
	loff_t offset = (loff_t)(io_u->op.offset + done);

	if (inwards == (io_u->op.kind == OP_WRITE))
		return or_errno(vmsplice(ends[inwards], &vector, 1, 0));
	return or_errno(inwards ? splice(io_u->fd, &offset, ends[1], NULL, vector.iov_len, 0)
				: splice(ends[0], NULL, io_u->fd, &offset, vector.iov_len, 0));
}

/* What a failed I/O left in the pipe must not become part of the next. */
static void discard(const int *ends, int64_t bytes)
{
	char waste[4 * KIB];

	for (int64_t got = 1; bytes > 0 && got > 0; bytes -= got)
		got = read(ends[0], waste, sizeof(waste));
}

static int64_t splice_execute(void *queue, struct io_u *io_u)
{
	int64_t piped = 0, moved = 0;
	uint64_t done = 0;

	while (done < io_u->op.bytes) {
		if (!piped)
			moved = piped = move(queue, io_u, true, done, io_u->op.bytes - done);
		if (piped > 0)
			moved = move(queue, io_u, false, done, (uint64_t)piped);
		/* The core goes on from a short count, and so meets the error at its own offset. */
		if (moved <= 0) {
			discard(queue, piped);
			return done ? (int64_t)done : moved;
		}
		piped -= moved;
		done += (uint64_t)moved;
	}
	return (int64_t)done;
}

const struct ioengine splice_engine = {
	.name = "splice",
	.summary = "splice and vmsplice, through a pipe",
	.ops = OPS_READ_WRITE,
	.create = splice_create,
	.destroy = splice_destroy,
	.execute = splice_execute,
};
