/* read and write, with an lseek only where the file is not already at the offset. */
#include <unistd.h>

#include "engines/common.h"

static int sync_create(void **queue, const struct engine_params *params, struct error *err)
{
	(void)err;
	*queue = pool_new(params->pool, uint64_t, params->file_count);
	return 0;
}

static int sync_attach(void *queue, uint32_t file, int fd)
{
	uint64_t *positions = queue;

	(void)fd;
	positions[file] = 0;
	return 0;
}

static int64_t sync_execute(void *queue, struct io_u *io_u)
{
	const struct op *op = &io_u->op;
	uint64_t *position = (uint64_t *)queue + op->file;
	int64_t result;

	/* A pipe has no position, and takes its bytes in the order that they come. */
	if (*position != op->offset && lseek(io_u->fd, (off_t)op->offset, SEEK_SET) < 0 &&
	    errno != ESPIPE)
		return -errno;
	result = or_errno(op->kind == OP_READ ? read(io_u->fd, io_u->buf, op->bytes)
					      : write(io_u->fd, io_u->buf, op->bytes));
	*position = result < 0 ? NEVER : op->offset + (uint64_t)result;
	return result;
}

const struct ioengine sync_engine = {
	.name = "sync",
	.summary = "read, write and lseek",
	.ops = OPS_READ_WRITE,
	.in_threads = &psync_engine, /* which cannot share a position in a file */
	.create = sync_create,
	.attach = sync_attach,
	.execute = sync_execute,
};
