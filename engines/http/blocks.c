/* A block is the object NAME_OFFSET_LENGTH, as in fio, or under range mode a part of NAME. */
#include "engines/http/blocks.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <pthread.h>
#include <string.h>

struct handle {
	struct buffer path; /* it has no text while the handle is free */
	bool keeps_existing;
};

/* The threads of verify_async open targets too. */
static struct {
	pthread_mutex_t lock;
	struct pool pool;
	VEC(struct handle) all;
	VEC(int) free;
} handles = { .lock = PTHREAD_MUTEX_INITIALIZER };

int blocks_open(const void *config, const char *path, const struct open_request *request,
		struct error *err)
{
	int handle;

	(void)config;
	(void)err;
	pthread_mutex_lock(&handles.lock);
	handle = handles.free.count ? handles.free.items[--handles.free.count]
				    : (int)handles.all.count;
	if (handle == (int)handles.all.count)
		(void)vec_push(&handles.pool, &handles.all);
	buffer_set_path(&handles.all.items[handle].path, path);
	handles.all.items[handle].keeps_existing = request->flags & O_EXCL;
	pthread_mutex_unlock(&handles.lock);
	return handle;
}

int blocks_close(int handle)
{
	pthread_mutex_lock(&handles.lock);
	buffer_free(&handles.all.items[handle].path);
	*vec_push(&handles.pool, &handles.free) = handle;
	pthread_mutex_unlock(&handles.lock);
	return 0;
}

/* Gives the operation its target's path, and returns whether existing objects are to stay. */
static bool take_handle(struct operation *o)
{
	bool keeps_existing;

	buffer_clear(&o->path);
	pthread_mutex_lock(&handles.lock);
	buffer_add(&o->path, handles.all.items[o->io_u->fd].path.text);
	keeps_existing = handles.all.items[o->io_u->fd].keeps_existing;
	pthread_mutex_unlock(&handles.lock);
	return keeps_existing;
}

void block_name(struct buffer *path, uint64_t offset, uint64_t bytes)
{
	buffer_add(path, "_");
	buffer_add_number(path, offset);
	buffer_add(path, "_");
	buffer_add_number(path, bytes);
}

static char *buffer_of(const struct request *r)
{
	return ((struct operation *)r->spec.owner)->io_u->buf;
}

static void give(struct request *r, char *data, uint64_t offset, size_t bytes)
{
	memcpy(data, buffer_of(r) + offset, bytes);
}

static void take(struct request *r, const char *data, uint64_t offset, size_t bytes)
{
	memcpy(buffer_of(r) + offset, data, bytes);
}

static void end_read(struct request *r)
{
	const uint64_t wanted = r->spec.most_bytes;
	const uint64_t got = r->response.code ? 0 : r->response.received_bytes;

	if (got < wanted)
		request_fail(r, ENODATA, "HTTP %u, but the body has only %" PRIu64 " bytes",
			     r->response.status, got);
	if (r->response.code == ENODATA)
		memset(buffer_of(r) + got, 0, wanted - got);
	operation_end(r->spec.owner, wanted);
}

static void start_read(struct operation *o, uint64_t start, uint64_t bytes, bool is_ranged)
{
	operation_request(o, (struct request_spec){ HTTP_GET, .range_start = start,
						    .range_bytes = is_ranged ? bytes : 0,
						    .consume = take, .most_bytes = bytes,
						    .done = end_read });
}

static void end_change(struct request *r)
{
	struct operation *o = r->spec.owner;

	if (r->spec.method == HTTP_DELETE && r->response.code == ENOENT)
		r->response.code = 0;
	operation_end(o, o->io_u->op.bytes);
}

static void start_write(struct operation *o)
{
	operation_request(o, (struct request_spec){ HTTP_PUT, .makes_object = true,
						    .body_bytes = o->io_u->op.bytes,
						    .produce = give, .done = end_change });
}

static void write_if_missing(struct request *r)
{
	if (r->response.code == ENOENT)
		start_write(r->spec.owner);
	else
		end_change(r);
}

void block_start(struct operation *o)
{
	const struct op *op = &o->io_u->op;
	const bool by_range = o->queue->client.config->object_mode == OBJECTS_BY_RANGE;
	const bool keeps_existing = take_handle(o);

	if (!by_range)
		block_name(&o->path, op->offset, op->bytes);
	if (op->kind == OP_READ) {
		start_read(o, by_range ? op->offset : 0, op->bytes, by_range);
	} else if (by_range) {
		request_fail(&o->request, ENOTSUP, "http_object_mode=range only reads");
		operation_end(o, 0);
	} else if (op->kind == OP_TRIM) {
		operation_request(o, (struct request_spec){ HTTP_DELETE, .done = end_change });
	} else if (keeps_existing) {
		operation_request(o, (struct request_spec){ HTTP_HEAD, .done = write_if_missing });
	} else {
		start_write(o);
	}
}

void block_start_any(struct operation *o)
{
	const struct http_config *config = o->queue->client.config;
	const struct op *op = &o->io_u->op;
	const uint64_t block = config->object_mode == OBJECTS_BY_BLOCK ? config->block_bytes : 0;

	if (op->kind != OP_READ || !block || op->bytes == block) {
		block_start(o);
		return;
	}
	take_handle(o);
	block_name(&o->path, round_down(op->offset, block), block);
	start_read(o, op->offset % block, min_u64(op->bytes, block - op->offset % block), true);
}
