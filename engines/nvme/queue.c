/* io_uring_cmd: NVMe commands through io_uring, past the block layer. */
#include <sys/ioctl.h>

#include "engines/nvme/command.h"
#include "engines/nvme/target.h"

/* In an entry's user_data, beside the io_u: its completion needs command_complete(). */
#define GENERAL UINT64_C(1)

struct big_entry {
	char head[offsetof(struct io_uring_sqe, cmd)];
	struct nvme_uring_cmd cmd;
};

struct queue_file {
	/* By OP_READ and OP_WRITE: see command_simple_bytes(). */
	struct nvme_uring_cmd templates[2];
	uint64_t simple_bytes[2];
	struct job_namespace ns;
};

struct nvme_queue {
	struct ring ring;
	struct io_uring_sqe template;
	struct queue_file *files;
	struct command *commands; /* by an io_u's index */
	uint16_t scratch_index;	  /* among the registered buffers */
};

static void find_simple_commands(struct queue_file *file)
{
	for (unsigned kind = OP_READ; kind <= OP_WRITE; kind++) {
		struct io_u one_block = { .op = { 0, file->ns.format.data_bytes,
						  .kind = (uint8_t)kind } };

		file->simple_bytes[kind] = command_simple_bytes(&file->ns, kind);
		if (file->simple_bytes[kind])
			command_encode(&file->ns, &one_block, &(struct command){ 0 },
				       &file->templates[kind]);
	}
}

static int nvme_create(void **queue, const struct engine_params *params, struct error *err)
{
	struct nvme_queue *q = *queue = pool_new(params->pool, struct nvme_queue, 1);
	struct iovec scratch;
	bool interleaves = false;
	size_t each = 0;

	q->files = pool_new(params->pool, struct queue_file, params->file_count);
	for (unsigned i = 0; i < params->file_count; i++) {
		struct job_namespace *ns = &q->files[i].ns;
		const char *path = params->files[i].path;

		if (nvme_target_identify(ns, params->config, path, params->pool, err))
			return -1;
		if (namespace_check_metadata_size(ns, params->buffer_bytes, err))
			return fail_within(err, "%s: ", path);
		ns->placement.rng.state = derive_seed(params->seed, i);
		find_simple_commands(&q->files[i]);
		each = max_u64(each, command_scratch_bytes(ns, params->buffer_bytes));
		interleaves |= ns->format.is_interleaved;
	}
	/* Metadata that crosses no page needlessly reaches the drive without a copy. */
	each = each < 4 * KIB ? UINT64_C(2) << log2_floor(each - 1) : round_up(each, 4 * KIB);
	scratch.iov_len = each * params->depth;
	scratch.iov_base =
		memset(pool_aligned(params->pool, scratch.iov_len, 4 * KIB), 0, scratch.iov_len);
	q->commands = pool_new(params->pool, struct command, params->depth);
	for (unsigned i = 0; i < params->depth; i++)
		q->commands[i].scratch = (char *)scratch.iov_base + i * each;

	if (ring_create(&q->ring, params, IORING_SETUP_SQE128 | IORING_SETUP_CQE32,
			interleaves ? &scratch : NULL, err))
		return -1;
	q->scratch_index = (uint16_t)(q->ring.buffers_per_io_u * params->depth);
	q->template = (struct io_uring_sqe){ .opcode = IORING_OP_URING_CMD,
					     .flags = q->ring.fixed_files ? IOSQE_FIXED_FILE : 0,
					     .cmd_op = NVME_URING_CMD_IO };
	return 0;
}

static ALWAYS_INLINE void name_buffer(struct nvme_queue *q, struct io_uring_sqe *sqe,
				      struct nvme_uring_cmd *cmd, const struct io_u *io_u)
{
	if (q->ring.buffers_per_io_u) {
		sqe->uring_cmd_flags = IORING_URING_CMD_FIXED;
		sqe->buf_index = cmd->addr == (uintptr_t)io_u->buf
					 ? ring_buffer_index(&q->ring, io_u)
					 : q->scratch_index;
	} else if (unlikely(q->ring.vectored)) {
		struct iovec *vector = &q->ring.vectors[io_u->index];

		*vector = (struct iovec){ cmd->addr == (uintptr_t)io_u->buf
						  ? io_u->buf
						  : q->commands[io_u->index].scratch,
					  cmd->data_len };
		sqe->cmd_op = NVME_URING_CMD_IO_VEC;
		cmd->addr = (uintptr_t)vector;
		cmd->data_len = 1;
	}
}

