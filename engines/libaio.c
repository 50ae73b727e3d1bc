/* Linux native asynchronous I/O. Buffered I/O runs inside io_submit, so only direct I/O queues. */
#include <libaio.h>
#include <stdio.h>

#include "engines/common.h"
#include "lib/clock.h"

#define RING_MAGIC 0xa10a10a1
#define FLAG_IOPRIO (1U << 1)

/* The completion ring that the kernel maps at the context's address. */
struct completion_ring {
	unsigned id, size, head, tail;
	unsigned magic, compatible_features, incompatible_features, header_bytes;
	struct io_event events[];
};

struct aio_config {
	struct call_flags flags;
	bool vectored, userspace_reap;
};

struct aio_queue {
	io_context_t context;
	struct completion_ring *ring; /* NULL if its layout is not the known one */
	int rw_flags[OP_FDATASYNC + 1];
	struct iovec *vectors; /* NULL unless libaio_vectored is set */
	struct iocb **batch;
	struct io_event *events;
	struct iocb iocbs[];
};

static const short opcodes[] = {
	[OP_READ] = IO_CMD_PREAD,
	[OP_WRITE] = IO_CMD_PWRITE,
	[OP_FSYNC] = IO_CMD_FSYNC,
	[OP_FDATASYNC] = IO_CMD_FDSYNC,
};

static int aio_create(void **queue, const struct engine_params *params, struct error *err)
{
	const struct aio_config *config = params->config;
	struct aio_queue *q = *queue =
		pool_array(params->pool, 1, sizeof(*q) + params->depth * sizeof(*q->iocbs));
	int status;

	q->events = pool_new(params->pool, struct io_event, params->depth);
	q->batch = pool_new(params->pool, struct iocb *, params->depth);
	if (config->vectored)
		q->vectors = pool_new(params->pool, struct iovec, params->depth);
	q->rw_flags[OP_READ] = rw_flags(&config->flags, OP_READ);
	q->rw_flags[OP_WRITE] = rw_flags(&config->flags, OP_WRITE);
	status = io_setup((int)params->depth, &q->context);
	if (status)
		return fail_errno(err, -status, "cannot set up libaio for iodepth=%u%s",
				  params->depth,
				  status == -EAGAIN ? " within the sysctl fs.aio-max-nr" : "");
	q->ring = (struct completion_ring *)q->context;
	if (q->ring->magic != RING_MAGIC || q->ring->incompatible_features)
		q->ring = NULL;
	for (unsigned i = 0; i < params->depth; i++)
		q->iocbs[params->io_us[i]->index].data = params->io_us[i];
	return 0;
}

static void aio_destroy(void *queue)
{
	io_destroy(((struct aio_queue *)queue)->context);
}

static void aio_describe(void *queue, char *text, size_t size)
{
	const struct aio_queue *q = queue;

	snprintf(text, size, "%s", q->ring ? "userspace_reap" : "");
}

static int aio_submit(void *queue, struct io_u **io_us, unsigned count)
{
	struct aio_queue *q = queue;

	for (unsigned i = 0; i < count; i++) {
		const struct io_u *io_u = io_us[i];
		struct iocb *iocb = &q->iocbs[io_u->index];

		iocb->aio_lio_opcode = opcodes[io_u->op.kind];
		iocb->aio_rw_flags = q->rw_flags[io_u->op.kind];
		iocb->aio_fildes = io_u->fd;
		iocb->aio_reqprio = (short)io_u->ioprio;
		iocb->u.c.flags = io_u->ioprio ? FLAG_IOPRIO : 0;
		iocb->u.c.buf = io_u->buf;
		iocb->u.c.nbytes = io_u->op.bytes;
		iocb->u.c.offset = (long long)io_u->op.offset;
		if (unlikely(q->vectors) && io_u->op.bytes) {
			q->vectors[io_u->index] = (struct iovec){ io_u->buf, io_u->op.bytes };
			iocb->aio_lio_opcode =
				io_u->op.kind == OP_READ ? IO_CMD_PREADV : IO_CMD_PWRITEV;
			iocb->u.c.buf = &q->vectors[io_u->index];
			iocb->u.c.nbytes = 1;
		}
		q->batch[i] = iocb;
	}
	return io_submit(q->context, count, q->batch);
}

static struct io_u *completed(const struct io_event *event)
{
	struct io_u *io_u = event->data;

	io_u->result = (long)event->res;
	return io_u;
}

/* What has already completed needs no system call. */
static unsigned take_from_ring(struct completion_ring *ring, struct io_u **done, unsigned max)
{
	unsigned head = ring->head, tail = __atomic_load_n(&ring->tail, __ATOMIC_ACQUIRE);
	unsigned count = 0;

	for (; count < max && head != tail; head = head + 1 == ring->size ? 0 : head + 1)
		done[count++] = completed(&ring->events[head]);
	__atomic_store_n(&ring->head, head, __ATOMIC_RELEASE);
	return count;
}

static int aio_reap(void *queue, struct io_u **done, unsigned min, unsigned max,
		    uint64_t timeout_ns)
{
	struct aio_queue *q = queue;
	unsigned count = q->ring ? take_from_ring(q->ring, done, max) : 0;
	struct timespec timeout;
	int more;

	if (q->ring && count >= min)
		return (int)count;
	timeout = to_timespec(timeout_ns);
	more = io_getevents(q->context, min - count, max - count, q->events,
			    timeout_ns == NEVER ? NULL : &timeout);
	if (more < 0 && more != -EINTR && !count)
		return more;
	for (int i = 0; i < more; i++)
		done[count++] = completed(&q->events[i]);
	return (int)count;
}

static const struct engine_option aio_options[] = {
	NOWAIT_OPTION(aio_config),
	ENGINE_OPTION(aio_config, "userspace_reap", FLAG, userspace_reap,
		      "Read completions from the ring, with no system call",
		      .needless = "brio always does"),
	ENGINE_OPTION(aio_config, "libaio_vectored", BOOLEAN, vectored,
		      "Use the vectored read and write requests"),
	{ 0 },
};

const struct ioengine libaio_engine = {
	.name = "libaio",
	.aliases = "aio linuxaio",
	.summary = "Linux native asynchronous I/O",
	.flags = ENGINE_ATOMIC | ENGINE_PRIORITIES | ENGINE_KEEPS_ORDER,
	.ops = OPS_READ_WRITE | OPS_FLUSH,
	.options = aio_options,
	.config_bytes = sizeof(struct aio_config),
	.check = call_flags_check,
	.explain = call_flags_explain,
	.create = aio_create,
	.destroy = aio_destroy,
	.describe = aio_describe,
	.submit = aio_submit,
	.reap = aio_reap,
};
