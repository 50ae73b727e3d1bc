/* io_uring, through liburing. */
#include <liburing.h>
#include <stdio.h>

#include "engines/whole_file.h"

#define MOST_FIXED_BUFFERS 16384

struct uring_config {
	struct call_flags flags;
	bool fixedbufs, registerfiles, sqthread_poll;
	int64_t sqthread_poll_cpu, nonvectored;
	uint64_t force_async;
};

struct uring_queue {
	struct io_uring ring;
	struct io_uring_sqe templates[OP_FDATASYNC + 1];
	unsigned buffers_per_io_u; /* registered ones: 0, 1 or 2 */
	bool fixed_files, registered_ring;
	bool vectored;
	bool polled;
	uint64_t async_period, async_countdown;
	struct iovec vectors[];
};

static const char *setup_hint(int code)
{
	switch (code) {
	case EPERM:
	case ENOSYS:
		return " (a container's seccomp profile or the sysctl kernel.io_uring_disabled may forbid it; ioengine=libaio is the alternative)";
	case ENOMEM:
		return " (see the limit on locked memory, ulimit -l)";
	default:
		return "";
	}
}

/* Asks for the cheapest way to run completions that this kernel has. */
static int open_ring(struct uring_queue *q, const struct engine_params *params, struct error *err)
{
	static const unsigned tunings[] = {
		IORING_SETUP_COOP_TASKRUN | IORING_SETUP_TASKRUN_FLAG | IORING_SETUP_SINGLE_ISSUER |
			IORING_SETUP_DEFER_TASKRUN,
		IORING_SETUP_COOP_TASKRUN | IORING_SETUP_TASKRUN_FLAG,
		0,
	};
	const struct uring_config *options = params->config;
	struct io_uring_params wanted = { .flags = options->flags.hipri ? IORING_SETUP_IOPOLL : 0 };
	int status = -EINVAL;

	if (options->sqthread_poll)
		wanted.flags |= IORING_SETUP_SQPOLL;
	if (options->sqthread_poll && options->sqthread_poll_cpu >= 0) {
		wanted.flags |= IORING_SETUP_SQ_AFF;
		wanted.sq_thread_cpu = (unsigned)options->sqthread_poll_cpu;
	}
	/* A polling thread excludes the tunings. */
	for (size_t i = options->sqthread_poll ? ARRAY_SIZE(tunings) - 1 : 0;
	     status == -EINVAL && i < ARRAY_SIZE(tunings); i++) {
		struct io_uring_params setup = wanted;

		setup.flags |= tunings[i];
		status = io_uring_queue_init_params(params->depth, &q->ring, &setup);
	}
	if (status)
		return fail_errno(err, -status, "cannot set up io_uring for iodepth=%u%s",
				  params->depth, setup_hint(-status));
	/* This only saves a lookup in each call, so a kernel without it is no error. */
	q->registered_ring = io_uring_register_ring_fd(&q->ring) == 1;
	return 0;
}

static int register_buffers(struct uring_queue *q, const struct engine_params *params,
			    struct error *err)
{
	const struct io_u *first = params->io_us[0];
	unsigned each = first->buffers[OP_READ] == first->buffers[OP_WRITE] ? 1 : 2;
	int status;

	if (each * params->depth > MOST_FIXED_BUFFERS)
		return fail(err, EINVAL, "fixedbufs allows this job an iodepth of at most %u",
			    MOST_FIXED_BUFFERS / each);
	for (unsigned i = 0; i < params->depth; i++)
		for (unsigned kind = 0; kind < each; kind++)
			q->vectors[each * params->io_us[i]->index + kind] =
				(struct iovec){ params->io_us[i]->buffers[kind],
						params->buffer_bytes };
	status = io_uring_register_buffers(&q->ring, q->vectors, each * params->depth);
	if (status)
		return fail_errno(err, -status, "fixedbufs: cannot register the buffers%s",
				  status == -ENOMEM ? setup_hint(ENOMEM) : "");
	q->buffers_per_io_u = each;
	return 0;
}

/* An empty table; uring_attach() fills it as files are opened. */
static int register_files(struct uring_queue *q, const struct engine_params *params,
			  struct error *err)
{
	const unsigned count = params->file_count;
	int *fds = memset(pool_new(params->pool, int, count), -1, count * sizeof(int));
	const int status = io_uring_register_files(&q->ring, fds, count);

	q->fixed_files = true;
	return status ? fail_errno(err, -status, "registerfiles: cannot register %u files", count)
		      : 0;
}

