/* Each write sets the file's size to the write's offset. */
#include <unistd.h>

#include "engines/common.h"

static int64_t ftruncate_execute(void *queue, struct io_u *io_u)
{
	(void)queue;
	return result_of(io_u, ftruncate(io_u->fd, (off_t)io_u->op.offset));
}

const struct ioengine ftruncate_engine = {
	.name = "ftruncate",
	.summary = "ftruncate to the offset of each write",
	.flags = ENGINE_NO_DATA | ENGINE_ALTERS,
	.ops = OP_BIT(OP_WRITE),
	.execute = ftruncate_execute,
};
