/* fallocate in place of I/O: a write allocates, a read too but keeps the size, a trim frees. */
#include <fcntl.h>

#include "engines/common.h"

static int64_t falloc_execute(void *queue, struct io_u *io_u)
{
	static const int modes[] = {
		[OP_READ] = FALLOC_FL_KEEP_SIZE,
		[OP_WRITE] = 0,
		[OP_TRIM] = FALLOC_FL_KEEP_SIZE | FALLOC_FL_PUNCH_HOLE,
	};
	const struct op *op = &io_u->op;

	(void)queue;
	return result_of(io_u,
			 fallocate(io_u->fd, modes[op->kind], (off_t)op->offset, (off_t)op->bytes));
}

const struct ioengine falloc_engine = {
	.name = "falloc",
	.summary = "fallocate in place of each read, write and trim",
	.flags = ENGINE_NO_DATA | ENGINE_ALTERS,
	.ops = OPS_READ_WRITE | OP_BIT(OP_TRIM),
	.execute = falloc_execute,
};
