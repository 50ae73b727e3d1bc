/* readv and writev: the adjacent I/Os of a batch go down in one call. */
#include <limits.h>
#include <unistd.h>

#include "engines/common.h"

static bool follows(const struct op *op, const struct op *before)
{
	return op->kind == before->kind && op->file == before->file &&
	       op->offset == before->offset + before->bytes;
}

static int vsync_submit(void *queue, struct io_u **io_us, unsigned count)
{
	const struct io_u *first = io_us[0];
	struct iovec vectors[IOV_MAX];
	unsigned run = 0, accepted = 0;
	int64_t left;

	do {
		vectors[run] = (struct iovec){ io_us[run]->buf, io_us[run]->op.bytes };
		run++;
	} while (run < count && run < IOV_MAX && follows(&io_us[run]->op, &io_us[run - 1]->op));

	if (lseek(first->fd, (off_t)first->op.offset, SEEK_SET) < 0 && errno != ESPIPE)
		return -errno;
	left = or_errno((first->op.kind == OP_READ ? readv : writev)(first->fd, vectors, (int)run));
	if (left < 0)
		return (int)left;

	/* What a short transfer did not reach stays with the core, which submits it again. */
	do {
		int64_t share = (int64_t)min_u64((uint64_t)left, io_us[accepted]->op.bytes);

		done_ring_push(queue, io_us[accepted++], share);
		left -= share;
	} while (left);
	return (int)accepted;
}

const struct ioengine vsync_engine = {
	.name = "vsync",
	.summary = "readv and writev, joining adjacent I/Os",
	.flags = ENGINE_WORKS_IN_SUBMIT,
	.ops = OPS_READ_WRITE,
	.create = done_ring_create,
	.submit = vsync_submit,
	.reap = done_ring_reap,
};
