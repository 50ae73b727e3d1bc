/* The operation's own request begins, completes and aborts an upload; each part has another. */
#include "engines/http/upload.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "engines/http/xml.h"

#define MOST_PARTS 10000

struct part {
	struct request request;
	struct buffer query;
	uint64_t index;
};

struct upload {
	struct buffer id, manifest;
	struct buffer *etags; /* by index */
	uint64_t part_bytes, part_count, started, finished;
	struct error failure;
	unsigned width;
	struct part parts[];
};

/* Parts share the io_u's buffer, so each piece is made only when it is sent. */
static void give_data(struct operation *o, char *data, uint64_t offset, size_t bytes)
{
	struct file_call *call = o->io_u->call;

	for (size_t done = 0, length; done < bytes; done += length) {
		const uint64_t at = (offset + done) % call->access->piece_bytes;
		char *piece = (char *)o->io_u->buf + at;

		length = min_u64(bytes - done, call->access->piece_bytes - at);
		call->fill(call, piece, offset + done, length);
		memcpy(data + done, piece, length);
	}
}

static void give_object(struct request *r, char *data, uint64_t offset, size_t bytes)
{
	give_data(r->spec.owner, data, offset, bytes);
}

static void give_part(struct request *r, char *data, uint64_t offset, size_t bytes)
{
	struct operation *o = r->spec.owner;

	give_data(o, data, ((struct part *)r)->index * o->upload->part_bytes + offset, bytes);
}

static void give_manifest(struct request *r, char *data, uint64_t offset, size_t bytes)
{
	memcpy(data, ((struct operation *)r->spec.owner)->upload->manifest.text + offset, bytes);
}

static void end(struct request *r)
{
	struct operation *o = r->spec.owner;
	struct upload *u = o->upload;

	operation_end(o, o->io_u->op.bytes);
	if (!u)
		return;
	for (unsigned i = 0; i < u->width; i++) {
		request_free(&u->parts[i].request);
		buffer_free(&u->parts[i].query);
	}
	for (uint64_t i = 0; i < u->part_count; i++)
		buffer_free(&u->etags[i]);
	buffer_free(&u->id);
	buffer_free(&u->manifest);
	free(u->etags);
	free(u);
	o->upload = NULL;
}

/* An upload that remains costs its owner money, so that is an error even after a stop. */
static void end_abort(struct request *r)
{
	const struct error *failure = &((struct operation *)r->spec.owner)->upload->failure;
	const bool remains = r->response.code && r->response.code != ENOENT;

	r->response.code = 0;
	request_fail(r, remains && failure->code == ECANCELED ? EIO : failure->code, "%s%s",
		     failure->text, remains ? "; the multipart upload could not be aborted" : "");
	end(r);
}

static void add_upload_id(struct buffer *query, const struct upload *u)
{
	buffer_add(query, "uploadId=");
	buffer_add_encoded(query, u->id.text, false);
}

static void abort_upload(const struct request *failed)
{
	struct operation *o = failed->spec.owner;
	struct upload *u = o->upload;

	error_format(&u->failure, failed->response.code, "%s", failed->cause);
	for (unsigned i = 0; i < u->width; i++)
		request_cancel(&u->parts[i].request);
	operation_request(
		o, (struct request_spec){ HTTP_DELETE, .query = o->query.text, .done = end_abort });
}

/* The status is sent before the work is done, so a 200 can hold an error. */
static void end_completion(struct request *r)
{
	if (!r->response.code && !xml_find(&r->body, "CompleteMultipartUploadResult", NULL))
		request_fail_by_status(r);
	if (r->response.code)
		abort_upload(r);
	else
		end(r);
}

static void complete(struct operation *o)
{
	struct upload *u = o->upload;

	buffer_add(&u->manifest, "<CompleteMultipartUpload>");
	for (uint64_t i = 0; i < u->part_count; i++) {
		buffer_add(&u->manifest, "<Part><PartNumber>");
		buffer_add_number(&u->manifest, i + 1);
		buffer_add(&u->manifest, "</PartNumber><ETag>", u->etags[i].text, "</ETag></Part>");
	}
	buffer_add(&u->manifest, "</CompleteMultipartUpload>");
	operation_request(o, (struct request_spec){ HTTP_POST, .query = o->query.text,
						    .body_bytes = u->manifest.length,
						    .produce = give_manifest,
						    .done = end_completion });
}

static void end_part(struct request *r);

static void start_part(struct operation *o, struct part *part)
{
	struct upload *u = o->upload;

	part->index = u->started++;
	buffer_clear(&part->query);
	buffer_add(&part->query, "partNumber=");
	buffer_add_number(&part->query, part->index + 1);
	buffer_add(&part->query, "&", o->query.text);
	request_start(
		&part->request,
		&(struct request_spec){
			HTTP_PUT, o->path.text, part->query.text,
			.body_bytes = min_u64(u->part_bytes,
					      o->io_u->op.bytes - part->index * u->part_bytes),
			.produce = give_part, .done = end_part, .stop = o->io_u->call->stop,
			.owner = o });
}

static void end_part(struct request *r)
{
	struct operation *o = r->spec.owner;
	struct upload *u = o->upload;
	struct part *part = (struct part *)r;

	if (!r->etag.length)
		request_fail(r, EPROTO, "HTTP %u, but a part has no ETag", r->response.status);
	if (r->response.code) {
		abort_upload(r);
		return;
	}
	buffer_add(&u->etags[part->index], r->etag.text);
	if (++u->finished == u->part_count)
		complete(o);
	else if (u->started < u->part_count)
		start_part(o, part);
}

static void start_parts(struct request *r)
{
	struct operation *o = r->spec.owner;
	struct upload *u = o->upload;

	if (!r->response.code && !xml_find(&r->body, "UploadId", &u->id))
		request_fail(r, EPROTO, "HTTP %u, but no UploadId", r->response.status);
	if (r->response.code) {
		end(r);
		return;
	}
	buffer_clear(&o->query);
	add_upload_id(&o->query, u);
	for (unsigned i = 0; i < u->width; i++)
		start_part(o, &u->parts[i]);
}

static struct upload *upload_new(struct client *client, uint64_t bytes)
{
	const uint64_t part_bytes =
		max_u64(client->config->part_bytes, round_up(bytes / MOST_PARTS + 1, MIB));
	const uint64_t count = round_up(bytes, part_bytes) / part_bytes;
	const unsigned width = (unsigned)min_u64(count, client->config->parallel_parts);
	struct upload *u = allocated(calloc(1, sizeof(*u) + width * sizeof(*u->parts)));

	u->etags = allocated(calloc(count, sizeof(*u->etags)));
	u->part_bytes = part_bytes;
	u->part_count = count;
	u->width = width;
	for (unsigned i = 0; i < width; i++)
		u->parts[i].request.client = client;
	return u;
}

void upload_start(struct operation *o)
{
	struct client *client = &o->queue->client;
	const uint64_t bytes = o->io_u->op.bytes;
	const bool is_large = bytes > client->config->part_bytes;

	if (is_large && client->config->mode == MODE_S3) {
		o->upload = upload_new(client, bytes);
		operation_request(o, (struct request_spec){
					     HTTP_POST, .query = "uploads=", .makes_object = true,
					     .done = start_parts });
		return;
	}
	operation_request(
		o, (struct request_spec){ HTTP_PUT, .makes_object = true, .body_bytes = bytes,
					  .produce = give_object, .done = end,
					  .stop = is_large ? o->io_u->call->stop : NULL });
}
