/* io_uring, through liburing. */
#include "engines/ring.h"
#include "engines/whole_file.h"

struct uring_queue {
	struct ring ring;
	bool is_all_fixed; /* the files, and one buffer for each io_u; no force_async */
	struct io_uring_sqe templates[OP_FDATASYNC + 1];
};

static void fill_templates(struct uring_queue *q, const struct engine_params *params)
{
	const struct ring_config *options = params->config;
	struct io_uring_sqe *read = &q->templates[OP_READ], *write = &q->templates[OP_WRITE];

	read->rw_flags = rw_flags(&options->flags, OP_READ);
	write->rw_flags = rw_flags(&options->flags, OP_WRITE);
	if (q->ring.buffers_per_io_u) {
		read->opcode = IORING_OP_READ_FIXED;
		write->opcode = IORING_OP_WRITE_FIXED;
	} else {
		read->opcode = q->ring.vectored ? IORING_OP_READV : IORING_OP_READ;
		write->opcode = q->ring.vectored ? IORING_OP_WRITEV : IORING_OP_WRITE;
	}
	q->templates[OP_FSYNC].opcode = IORING_OP_FSYNC;
	q->templates[OP_FDATASYNC].opcode = IORING_OP_FSYNC;
	q->templates[OP_FDATASYNC].fsync_flags = IORING_FSYNC_DATASYNC;
	for (size_t i = 0; i < ARRAY_SIZE(q->templates); i++)
		q->templates[i].flags = q->ring.fixed_files ? IOSQE_FIXED_FILE : 0;
}

static int uring_create(void **queue, const struct engine_params *params, struct error *err)
{
	struct uring_queue *q = *queue = pool_new(params->pool, struct uring_queue, 1);

	if (ring_create(&q->ring, params, 0, NULL, err))
		return -1;
	fill_templates(q, params);
	q->is_all_fixed = q->ring.fixed_files && q->ring.buffers_per_io_u == 1 &&
			  q->ring.async_period == NEVER;
	return 0;
}

static ALWAYS_INLINE void prepare(struct uring_queue *restrict q, struct io_uring_sqe *restrict sqe,
				  struct io_u *restrict io_u)
{
	const struct op *op = &io_u->op;
	struct ring *ring = &q->ring;

	*sqe = q->templates[op->kind];
	sqe->off = op->offset;
	ring_address(ring, sqe, io_u);
	/* The kernel refuses a flush that has a priority or a buffer. */
	if (unlikely(!op->bytes))
		return;
	sqe->ioprio = io_u->ioprio;
	sqe->addr = (uintptr_t)io_u->buf;
	sqe->len = (uint32_t)min_u64(op->bytes, LONGEST_TRANSFER);
	if (ring->buffers_per_io_u) {
		sqe->buf_index = ring_buffer_index(ring, io_u);
	} else if (ring->vectored) {
		ring->vectors[io_u->index] = (struct iovec){ io_u->buf, op->bytes };
		sqe->addr = (uintptr_t)&ring->vectors[io_u->index];
		sqe->len = 1;
	}
}

/*
 * The same in half the instructions, under is_all_fixed. A fixed buffer is at most 1 GiB, and the
 * fields that this leaves alone are 0 in every entry.
 */
static ALWAYS_INLINE void prepare_fixed_read(const struct io_uring_sqe *restrict template,
					     struct io_uring_sqe *restrict sqe,
					     const struct io_u *restrict io_u)
{
	sqe->opcode = template->opcode;
	sqe->flags = template->flags;
	sqe->ioprio = io_u->ioprio;
	sqe->fd = (int)io_u->op.file;
	sqe->off = io_u->op.offset;
	sqe->addr = (uintptr_t)io_u->buf;
	sqe->len = (uint32_t)io_u->op.bytes;
	sqe->rw_flags = template->rw_flags;
	sqe->user_data = (uintptr_t)io_u;
	sqe->buf_index = (uint16_t)io_u->index;
}

/* Takes the batch's entries in one step, where io_uring_get_sqe() would check the room for each. */
static int uring_submit(void *queue, struct io_u **io_us, unsigned count)
{
	struct uring_queue *q = queue;
	struct io_uring_sq *sq = &q->ring.uring.sq;
	struct io_uring_sqe *const sqes = sq->sqes;
	const unsigned accepted = (unsigned)min_u64(count, ring_room(&q->ring));
	const unsigned tail = sq->sqe_tail, mask = sq->ring_mask;
	unsigned i = 0;

	if (q->is_all_fixed) {
		const struct io_uring_sqe read = q->templates[OP_READ];

		for (; i < accepted && io_us[i]->op.kind == OP_READ; i++)
			prepare_fixed_read(&read, &sqes[(tail + i) & mask], io_us[i]);
	}
	for (; i < accepted; i++)
		prepare(q, &sqes[(tail + i) & mask], io_us[i]);
	sq->sqe_tail = tail + accepted;
	ring_submit(&q->ring);
	return accepted ? (int)accepted : -EAGAIN;
}

static ALWAYS_INLINE struct io_u *take_completion(void *queue, const struct io_uring_cqe *cqe)
{
	struct io_u *io_u = io_uring_cqe_get_data(cqe);

	(void)queue;
	io_u->result = cqe->res;
	return io_u;
}

static int uring_reap(void *queue, struct io_u **done, unsigned min, unsigned max,
		      uint64_t timeout_ns)
{
	return ring_reap(queue, done, min, max, timeout_ns, false, take_completion);
}

static const struct engine_option uring_options[] = {
	RING_OPTIONS,
	NOWAIT_OPTION(ring_config),
	UNCACHED_OPTION(ring_config),
	{ 0 },
};

const struct ioengine io_uring_engine = {
	.name = "io_uring",
	.summary = "io_uring, for direct and buffered I/O",
	.flags = ENGINE_ATOMIC | ENGINE_KERNEL_THREADS | ENGINE_PRIORITIES,
	.ops = OPS_READ_WRITE | OPS_FLUSH,
	.for_file_ops = &whole_file_uring_engine,
	.options = uring_options,
	.config_bytes = sizeof(struct ring_config),
	.check = ring_check,
	.explain = call_flags_explain,
	.create = uring_create,
	.destroy = ring_destroy,
	.describe = ring_describe,
	.attach = ring_attach,
	.detach = ring_detach,
	.submit = uring_submit,
	.reap = uring_reap,
};
