/*
 * Synchronous direct I/O to a block device, in calls of a chosen size. The core gives it huge
 * pages where there are any, since small ones make the kernel split a large call sooner.
 */
#include <unistd.h>

#include "engines/common.h"

struct raw_config {
	uint64_t call_bytes;
};

static int raw_check(void *config, struct engine_setup *setup, struct error *err)
{
	struct raw_config *own = config;

	setup->blamed_option = "direct";
	if (!setup->direct && setup->direct_is_given)
		return fail(err, EINVAL, "ioengine=raw always uses direct I/O");
	setup->direct = true;
	/* The longest call is cut to a multiple of any logical block. */
	own->call_bytes = min_u64(own->call_bytes ?: NEVER, round_down(LONGEST_TRANSFER, 64 * KIB));
	setup->traits.call_bytes = own->call_bytes;
	setup->traits.call_option = "raw_split";
	return 0;
}

static int64_t raw_execute(void *queue, struct io_u *io_u)
{
	const struct raw_config *own = ((const struct engine_params *)queue)->config;
	const struct op *op = &io_u->op;
	uint64_t done = 0;

	while (done < op->bytes) {
		char *buffer = (char *)io_u->buf + done;
		size_t bytes = min_u64(op->bytes - done, own->call_bytes);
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

static const struct engine_option raw_options[] = {
	ENGINE_OPTION(raw_config, "raw_split", NUMBER, call_bytes,
		      "Cut each block into calls of this size", .ours = true),
	{ 0 },
};

const struct ioengine raw_engine = {
	.name = "raw",
	.summary = "direct I/O to a block device, showing how its requests are split",
	.flags = ENGINE_RAW,
	.ops = OPS_READ_WRITE,
	.options = raw_options,
	.config_bytes = sizeof(struct raw_config),
	.check = raw_check,
	.execute = raw_execute,
};
