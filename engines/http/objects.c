/* Chooses the request for each operation, and reads an object with one GET or range by range. */
#include "engines/http/objects.h"

#include <errno.h>
#include <string.h>

#include "engines/http/listing.h"
#include "engines/http/upload.h"

/* The buffer holds the bytes since the last multiple of the piece's size. */
static void check_piece(struct operation *o, uint64_t bytes)
{
	struct file_call *call = o->io_u->call;

	if (call->check && bytes)
		call->check(call, o->io_u->buf, o->read_bytes - bytes, bytes);
}

static void take(struct request *r, const char *data, uint64_t offset, size_t bytes)
{
	struct operation *o = r->spec.owner;
	const uint64_t piece_bytes = o->io_u->call->access->piece_bytes;

	(void)offset;
	for (size_t done = 0, length; done < bytes; done += length) {
		const uint64_t at = o->read_bytes % piece_bytes;

		length = min_u64(bytes - done, piece_bytes - at);
		memcpy((char *)o->io_u->buf + at, data + done, length);
		o->read_bytes += length;
		if (at + length == piece_bytes)
			check_piece(o, piece_bytes);
	}
}

static void request_data(struct operation *o);

static bool has_more(const struct operation *o)
{
	const struct request *r = &o->request;

	return !r->response.code && r->response.status == 206 && r->response.received_bytes &&
	       o->read_bytes < r->response.object_bytes &&
	       (o->read_bytes < o->io_u->op.bytes || o->io_u->call->reads_to_end);
}

static void end_read(struct request *r)
{
	struct operation *o = r->spec.owner;
	struct io_u *io_u = o->io_u;

	if (r->spec.range_bytes && has_more(o)) {
		request_data(o);
		return;
	}
	/* The range began at the object's end. */
	if (r->response.status == 416 && r->spec.range_bytes)
		r->response.code = 0;
	if (!r->response.code)
		check_piece(o, o->read_bytes % io_u->call->access->piece_bytes);
	if (o->read_bytes < io_u->op.bytes && io_u->call->needs_all)
		request_fail(r, ENODATA, "HTTP %u", r->response.status);
	io_u->op.bytes = o->read_bytes;
	operation_end(o, o->read_bytes);
}

/* A stop cuts short only a long read that is measured: verify's own reads go on. */
static void request_data(struct operation *o)
{
	const struct client *client = &o->queue->client;
	const struct file_call *call = o->io_u->call;
	const bool by_range = client->config->object_mode == OBJECTS_BY_RANGE;
	const bool is_long = client->params && o->io_u->op.bytes > client->config->part_bytes;

	operation_request(
		o, (struct request_spec){ HTTP_GET, .range_start = o->read_bytes,
					  .range_bytes = by_range ? call->access->piece_bytes : 0,
					  .consume = take, .done = end_read,
					  .stop = is_long ? call->stop : NULL });
}

static void end_without_data(struct request *r)
{
	operation_end(r->spec.owner, 0);
}

void object_start(struct operation *o)
{
	buffer_set_path(&o->path, o->io_u->call->path);
	switch (o->io_u->op.file_op) {
	case FILE_CREATE:
	case FILE_OVERWRITE:
		upload_start(o);
		break;
	case FILE_READ:
		o->read_bytes = 0;
		request_data(o);
		break;
	case FILE_STAT:
		operation_request(o, (struct request_spec){ HTTP_HEAD, .done = end_without_data });
		break;
	case FILE_DELETE:
		operation_request(o,
				  (struct request_spec){ HTTP_DELETE, .done = end_without_data });
		break;
	case FILE_LIST:
		listing_start(o);
		break;
	default:
		request_fail(&o->request, ENOTSUP, "ioengine=http has no %s",
			     file_op_name(o->io_u->op.file_op));
		operation_end(o, 0);
	}
}
