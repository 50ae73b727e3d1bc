/* pread and pwrite: the default engine, and the blocking path for what others cannot queue. */
#include <fcntl.h>
#include <linux/fs.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "engines/common.h"

static int64_t trim(const struct io_u *io_u)
{
	const uint64_t range[2] = { io_u->op.offset, io_u->op.bytes };
	int mode = FALLOC_FL_KEEP_SIZE |
		   (io_u->trim_by == TRIM_BY_PUNCHING_HOLE ? FALLOC_FL_PUNCH_HOLE
							   : FALLOC_FL_ZERO_RANGE);
	int status =
		io_u->trim_by >= TRIM_BY_PUNCHING_HOLE
			? fallocate(io_u->fd, mode, (off_t)range[0], (off_t)range[1])
			: ioctl(io_u->fd,
				io_u->trim_by == TRIM_BY_DISCARD ? BLKDISCARD : BLKZEROOUT, range);

	return status ? -errno : (int64_t)io_u->op.bytes;
}

int64_t execute_plain(void *queue, struct io_u *io_u)
{
	const struct op *op = &io_u->op;

	(void)queue;
	switch (op->kind) {
	case OP_READ:
		return or_errno(pread(io_u->fd, io_u->buf, op->bytes, (off_t)op->offset));
	case OP_WRITE:
		return or_errno(pwrite(io_u->fd, io_u->buf, op->bytes, (off_t)op->offset));
	case OP_TRIM:
		return trim(io_u);
	case OP_FSYNC:
		return or_errno(fsync(io_u->fd));
	case OP_FDATASYNC:
		return or_errno(fdatasync(io_u->fd));
	case OP_SYNC_RANGE:
		return sync_file_range(io_u->fd, (off_t)op->offset, (off_t)op->bytes,
				       io_u->range_sync_flags)
			       ? -errno
			       : (int64_t)op->bytes;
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
