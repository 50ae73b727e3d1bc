/*
 * A Ceph block image, through librbd. A process opens the image once, and keeps it until it
 * disconnects. Only the queue of a job that writes opens it for writing.
 */
#include <errno.h>
#include <poll.h>
#include <rbd/librbd.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "engines/ceph/cluster.h"
#include "engines/rbd/options.h"
#include "lib/clock.h"

static rbd_image_t image;
static bool is_encrypted;

struct rbd_queue {
	int events; /* an eventfd that librbd signals after each completion */
	bool spins;
	rbd_completion_t *completions;
};

static void close_image(void)
{
	if (image)
		rbd_close(image);
	image = NULL;
}

static int load_encryption(const struct rbd_config *config)
{
	rbd_encryption_luks1_format_options_t luks1 = { .passphrase = config->passphrase,
							.passphrase_size =
								strlen(config->passphrase) };
	rbd_encryption_luks2_format_options_t luks2 = { .passphrase = luks1.passphrase,
							.passphrase_size = luks1.passphrase_size };

	if (config->encryption == ENCRYPTION_LUKS1)
		return rbd_encryption_load(image, RBD_ENCRYPTION_FORMAT_LUKS1, &luks1,
					   sizeof(luks1));
	return rbd_encryption_load(image, RBD_ENCRYPTION_FORMAT_LUKS2, &luks2, sizeof(luks2));
}

static int open_image(const struct rbd_config *config, bool writes, struct error *err)
{
	const char *pool = config->ceph.pool, *name = config->image;
	rbd_image_t opened;
	int status;

	close_image();
	status = (writes ? rbd_open : rbd_open_read_only)(ceph_pool, name, &opened, NULL);
	if (status == -ENOENT)
		return fail(err, ENOENT, "the pool %s has no image named %s; rbd create makes one",
			    pool, name);
	if (status)
		return fail_errno(err, -status, "cannot open the image %s/%s", pool, name);
	image = opened;
	is_encrypted = config->encryption;
	status = is_encrypted ? load_encryption(config) : 0;
	if (!status)
		return 0;
	close_image();
	if (status == -EPERM)
		return fail(err, EPERM, "rbd_encryption_passphrase does not unlock %s/%s", pool,
			    name);
	return fail_errno(err, -status, "cannot decrypt %s/%s in this rbd_encryption_format", pool,
			  name);
}

static int connect_to_cluster(const void *config, struct error *err)
{
	const struct rbd_config *own = config;
	/* librbd would complete a small trim without sending it. */
	const char *const turned_off[] = { "rbd_skip_partial_discard",
					   own->is_uncached ? "rbd_cache" : NULL, NULL };

	return ceph_connect(&own->ceph, turned_off, err);
}

static void disconnect(void)
{
	close_image();
	ceph_disconnect();
}

static int open_target(const void *config, const char *name, const struct open_request *request,
		       struct error *err)
{
	(void)name;
	(void)request;
	return image ? 0 : open_image(config, false, err);
}

/* Only a flush tells of a write that the cache accepted and the cluster refused. */
static int close_target(int handle)
{
	(void)handle;
	return -rbd_flush(image);
}

/* Each client that may write to an image watches its header. */
static int probe(const void *config, const char *name, struct target *target, struct error *err)
{
	rbd_image_watcher_t none;
	size_t watchers = 0;
	uint64_t bytes;
	int status;

	if (open_target(config, name, NULL, err))
		return -1;
	status = rbd_get_size(image, &bytes) ?: rbd_watchers_list(image, &none, &watchers);
	if (status && status != -ERANGE)
		return fail_errno(err, -status, "cannot examine the image %s", name);
	*target = (struct target){ TARGET_BLOCK_DEVICE,
				   { 1, 1, 1 },
				   .identity = ceph_identity("image", name),
				   .bytes = bytes,
				   .other_users = (unsigned)watchers };
	return 0;
}

static int sync_image(int handle, bool whole_file_system)
{
	(void)handle;
	(void)whole_file_system;
	return -rbd_flush(image);
}

static int drop_cache(int handle, uint64_t start, uint64_t bytes, enum cache_drop how)
{
	(void)start;
	(void)bytes;
	(void)how;
	return sync_image(handle, false) ?: -rbd_invalidate_cache(image);
}

static int add_extent(uint64_t offset, size_t bytes, int exists, void *written)
{
	(void)offset;
	*(uint64_t *)written += exists ? bytes : 0;
	return 0;
}

static int count_written(int handle, uint64_t start, uint64_t bytes, uint64_t *written)
{
	(void)handle;
	*written = 0;
	/* Some versions of librbd count from the start of the LUKS header, and others from its end.
	 */
	if (is_encrypted)
		return EOPNOTSUPP;
	return -rbd_diff_iterate2(image, NULL, start, bytes, true, false, add_extent, written);
}

static size_t length_of(const struct io_u *io_u)
{
	return min_u64(io_u->op.bytes, CEPH_LONGEST_TRANSFER);
}

static int start(const struct io_u *io_u, rbd_completion_t done)
{
	const struct op *op = &io_u->op;

	if (op->kind == OP_READ)
		return rbd_aio_read(image, op->offset, length_of(io_u), io_u->buf, done);
	if (op->kind == OP_WRITE)
		return rbd_aio_write(image, op->offset, length_of(io_u), io_u->buf, done);
	if (op->kind == OP_TRIM && io_u->trim_by == TRIM_BY_WRITE_ZEROES)
		return rbd_aio_write_zeroes(image, op->offset, length_of(io_u), done, 0, 0);
	if (op->kind == OP_TRIM)
		return rbd_aio_discard(image, op->offset, length_of(io_u), done);
	return rbd_aio_flush(image, done);
}

