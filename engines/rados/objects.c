/* Creates, opens, reads and writes the objects of a Ceph pool. */
#include "engines/rados/objects.h"

#include <errno.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "engines/rados/options.h"

/* librados opens nothing, so a handle only stands for a name. Verify's threads take handles too. */
static struct {
	pthread_mutex_t lock;
	struct pool pool;
	VEC(char *) names;
	VEC(int) unused;
} handles = { .lock = PTHREAD_MUTEX_INITIALIZER };

/* The largest size of an object that the cluster is known to allow. */
static uint64_t allowed_bytes;

static int open_object(const void *config, const char *name, const struct open_request *request,
		       struct error *err)
{
	char *copy = strdup(name);
	int handle;

	(void)config;
	(void)request;
	if (!copy)
		return fail_errno(err, errno, "cannot open %s", name);
	pthread_mutex_lock(&handles.lock);
	handle = handles.unused.count ? handles.unused.items[--handles.unused.count]
				      : (int)handles.names.count;
	if (handle == (int)handles.names.count)
		vec_push(&handles.pool, &handles.names);
	handles.names.items[handle] = copy;
	pthread_mutex_unlock(&handles.lock);
	return handle;
}

static int close_object(int handle)
{
	pthread_mutex_lock(&handles.lock);
	free(handles.names.items[handle]);
	*vec_push(&handles.pool, &handles.unused) = handle;
	pthread_mutex_unlock(&handles.lock);
	return 0;
}

static const char *name_of(int handle)
{
	const char *name;

	pthread_mutex_lock(&handles.lock);
	name = handles.names.items[handle];
	pthread_mutex_unlock(&handles.lock);
	return name;
}

static int connect_to_cluster(const void *config, struct error *err)
{
	allowed_bytes = 0;
	return ceph_connect(&((const struct rados_config *)config)->ceph, (const char *[]){ NULL },
			    err);
}

static int probe(const void *config, const char *name, struct target *target, struct error *err)
{
	uint64_t bytes = 0;
	const int status = rados_stat(ceph_pool, name, &bytes, NULL);

	(void)config;
	if (status && status != -ENOENT)
		return fail_errno(err, -status, "cannot examine the object %s", name);
	*target = (struct target){ status ? TARGET_MISSING : TARGET_FILE,
				   { 1, 1, 1 },
				   .identity = ceph_identity("object", name),
				   .bytes = bytes };
	return 0;
}

/* A write of nothing makes an object this long, unless it is longer. */
static void extend(rados_write_op_t op, uint64_t bytes)
{
	rados_write_op_write(op, "", 0, bytes);
}

/* Returns 0 or an errno. */
static int operate(rados_write_op_t op, const char *name)
{
	const int status = rados_write_op_operate(op, ceph_pool, name, NULL, 0);

	rados_release_write_op(op);
	return -status;
}

/*
 * Only the OSD knows its limit. It gets a write at the object's last byte, in a transaction whose
 * second step always fails, so that nothing changes.
 */
static int check_size(const char *name, uint64_t bytes, struct error *err)
{
	rados_write_op_t op;
	int code;

	if (bytes <= allowed_bytes)
		return 0;
	op = rados_create_write_op();
	extend(op, bytes - 1);
	rados_write_op_create(op, LIBRADOS_CREATE_EXCLUSIVE, NULL);
	code = operate(op, name);
	if (code == EFBIG)
		return fail(err, code, "%s would have %" PRIu64 " bytes, but " OBJECT_TOO_LARGE,
			    name, bytes);
	allowed_bytes = bytes;
	return 0;
}

static int create_object(const void *config, const char *name, const struct growth *growth,
			 struct error *err)
{
	const bool truncates = growth->reservation == RESERVE_TRUNCATE && !growth->is_filled;
	rados_write_op_t op;
	int code;

	if (growth->reservation == RESERVE_POSIX || growth->reservation == RESERVE_KEEP)
		return fail(err, EOPNOTSUPP,
			    "Ceph cannot reserve space for an object; use fallocate=none");
	if (check_size(name, growth->to, err))
		return -1;
	if (!truncates && (growth->is_filled || !((const struct rados_config *)config)->touches))
		return 0;
	op = rados_create_write_op();
	rados_write_op_create(op, LIBRADOS_CREATE_IDEMPOTENT, NULL);
	if (truncates)
		extend(op, growth->to);
	code = operate(op, name);
	return code ? fail_errno(err, code, "cannot create the object %s", name) : 0;
}

static int remove_object(const void *config, const char *name)
{
	(void)config;
	return -rados_remove(ceph_pool, name);
}

static int truncate_object(int handle, uint64_t bytes)
{
	return -rados_trunc(ceph_pool, name_of(handle), bytes);
}

/* A write is durable when it completes. */
static int sync_object(int handle, bool whole_file_system)
{
	(void)handle;
	(void)whole_file_system;
	return 0;
}

static size_t length_of(const struct io_u *io_u)
{
	return min_u64(io_u->op.bytes, CEPH_LONGEST_TRANSFER);
}

/* Zeroing the end of an object shortens it, and a later read would fail. So the end is put back. */
static int start_trim(const struct io_u *io_u, const char *name, rados_completion_t done)
{
	const uint64_t end = io_u->op.offset + length_of(io_u);
	rados_write_op_t op = rados_create_write_op();
	int status;

	rados_write_op_assert_exists(op);
	rados_write_op_zero(op, io_u->op.offset, length_of(io_u));
	extend(op, end);
	status = rados_aio_write_op_operate(op, ceph_pool, done, name, NULL, 0);
	rados_release_write_op(op);
	return status;
}

int object_start(const struct io_u *io_u, rados_completion_t done)
{
	const char *name = name_of(io_u->fd);
	const uint64_t offset = io_u->op.offset;

	if (io_u->op.kind == OP_READ)
		return rados_aio_read(ceph_pool, name, done, io_u->buf, length_of(io_u), offset);
	if (io_u->op.kind == OP_WRITE)
		return rados_aio_write(ceph_pool, name, done, io_u->buf, length_of(io_u), offset);
	return start_trim(io_u, name, done);
}

int64_t object_result(const struct io_u *io_u, rados_completion_t done)
{
	const int result = rados_aio_get_return_value(done);

	return result < 0 || io_u->op.kind == OP_READ ? result : (int64_t)length_of(io_u);
}

static int64_t execute(void *queue, struct io_u *io_u)
{
	rados_completion_t done;
	int64_t result;

	(void)queue;
	if (!op_is(io_u->op.kind, OPS_DATA))
		return op_is(io_u->op.kind, OPS_FLUSH) ? 0 : -EOPNOTSUPP;
	result = rados_aio_create_completion2(NULL, NULL, &done);
	if (result)
		return result;
	result = object_start(io_u, done);
	if (!result) {
		rados_aio_wait_for_complete(done);
		result = object_result(io_u, done);
	}
	rados_aio_release(done);
	return result;
}

const struct target_ops rados_target = {
	.connect = connect_to_cluster,
	.disconnect = ceph_disconnect,
	.probe = probe,
	.create = create_object,
	.remove = remove_object,
	.open = open_object,
	.close = close_object,
	.execute = execute,
	.truncate = truncate_object,
	.sync = sync_object,
};
