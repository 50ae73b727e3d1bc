/* Sets up the ring of io_uring and io_uring_cmd, and registers buffers and files with it. */
#include "engines/ring.h"

#include <stdio.h>

#define MOST_FIXED_BUFFERS 16384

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
static int open_ring(struct ring *ring, const struct engine_params *params, unsigned flags,
		     struct error *err)
{
	static const unsigned tunings[] = {
		IORING_SETUP_COOP_TASKRUN | IORING_SETUP_TASKRUN_FLAG | IORING_SETUP_SINGLE_ISSUER |
			IORING_SETUP_DEFER_TASKRUN,
		IORING_SETUP_COOP_TASKRUN | IORING_SETUP_TASKRUN_FLAG,
		0,
	};
	const struct ring_config *options = params->config;
	struct io_uring_params wanted = {
		.flags = flags | (options->flags.hipri ? IORING_SETUP_IOPOLL : 0)
	};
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
		status = io_uring_queue_init_params(params->depth, &ring->uring, &setup);
	}
	if (status == -EINVAL && flags)
		return fail(
			err, EINVAL,
			"cannot set up io_uring_cmd for iodepth=%u; it needs Linux 5.19 or later, and an iodepth of at most 32768",
			params->depth);
	if (status)
		return fail_errno(err, -status, "cannot set up io_uring for iodepth=%u%s",
				  params->depth, setup_hint(-status));
	/* This only saves a lookup in each call, so a kernel without it is no error. */
	ring->registered_ring = io_uring_register_ring_fd(&ring->uring) == 1;
	return 0;
}

/* Linux 5.6 added the probe, together with these two operations and IOSQE_ASYNC. */
static bool has_nonvectored(struct ring *ring, struct pool *pool)
{
	const unsigned count = IORING_OP_WRITE + 1;
	struct io_uring_probe *probe =
		pool_array(pool, 1, sizeof(*probe) + count * sizeof(*probe->ops));

	return !io_uring_register_probe(&ring->uring, probe, count) &&
	       io_uring_opcode_supported(probe, IORING_OP_READ) &&
	       io_uring_opcode_supported(probe, IORING_OP_WRITE);
}

static int choose_requests(struct ring *ring, const struct engine_params *params, struct error *err)
{
	const struct ring_config *options = params->config;
	const bool is_old = !has_nonvectored(ring, params->pool);

	if (is_old && options->force_async)
		return fail(err, EOPNOTSUPP, "force_async needs Linux 5.6; remove it");
	if (is_old && options->nonvectored == 1 && !options->fixedbufs)
		return fail(err, EOPNOTSUPP, "nonvectored=1 needs Linux 5.6; remove it");
	ring->vectored = !options->fixedbufs && (is_old || !options->nonvectored);
	return 0;
}

static int register_buffers(struct ring *ring, const struct engine_params *params,
			    const struct iovec *extra, struct error *err)
{
	const struct io_u *first = params->io_us[0];
	unsigned each = first->buffers[OP_READ] == first->buffers[OP_WRITE] ? 1 : 2;
	const unsigned count = each * params->depth + !!extra;
	int status;

	if (count > MOST_FIXED_BUFFERS)
		return fail(err, EINVAL, "fixedbufs allows this job an iodepth of at most %u",
			    (MOST_FIXED_BUFFERS - !!extra) / each);
	for (unsigned i = 0; i < params->depth; i++)
		for (unsigned kind = 0; kind < each; kind++)
			ring->vectors[each * params->io_us[i]->index + kind] =
				(struct iovec){ params->io_us[i]->buffers[kind],
						params->buffer_bytes };
	if (extra)
		ring->vectors[count - 1] = *extra;
	status = io_uring_register_buffers(&ring->uring, ring->vectors, count);
	if (status)
		return fail_errno(err, -status, "fixedbufs: cannot register the buffers%s",
				  status == -ENOMEM ? setup_hint(ENOMEM) : "");
	ring->buffers_per_io_u = each;
	return 0;
}

/* An empty table; ring_attach() fills it as files are opened. */
static int register_files(struct ring *ring, const struct engine_params *params, struct error *err)
{
	const struct ring_config *options = params->config;
	const unsigned count = params->file_count;
	int *fds = memset(pool_new(params->pool, int, count), -1, count * sizeof(int));
	const int status = io_uring_register_files(&ring->uring, fds, count);

	/* An older kernel takes each empty entry for a bad descriptor. */
	if (status == -EBADF)
		return fail(err, EOPNOTSUPP, "%s needs Linux 5.5; remove it",
			    options->sqthread_poll ? "sqthread_poll" : "registerfiles");
	ring->fixed_files = true;
	return status ? fail_errno(err, -status, "registerfiles: cannot register %u files", count)
		      : 0;
}

void ring_destroy(void *queue)
{
	io_uring_queue_exit(&((struct ring *)queue)->uring);
}

int ring_create(struct ring *ring, const struct engine_params *params, unsigned setup_flags,
		const struct iovec *extra, struct error *err)
{
	const struct ring_config *options = params->config;

	ring->vectors = pool_new(params->pool, struct iovec, 2 * params->depth + 1);
	if (open_ring(ring, params, setup_flags, err))
		return -1;
	if (choose_requests(ring, params, err) ||
	    (options->fixedbufs && register_buffers(ring, params, extra, err)) ||
	    ((options->registerfiles || options->sqthread_poll) &&
	     register_files(ring, params, err))) {
		ring_destroy(ring);
		return -1;
	}
	ring->polled = options->flags.hipri && !options->sqthread_poll;
	ring->async_countdown = ring->async_period =
		options->force_async ? options->force_async : NEVER;
	return 0;
}

void ring_describe(void *queue, char *text, size_t size)
{
	const struct ring *ring = queue;
	const unsigned flags = ring->uring.flags;

	snprintf(text, size, "%s%s%s%s%s%s%s%s", ring->vectored ? "vectored" : "nonvectored",
		 flags & IORING_SETUP_COOP_TASKRUN ? " coop_taskrun" : "",
		 flags & IORING_SETUP_DEFER_TASKRUN ? " single_issuer defer_taskrun" : "",
		 flags & IORING_SETUP_SQPOLL ? " sqpoll" : "",
		 flags & IORING_SETUP_IOPOLL ? " iopoll" : "",
		 ring->registered_ring ? " registered_ring" : "",
		 ring->fixed_files ? " fixed_files" : "",
		 ring->buffers_per_io_u ? " fixed_buffers" : "");
}

int ring_attach(void *queue, uint32_t file, int fd)
{
	struct ring *ring = queue;
	int status =
		ring->fixed_files ? io_uring_register_files_update(&ring->uring, file, &fd, 1) : 0;

	return status < 0 ? status : 0;
}

void ring_detach(void *queue, uint32_t file)
{
	ring_attach(queue, file, -1);
}

int ring_check(void *config, struct engine_setup *setup, struct error *err)
{
	setup->traits.kernel_submits = ((const struct ring_config *)config)->sqthread_poll;
	return call_flags_check(config, setup, err);
}