static void fill_templates(struct uring_queue *q, const struct engine_params *params)
{
	const struct uring_config *options = params->config;
	struct io_uring_sqe *read = &q->templates[OP_READ], *write = &q->templates[OP_WRITE];

	read->rw_flags = rw_flags(&options->flags, OP_READ);
	write->rw_flags = rw_flags(&options->flags, OP_WRITE);
	if (q->buffers_per_io_u) {
		read->opcode = IORING_OP_READ_FIXED;
		write->opcode = IORING_OP_WRITE_FIXED;
	} else {
		q->vectored = !options->nonvectored;
		read->opcode = q->vectored ? IORING_OP_READV : IORING_OP_READ;
		write->opcode = q->vectored ? IORING_OP_WRITEV : IORING_OP_WRITE;
	}
	q->templates[OP_FSYNC].opcode = IORING_OP_FSYNC;
	q->templates[OP_FDATASYNC].opcode = IORING_OP_FSYNC;
	q->templates[OP_FDATASYNC].fsync_flags = IORING_FSYNC_DATASYNC;
	for (size_t i = 0; i < ARRAY_SIZE(q->templates); i++)
		q->templates[i].flags = q->fixed_files ? IOSQE_FIXED_FILE : 0;
}

static void uring_destroy(void *queue)
{
	io_uring_queue_exit(&((struct uring_queue *)queue)->ring);
}

static int uring_create(void **queue, const struct engine_params *params, struct error *err)
{
	const struct uring_config *options = params->config;
	struct uring_queue *q = *queue =
		pool_array(params->pool, 1, sizeof(*q) + 2 * sizeof(*q->vectors) * params->depth);

	if (open_ring(q, params, err))
		return -1;
	if ((options->fixedbufs && register_buffers(q, params, err)) ||
	    ((options->registerfiles || options->sqthread_poll) &&
	     register_files(q, params, err))) {
		uring_destroy(q);
		return -1;
	}
	q->polled = options->flags.hipri && !options->sqthread_poll;
	q->async_countdown = q->async_period = options->force_async ? options->force_async : NEVER;
	fill_templates(q, params);
	return 0;
}

static void uring_describe(void *queue, char *text, size_t size)
{
	const struct uring_queue *q = queue;
	const unsigned flags = q->ring.flags;

	snprintf(text, size, "%s%s%s%s%s%s%s%s", q->vectored ? "vectored" : "nonvectored",
		 flags & IORING_SETUP_COOP_TASKRUN ? " coop_taskrun" : "",
		 flags & IORING_SETUP_DEFER_TASKRUN ? " single_issuer defer_taskrun" : "",
		 flags & IORING_SETUP_SQPOLL ? " sqpoll" : "",
		 flags & IORING_SETUP_IOPOLL ? " iopoll" : "",
		 q->registered_ring ? " registered_ring" : "", q->fixed_files ? " fixed_files" : "",
		 q->buffers_per_io_u ? " fixed_buffers" : "");
}

static int uring_attach(void *queue, uint32_t file, int fd)
{
	struct uring_queue *q = queue;
	int status = q->fixed_files ? io_uring_register_files_update(&q->ring, file, &fd, 1) : 0;

	return status < 0 ? status : 0;
}

static void uring_detach(void *queue, uint32_t file)
{
	uring_attach(queue, file, -1);
}

static void prepare(struct uring_queue *q, struct io_uring_sqe *sqe, struct io_u *io_u)
{
	const struct op *op = &io_u->op;

	*sqe = q->templates[op->kind];
	sqe->fd = q->fixed_files ? (int)op->file : io_u->fd;
	sqe->off = op->offset;
	sqe->addr = (uintptr_t)io_u->buf;
	sqe->len = (uint32_t)min_u64(op->bytes, LONGEST_TRANSFER);
	sqe->user_data = (uintptr_t)io_u;
	sqe->ioprio = op->bytes ? io_u->ioprio : 0; /* the kernel refuses one on a flush */
	if (q->buffers_per_io_u && op->bytes) {
		sqe->buf_index = (uint16_t)(q->buffers_per_io_u == 1 ? io_u->index
								     : 2 * io_u->index + op->kind);
	} else if (q->vectored && op->bytes) {
		q->vectors[io_u->index] = (struct iovec){ io_u->buf, op->bytes };
		sqe->addr = (uintptr_t)&q->vectors[io_u->index];
		sqe->len = 1;
	}
	if (unlikely(!--q->async_countdown)) {
		q->async_countdown = q->async_period;
		sqe->flags |= IOSQE_ASYNC;
	}
}

/* A polling thread may post an entry's completion before it gives the entry back. */
static struct io_uring_sqe *next_entry(struct io_uring *ring)
{
	struct io_uring_sqe *sqe;

	do
		sqe = io_uring_get_sqe(ring);
	while (unlikely(!sqe) && (ring->flags & IORING_SETUP_SQPOLL) &&
	       io_uring_sqring_wait(ring) >= 0);
	return sqe;
}