static ALWAYS_INLINE struct nvme_uring_cmd *
begin_entry(struct nvme_queue *q, struct io_uring_sqe *sqe, const struct io_u *io_u)
{
	struct big_entry *entry = (struct big_entry *)(void *)sqe;

	memcpy(entry->head, &q->template, sizeof(entry->head));
	ring_address(&q->ring, sqe, io_u);
	return &entry->cmd;
}

/* These two return 0, or -errno for an I/O that they have not queued. */
static NOINLINE int queue_any(struct nvme_queue *q, struct io_u *io_u)
{
	struct command *command = &q->commands[io_u->index];
	struct nvme_uring_cmd encoded, *cmd;
	struct io_uring_sqe *sqe;

	if (!command_encode(&q->files[io_u->op.file].ns, io_u, command, &encoded))
		return -EINVAL;
	sqe = ring_next_entry(&q->ring);
	if (!sqe)
		return -EAGAIN;
	cmd = begin_entry(q, sqe, io_u);
	*cmd = encoded;
	sqe->user_data |= GENERAL;
	if (command->moves_data)
		name_buffer(q, sqe, cmd, io_u);
	return 0;
}

static ALWAYS_INLINE int queue_one(struct nvme_queue *q, struct io_u *io_u)
{
	const struct op *op = &io_u->op;
	const struct queue_file *file = &q->files[op->file];
	const struct lba_format *format = &file->ns.format;
	struct nvme_uring_cmd *cmd;
	struct io_uring_sqe *sqe;

	if (unlikely(!op_is(op->kind, OPS_READ_WRITE) ||
		     op->bytes - 1 >= file->simple_bytes[op->kind] ||
		     ((op->offset | op->bytes) & (format->data_bytes - 1))))
		return queue_any(q, io_u);
	sqe = ring_next_entry(&q->ring);
	if (unlikely(!sqe))
		return -EAGAIN;
	cmd = begin_entry(q, sqe, io_u);
	*cmd = file->templates[op->kind];
	command_aim(cmd, op->offset >> format->shift, op->bytes >> format->shift);
	cmd->addr = (uintptr_t)io_u->buf;
	cmd->data_len = (uint32_t)op->bytes;
	name_buffer(q, sqe, cmd, io_u);
	return 0;
}

static int nvme_submit(void *queue, struct io_u **io_us, unsigned count)
{
	struct nvme_queue *q = queue;
	unsigned accepted = 0;
	int status = 0;

	while (accepted < count && !(status = queue_one(q, io_us[accepted])))
		accepted++;
	ring_submit(&q->ring);
	return accepted ? (int)accepted : status;
}

static NOINLINE int64_t complete_any(struct nvme_queue *q, struct io_u *io_u, bool is_general,
				     int outcome)
{
	struct queue_file *file = &q->files[io_u->op.file];
	struct command *command = &q->commands[io_u->index];
	int64_t result;

	if (!is_general)
		*command = (struct command){ command->scratch, io_u->op.bytes, .moves_data = true };
	result = command_complete(&file->ns, io_u, command, outcome);
	if (result == -EINTR)
		find_simple_commands(file);
	return result;
}

static ALWAYS_INLINE struct io_u *take_completion(void *queue, const struct io_uring_cqe *cqe)
{
	const size_t general = cqe->user_data & GENERAL;
	struct io_u *io_u = (void *)((char *)io_uring_cqe_get_data(cqe) - general);

	io_u->result = likely(!(general | (unsigned)cqe->res))
			       ? (int64_t)io_u->op.bytes
			       : complete_any(queue, io_u, general, cqe->res);
	return io_u;
}

static int nvme_reap(void *queue, struct io_u **done, unsigned min, unsigned max,
		     uint64_t timeout_ns)
{
	return ring_reap(queue, done, min, max, timeout_ns, true, take_completion);
}

static const char *nvme_explain(const void *config, int code)
{
	(void)config;
	return code == EACCES ? "passthrough needs root, or Linux 6.2 and access to the device"
			      : NULL;
}

const struct ioengine io_uring_cmd_engine = {
	.name = "io_uring_cmd",
	.summary = "NVMe commands to /dev/ngXnY, through io_uring",
	.flags = ENGINE_KERNEL_THREADS | ENGINE_PASSTHROUGH | ENGINE_NEEDS_OFFSETS,
	.ops = OPS_DATA | OPS_FLUSH,
	.target = &nvme_target,
	.options = nvme_options,
	.config_bytes = sizeof(struct nvme_config),
	.check = nvme_check,
	.explain = nvme_explain,
	.create = nvme_create,
	.destroy = ring_destroy,
	.describe = ring_describe,
	.attach = ring_attach,
	.detach = ring_detach,
	.submit = nvme_submit,
	.reap = nvme_reap,
};
