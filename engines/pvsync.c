/* preadv and pwritev, and their second forms, which take flags. */
#include "engines/common.h"
#include "lib/random.h"

struct pvsync2_queue {
	int flags[OP_WRITE + 1];
	unsigned hipri_percent;
	struct rng rng;
};

static int64_t pvsync_execute(void *queue, struct io_u *io_u)
{
	struct iovec vector = { io_u->buf, io_u->op.bytes };

	(void)queue;
	return or_errno((io_u->op.kind == OP_READ ? preadv : pwritev)(io_u->fd, &vector, 1,
								      (off_t)io_u->op.offset));
}

static int pvsync2_create(void **queue, const struct engine_params *params, struct error *err)
{
	const struct engine_options *options = params->options;

	if (allocate_queue(queue, sizeof(struct pvsync2_queue), 0, 0, err))
		return -1;
	*(struct pvsync2_queue *)*queue = (struct pvsync2_queue){
		.flags = { rw_flags(options, OP_READ), rw_flags(options, OP_WRITE) },
		.hipri_percent = options->hipri ? (unsigned)options->hipri_percentage : 0,
		.rng = { params->seed },
	};
	return 0;
}

static int64_t pvsync2_execute(void *queue, struct io_u *io_u)
{
	struct pvsync2_queue *q = queue;
	struct iovec vector = { io_u->buf, io_u->op.bytes };
	int flags = q->flags[io_u->op.kind];

	if (q->hipri_percent && rng_percent(&q->rng, q->hipri_percent))
		flags |= RWF_HIPRI;
	return or_errno((io_u->op.kind == OP_READ ? preadv2 : pwritev2)(
		io_u->fd, &vector, 1, (off_t)io_u->op.offset, flags));
}

const struct ioengine pvsync_engine = {
	.name = "pvsync",
	.summary = "preadv and pwritev",
	.ops = OPS_READ_WRITE,
	.execute = pvsync_execute,
};

const struct ioengine pvsync2_engine = {
	.name = "pvsync2",
	.summary = "preadv2 and pwritev2",
	.flags = ENGINE_ATOMIC,
	.ops = OPS_READ_WRITE,
	.create = pvsync2_create,
	.destroy = free,
	.execute = pvsync2_execute,
};
