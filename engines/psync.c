/* pread and pwrite: the default engine, and the blocking path for what others cannot queue. */
#include <errno.h>
#include <unistd.h>

#include "engines/common.h"

int64_t execute_plain(void *queue, struct io_u *io_u)
{
	const struct op *op = &io_u->op;

	(void)queue;
	switch (op->kind) {
	case OP_READ:
		return or_errno(pread(io_u->fd, io_u->buf, op->bytes, (off_t)op->offset));
	case OP_WRITE:
		return or_errno(pwrite(io_u->fd, io_u->buf, op->bytes, (off_t)op->offset));
	case OP_FSYNC:
		return or_errno(fsync(io_u->fd));
	case OP_FDATASYNC:
		return or_errno(fdatasync(io_u->fd));
	default:
		return -EOPNOTSUPP;
	}
}

const struct ioengine psync_engine = {
	.name = "psync",
	.summary = "pread and pwrite",
	.ops = OPS_READ_WRITE,
	.execute = execute_plain,
};
