/* A queue of I/O on Ceph's objects. A thread of librados lists each I/O as it completes. */
#include <errno.h>
#include <pthread.h>
#include <string.h>

#include "engines/rados/objects.h"
#include "engines/rados/options.h"
#include "lib/clock.h"

static struct {
	pthread_mutex_t lock;
	pthread_cond_t has_enough;
	struct io_u **list;
	_Atomic unsigned count;
	unsigned wanted; /* by the reap() that waits */
	bool spins;
} done = { .lock = PTHREAD_MUTEX_INITIALIZER, .has_enough = PTHREAD_COND_INITIALIZER };

static void complete(rados_completion_t completion, void *argument)
{
	struct io_u *io_u = argument;
	bool wakes;

	io_u->result = object_result(io_u, completion);
	rados_aio_release(completion);
	pthread_mutex_lock(&done.lock);
	done.list[done.count] = io_u;
	wakes = ++done.count == done.wanted;
	pthread_mutex_unlock(&done.lock);
	if (wakes)
		pthread_cond_signal(&done.has_enough);
}

static int create(void **queue, const struct engine_params *params, struct error *err)
{
	(void)queue;
	(void)err;
	done.list = pool_new(params->pool, struct io_u *, params->depth);
	done.spins = ((const struct rados_config *)params->config)->ceph.busy_poll;
	return 0;
}

static int submit(void *queue, struct io_u **io_us, unsigned count)
{
	(void)queue;
	for (unsigned i = 0; i < count; i++) {
		rados_completion_t completion;
		int status = rados_aio_create_completion2(io_us[i], complete, &completion);

		if (!status && (status = object_start(io_us[i], completion)))
			rados_aio_release(completion);
		if (status)
			return i ? (int)i : status;
	}
	return (int)count;
}

static int reap(void *queue, struct io_u **io_us, unsigned min, unsigned max, uint64_t timeout_ns)
{
	const uint64_t deadline_ns = add_saturating(monotonic_ns(), timeout_ns);
	const struct timespec deadline = to_timespec(deadline_ns);
	unsigned count;

	(void)queue;
	while (done.spins && done.count < min && monotonic_ns() < deadline_ns)
		;
	pthread_mutex_lock(&done.lock);
	done.wanted = min;
	while (done.count < min &&
	       !pthread_cond_clockwait(&done.has_enough, &done.lock, CLOCK_MONOTONIC, &deadline))
		;
	count = (unsigned)min_u64(done.count, max);
	done.count -= count;
	memcpy(io_us, done.list, count * sizeof(struct io_u *));
	memmove(done.list, done.list + count, done.count * sizeof(struct io_u *));
	pthread_mutex_unlock(&done.lock);
	return (int)count;
}

static int check(void *config, struct engine_setup *setup, struct error *err)
{
	return ceph_check(&((const struct rados_config *)config)->ceph, setup, err);
}

static const char *explain(const void *config, int code)
{
	if (code == ENOENT)
		return "the object does not exist";
	return code == EFBIG ? OBJECT_TOO_LARGE : ceph_explain(config, code);
}

static const struct ioengine rados_engine = {
	.name = "rados",
	.ops = OPS_DATA,
	.target = &rados_target,
	.options = rados_options,
	.config_bytes = sizeof(struct rados_config),
	.check = check,
	.explain = explain,
	.create = create,
	.submit = submit,
	.reap = reap,
};

BRIO_ENGINE(rados_engine);
