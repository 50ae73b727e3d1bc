/* preadv and pwritev, and their second forms, which take flags. */
#include "engines/common.h"
#include "lib/random.h"

struct pvsync2_config {
	struct call_flags flags;
	uint64_t hipri_percentage;
};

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
	const struct pvsync2_config *options = params->config;
	const struct pvsync2_queue q = {
		.flags = { rw_flags(&options->flags, OP_READ),
			   rw_flags(&options->flags, OP_WRITE) },
		.hipri_percent = options->flags.hipri ? (unsigned)options->hipri_percentage : 0,
		.rng = { params->seed },
	};

	(void)err;
	*queue = pool_copy(params->pool, &q, sizeof(q));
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
	.flags = ENGINE_NEEDS_OFFSETS,
	.ops = OPS_READ_WRITE,
	.execute = pvsync_execute,
};

static int pvsync2_check(void *config, struct engine_setup *setup, struct error *err)
{
	struct pvsync2_config *own = config;

	own->flags.hipri &= own->hipri_percentage != 0;
	return call_flags_check(config, setup, err);
}

static const struct engine_option pvsync2_options[] = {
	HIPRI_OPTION(pvsync2_config),
	NOWAIT_OPTION(pvsync2_config),
	UNCACHED_OPTION(pvsync2_config),
	ENGINE_OPTION(pvsync2_config, "hipri_percentage", NUMBER, hipri_percentage,
		      "The percentage of I/Os that hipri applies to", .fallback = "100",
		      .max = 100),
	{ 0 },
};

const struct ioengine pvsync2_engine = {
	.name = "pvsync2",
	.summary = "preadv2 and pwritev2",
	.flags = ENGINE_ATOMIC | ENGINE_NEEDS_OFFSETS,
	.ops = OPS_READ_WRITE,
	.options = pvsync2_options,
	.config_bytes = sizeof(struct pvsync2_config),
	.check = pvsync2_check,
	.explain = call_flags_explain,
	.create = pvsync2_create,
	.execute = pvsync2_execute,
};