/* A queued call would appear among the queue's completions. */
static int64_t execute(void *queue, struct io_u *io_u)
{
	const struct op *op = &io_u->op;

	(void)queue;
	if (op->kind == OP_READ)
		return rbd_read(image, op->offset, length_of(io_u), io_u->buf);
	if (op->kind == OP_WRITE)
		return rbd_write(image, op->offset, length_of(io_u), io_u->buf);
	if (op->kind == OP_TRIM && io_u->trim_by == TRIM_BY_WRITE_ZEROES)
		return rbd_write_zeroes(image, op->offset, length_of(io_u), 0, 0);
	if (op->kind == OP_TRIM)
		return rbd_discard(image, op->offset, length_of(io_u));
	return op_is(op->kind, OPS_FLUSH) ? rbd_flush(image) : -EOPNOTSUPP;
}

static int create(void **queue, const struct engine_params *params, struct error *err)
{
	struct rbd_queue *q = pool_new(params->pool, struct rbd_queue, 1);
	int status;

	if (open_image(params->config, params->writes, err))
		return -1;
	q->completions = pool_new(params->pool, rbd_completion_t, params->depth);
	q->spins = ((const struct rbd_config *)params->config)->ceph.busy_poll;
	q->events = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	if (q->events < 0)
		return fail_errno(err, errno, "cannot make an eventfd");
	status = rbd_set_image_notification(image, q->events, EVENT_TYPE_EVENTFD);
	if (status) {
		close(q->events);
		return fail_errno(err, -status, "librbd cannot report completions");
	}
	*queue = q;
	return 0;
}

/* librbd may signal the eventfd for as long as the image is open. */
static void destroy(void *queue)
{
	close_image();
	close(((struct rbd_queue *)queue)->events);
}

static int submit(void *queue, struct io_u **io_us, unsigned count)
{
	(void)queue;
	for (unsigned i = 0; i < count; i++) {
		rbd_completion_t done;
		int status = rbd_aio_create_completion(io_us[i], NULL, &done);

		if (!status && (status = start(io_us[i], done)))
			rbd_aio_release(done);
		if (status)
			return i ? (int)i : status;
	}
	return (int)count;
}

/* Only a read returns its length. */
static struct io_u *finish(rbd_completion_t completion)
{
	struct io_u *io_u = rbd_aio_get_arg(completion);
	const int64_t result = rbd_aio_get_return_value(completion);

	io_u->result = result < 0 || io_u->op.kind == OP_READ ? result : (int64_t)length_of(io_u);
	rbd_aio_release(completion);
	return io_u;
}

/* Returns false if the time ran out, or a signal came. */
static bool await_event(const struct rbd_queue *q, uint64_t deadline_ns)
{
	const uint64_t left_ns =
		deadline_ns == NEVER ? NEVER : sub_saturating(deadline_ns, monotonic_ns());
	const struct timespec left = to_timespec(left_ns);
	eventfd_t count;

	if (!left_ns || q->spins)
		return left_ns;
	return ppoll(&(struct pollfd){ q->events, POLLIN, 0 }, 1, left_ns == NEVER ? NULL : &left,
		     NULL) > 0 &&
	       !eventfd_read(q->events, &count);
}

static int reap(void *queue, struct io_u **done, unsigned min, unsigned max, uint64_t timeout_ns)
{
	const struct rbd_queue *q = queue;
	const uint64_t deadline_ns =
		timeout_ns == NEVER ? NEVER : add_saturating(monotonic_ns(), timeout_ns);
	unsigned count = 0;

	do {
		const int found = rbd_poll_io_events(image, q->completions, (int)(max - count));

		if (found < 0 && !count)
			return found;
		for (int i = 0; i < found; i++)
			done[count++] = finish(q->completions[i]);
	} while (count < min && await_event(q, deadline_ns));
	return (int)count;
}

static int check(void *config, struct engine_setup *setup, struct error *err)
{
	struct rbd_config *own = config;

	if (ceph_check(&own->ceph, setup, err))
		return -1;
	if (!own->image)
		return fail(err, EINVAL, "this needs rbdname=, the name of an image");
	if (!own->encryption != !own->passphrase)
		return fail(err, EINVAL,
			    "rbd_encryption_format and rbd_encryption_passphrase need each other");
	/* Without the cache, a write is durable when it completes. */
	own->is_uncached = setup->direct || setup->sync;
	setup->traits.only_target = pool_printf(setup->pool, "%s/%s", own->ceph.pool, own->image);
	return 0;
}

static const struct target_ops rbd_target = {
	.connect = connect_to_cluster,
	.disconnect = disconnect,
	.probe = probe,
	.open = open_target,
	.close = close_target,
	.execute = execute,
	.sync = sync_image,
	.drop_cache = drop_cache,
	.count_written = count_written,
};

static const struct ioengine rbd_engine = {
	.name = "rbd",
	.ops = OPS_DATA | OPS_FLUSH,
	.target = &rbd_target,
	.options = rbd_options,
	.config_bytes = sizeof(struct rbd_config),
	.check = check,
	.explain = ceph_explain,
	.create = create,
	.destroy = destroy,
	.submit = submit,
	.reap = reap,
};

BRIO_ENGINE(rbd_engine);