/*
 * An entry in the ring is accepted for good. If the kernel does not take it now, uring_reap()
 * offers it again, and reports an error that lasts.
 */
static int uring_submit(void *queue, struct io_u **io_us, unsigned count)
{
	struct uring_queue *q = queue;
	struct io_uring_sqe *sqe;
	unsigned accepted = 0;

	while (accepted < count && (sqe = next_entry(&q->ring)))
		prepare(q, sqe, io_us[accepted++]);
	io_uring_submit(&q->ring);
	return accepted ? (int)accepted : -EAGAIN;
}

static int await_completions(struct uring_queue *q, unsigned min, uint64_t timeout_ns)
{
	struct __kernel_timespec timeout = { (long long)(timeout_ns / NS_PER_SEC),
					     (long long)(timeout_ns % NS_PER_SEC) };
	struct io_uring_cqe *cqe;

	if (!min || (q->polled && timeout_ns != NEVER))
		return io_uring_submit(&q->ring);
	if (timeout_ns == NEVER)
		return io_uring_submit_and_wait(&q->ring, min);
	return io_uring_submit_and_wait_timeout(&q->ring, &cqe, min, &timeout, NULL);
}

static int uring_reap(void *queue, struct io_u **done, unsigned min, unsigned max,
		      uint64_t timeout_ns)
{
	struct uring_queue *q = queue;
	const struct io_uring_cq *cq = &q->ring.cq;
	unsigned count = io_uring_cq_ready(&q->ring);

	if (count < min || !count) {
		int status = await_completions(q, min, timeout_ns);

		if (status < 0 && status != -EAGAIN && status != -EBUSY && status != -EINTR &&
		    status != -ETIME)
			return status;
		count = io_uring_cq_ready(&q->ring);
	}
	count = count < max ? count : max;
	for (unsigned i = 0, head = *cq->khead; i < count; i++) {
		const struct io_uring_cqe *cqe = &cq->cqes[(head + i) & cq->ring_mask];
		struct io_u *io_u = io_uring_cqe_get_data(cqe);

		/* On kernels before 5.11, liburing times a wait with a request of its own. */
		if (unlikely(cqe->user_data == LIBURING_UDATA_TIMEOUT)) {
			io_uring_cq_advance(&q->ring, i + 1);
			return (int)i;
		}
		io_u->result = cqe->res;
		done[i] = io_u;
	}
	io_uring_cq_advance(&q->ring, count);
	return (int)count;
}

static int uring_check(void *config, struct engine_setup *setup, struct error *err)
{
	setup->traits.kernel_submits = ((const struct uring_config *)config)->sqthread_poll;
	return call_flags_check(config, setup, err);
}

static const struct engine_option uring_options[] = {
	HIPRI_OPTION(uring_config),
	NOWAIT_OPTION(uring_config),
	UNCACHED_OPTION(uring_config),
	ENGINE_OPTION(uring_config, "fixedbufs", FLAG, fixedbufs,
		      "Register the buffers with the kernel"),
	ENGINE_OPTION(uring_config, "registerfiles", FLAG, registerfiles,
		      "Register the files with the kernel"),
	ENGINE_OPTION(uring_config, "sqthread_poll", FLAG, sqthread_poll,
		      "Let a kernel thread do the submitting"),
	ENGINE_OPTION(uring_config, "sqthread_poll_cpu", SIGNED, sqthread_poll_cpu,
		      "The CPU of that thread; -1 for any", .fallback = "-1", .min = -1,
		      .max = CPU_SETSIZE - 1),
	ENGINE_OPTION(uring_config, "nonvectored", BARE_SIGNED, nonvectored,
		      "0 uses the vectored read and write requests", .fallback = "-1", .min = -1,
		      .max = 1),
	ENGINE_OPTION(uring_config, "force_async", BARE_NUMBER, force_async,
		      "Send every Nth request straight to a kernel worker"),
	{ 0 },
};

const struct ioengine io_uring_engine = {
	.name = "io_uring",
	.summary = "io_uring, for direct and buffered I/O",
	.flags = ENGINE_ATOMIC | ENGINE_KERNEL_THREADS | ENGINE_PRIORITIES,
	.ops = OPS_READ_WRITE | OPS_FLUSH,
	.for_file_ops = &whole_file_uring_engine,
	.options = uring_options,
	.config_bytes = sizeof(struct uring_config),
	.check = uring_check,
	.explain = call_flags_explain,
	.create = uring_create,
	.destroy = uring_destroy,
	.describe = uring_describe,
	.attach = uring_attach,
	.detach = uring_detach,
	.submit = uring_submit,
	.reap = uring_reap,
};
