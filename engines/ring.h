/* The ring that io_uring and io_uring_cmd share: its options, its set-up, and collecting from it.
 */
#ifndef BRIO_ENGINES_RING_H
#define BRIO_ENGINES_RING_H

#include <liburing.h>

#include "engines/common.h"

/* An engine's configuration begins with this, and its queue with a struct ring. */
struct ring_config {
	struct call_flags flags;
	bool fixedbufs, registerfiles, sqthread_poll;
	int64_t sqthread_poll_cpu, nonvectored;
	uint64_t force_async;
};

/* clang-format off */
#define RING_OPTIONS \
	HIPRI_OPTION(ring_config), \
	ENGINE_OPTION(ring_config, "fixedbufs", FLAG, fixedbufs, \
		      "Register the buffers with the kernel"), \
	ENGINE_OPTION(ring_config, "registerfiles", FLAG, registerfiles, \
		      "Register the files with the kernel"), \
	ENGINE_OPTION(ring_config, "sqthread_poll", FLAG, sqthread_poll, \
		      "Let a kernel thread poll the submission queue and submit the I/O (SQPOLL)"), \
	ENGINE_OPTION(ring_config, "sqthread_poll_cpu", SIGNED, sqthread_poll_cpu, \
		      "The CPU of the kernel thread of sqthread_poll; -1 for any", .fallback = "-1", .min = -1, \
		      .max = CPU_SETSIZE - 1), \
	ENGINE_OPTION(ring_config, "nonvectored", BARE_SIGNED, nonvectored, \
		      "With 0, use io_uring's vectored read and write requests in place of the plain ones", .fallback = "-1", .min = -1, \
		      .max = 1), \
	ENGINE_OPTION(ring_config, "force_async", BARE_NUMBER, force_async, \
		      "Send every Nth request straight to a kernel worker")
/* clang-format on */

struct ring {
	struct io_uring uring;
	unsigned buffers_per_io_u; /* registered ones: 0, 1 or 2 */
	bool fixed_files, registered_ring;
	bool vectored;
	bool polled;
	uint64_t async_period, async_countdown;
	struct iovec *vectors; /* by an io_u's index */
};

/* Under fixedbufs, "extra" is registered after the buffers of the io_us. It may be NULL. */
int ring_create(struct ring *ring, const struct engine_params *params, unsigned setup_flags,
		const struct iovec *extra, struct error *err);

/* These serve as the engine's own. */
int ring_check(void *config, struct engine_setup *setup, struct error *err);
void ring_destroy(void *queue);
void ring_describe(void *queue, char *text, size_t size);
int ring_attach(void *queue, uint32_t file, int fd);
void ring_detach(void *queue, uint32_t file);

/* Free entries. A polling thread may post an entry's completion before it gives the entry back. */
static ALWAYS_INLINE unsigned ring_room(struct ring *ring)
{
	unsigned room;

	do
		room = io_uring_sq_space_left(&ring->uring);
	while (unlikely(!room) && (ring->uring.flags & IORING_SETUP_SQPOLL) &&
	       io_uring_sqring_wait(&ring->uring) >= 0);
	return room;
}

static ALWAYS_INLINE struct io_uring_sqe *ring_next_entry(struct ring *ring)
{
	return ring_room(ring) ? io_uring_get_sqe(&ring->uring) : NULL;
}

/* Gives an entry its file and its io_u, and applies force_async. */
static ALWAYS_INLINE void ring_address(struct ring *ring, struct io_uring_sqe *sqe,
				       const struct io_u *io_u)
{
	sqe->fd = ring->fixed_files ? (int)io_u->op.file : io_u->fd;
	sqe->user_data = (uintptr_t)io_u;
	if (unlikely(!--ring->async_countdown)) {
		ring->async_countdown = ring->async_period;
		sqe->flags |= IOSQE_ASYNC;
	}
}

static ALWAYS_INLINE uint16_t ring_buffer_index(const struct ring *ring, const struct io_u *io_u)
{
	return (uint16_t)(ring->buffers_per_io_u == 1 ? io_u->index
						      : 2 * io_u->index + io_u->op.kind);
}

/*
 * An entry in the ring is accepted for good. If the kernel does not take it now, ring_reap()
 * offers it again, and reports an error that lasts.
 */
static ALWAYS_INLINE void ring_submit(struct ring *ring)
{
	io_uring_submit(&ring->uring);
}

static ALWAYS_INLINE int ring_await(struct ring *ring, unsigned min, uint64_t timeout_ns)
{
	struct __kernel_timespec timeout = { (long long)(timeout_ns / NS_PER_SEC),
					     (long long)(timeout_ns % NS_PER_SEC) };
	struct io_uring_cqe *cqe;

	if (!min || (ring->polled && timeout_ns != NEVER))
		return io_uring_submit(&ring->uring);
	if (timeout_ns == NEVER)
		return io_uring_submit_and_wait(&ring->uring, min);
	return io_uring_submit_and_wait_timeout(&ring->uring, &cqe, min, &timeout, NULL);
}

/* "is_big" is for IORING_SETUP_CQE32. "take" gives a completion's io_u, with its result set. */
static ALWAYS_INLINE int ring_reap(struct ring *ring, struct io_u **done, unsigned min,
				   unsigned max, uint64_t timeout_ns, const bool is_big,
				   struct io_u *(*take)(void *queue, const struct io_uring_cqe *))
{
	const struct io_uring_cq *cq = &ring->uring.cq;
	unsigned count = io_uring_cq_ready(&ring->uring);

	if (count < min || !count) {
		int status = ring_await(ring, min, timeout_ns);

		if (status < 0 && status != -EAGAIN && status != -EBUSY && status != -EINTR &&
		    status != -ETIME)
			return status;
		count = io_uring_cq_ready(&ring->uring);
	}
	count = count < max ? count : max;
	for (unsigned i = 0, head = *cq->khead; i < count; i++) {
		const struct io_uring_cqe *cqe = &cq->cqes[((head + i) & cq->ring_mask) << is_big];

		/* On kernels before 5.11, liburing times a wait with a request of its own. */
		if (!is_big && unlikely(cqe->user_data == LIBURING_UDATA_TIMEOUT)) {
			io_uring_cq_advance(&ring->uring, i + 1);
			return (int)i;
		}
		done[i] = take(ring, cqe);
	}
	io_uring_cq_advance(&ring->uring, count);
	return (int)count;
}

#endif
