/* Moves nothing, to measure brio itself. It blocks at depth 1 and queues above it. */
#include "engines/common.h"

static int64_t null_execute(void *queue, struct io_u *io_u)
{
	(void)queue;
	return (int64_t)io_u->op.bytes;
}

static int null_submit(void *queue, struct io_u **io_us, unsigned count)
{
	if (likely(count == 1)) {
		done_ring_push(queue, *io_us, (int64_t)(*io_us)->op.bytes);
		return 1;
	}
	for (unsigned i = 0; i < count; i++)
		done_ring_push(queue, io_us[i], (int64_t)io_us[i]->op.bytes);
	return (int)count;
}

const struct ioengine null_engine = {
	.name = "null",
	.summary = "no I/O at all, to measure the benchmark itself",
	.flags = ENGINE_NO_FILES,
	.ops = ~0U,
	.file_ops = ~0U,
	.create = done_ring_create,
	.execute = null_execute,
	.submit = null_submit,
	.reap = done_ring_reap,
};
