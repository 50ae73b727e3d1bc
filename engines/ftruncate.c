/* Each write sets the file's size to the write's offset. */
#include <unistd.h>

#include "engines/common.h"

static int64_t ftruncate_execute(void *queue, struct io_u *io_u)
{
	(void)queue;
	return ftruncate(io_u->fd, (off_t)io_u->op.offset) ? -errno : (int64_t)io_u->op.bytes;
}

const struct ioengine ftruncate_engine = {
	.name = "ftruncate",
	.summary = "ftruncate to the offset of each write",
	.flags = ENGINE_NO_DATA | ENGINE_ALTERS,
	.ops = OP_BIT(OP_WRITE),
	.execute = ftruncate_execute,
};
