/*
 * Synchronous direct I/O to a block device, in calls of a chosen size. The core gives it huge
 * pages where there are any, since small ones make the kernel split a large call sooner.
 */
#include <unistd.h>

#include "engines/common.h"

/* The longest call is cut to a multiple of any logical block. */
uint64_t raw_call_bytes(const struct engine_options *options)
{
	return min_u64(options->raw_split ? options->raw_split : NEVER,
		       round_down(LONGEST_TRANSFER, 64 * KIB));
}

static int raw_create(void **queue, const struct engine_params *params, struct error *err)
{
	if (allocate_queue(queue, sizeof(uint64_t), 0, 0, err))
		return -1;
	*(uint64_t *)*queue = raw_call_bytes(params->options);
	return 0;
}

static int64_t raw_execute(void *queue, struct io_u *io_u)
{
	const uint64_t call_bytes = *(const uint64_t *)queue;
	const struct op *op = &io_u->op;
	uint64_t done = 0;

	while (done < op->bytes) {
		char *buffer = (char *)io_u->buf + done;
		size_t bytes = min_u64(op->bytes - done, call_bytes);
		off_t offset = (off_t)(op->offset + done);
		int64_t moved =
			or_errno(op->kind == OP_READ ? pread(io_u->fd, buffer, bytes, offset)
						     : pwrite(io_u->fd, buffer, bytes, offset));

		/* The core goes on from a short count, and so meets the error at its own offset. */
		if (moved <= 0)
			return done ? (int64_t)done : moved;
		done += (uint64_t)moved;
	}
	return (int64_t)done;
}

const struct ioengine raw_engine = {
	.name = "raw",
	.summary = "direct I/O to a block device, showing how its requests are split",
	.flags = ENGINE_RAW,
	.ops = OPS_READ_WRITE,
	.create = raw_create,
	.destroy = free,
	.execute = raw_execute,
};
