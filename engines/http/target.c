/* These calls block, on a queue of their own whose replies are not counted. */
#include "engines/http/target.h"

#include <errno.h>
#include <inttypes.h>
#include <pthread.h>
#include <string.h>

#include "engines/http/blocks.h"
#include "engines/http/listing.h"
#include "engines/http/objects.h"
#include "lib/clock.h"
#include "lib/random.h"

/* A search for the last block passes over fewer missing ones in a row than this. */
#define LONGEST_HOLE 8
#define FILL_PIECE_BYTES (64 * KIB)

static struct queue *plain;
/* For the threads of verify_async, which read blocks again. */
static pthread_mutex_t plain_lock = PTHREAD_MUTEX_INITIALIZER;

static void start_either(struct operation *o)
{
	(o->io_u->call ? object_start : block_start_any)(o);
}

static int connect_to_server(const void *config, struct error *err)
{
	const CURLcode result = curl_global_init(CURL_GLOBAL_DEFAULT);

	if (result)
		return fail(err, EIO, "libcurl: %s", curl_easy_strerror(result));
	plain = queue_new(config, NULL, MOST_SIDE_BY_SIDE, start_either);
	listing_reset();
	return 0;
}

static void disconnect(void)
{
	queue_destroy(plain);
	curl_global_cleanup();
}

static void execute_all(struct io_u *const *io_us, unsigned count)
{
	pthread_mutex_lock(&plain_lock);
	queue_run(plain, io_us, count);
	pthread_mutex_unlock(&plain_lock);
}

/* An object is as durable as it will be once its PUT is answered, so a flush has nothing to do. */
static int64_t execute(void *queue, struct io_u *io_u)
{
	(void)queue;
	if (op_is(io_u->op.kind, OPS_SYNC))
		return (int64_t)io_u->op.bytes;
	execute_all(&io_u, 1);
	return io_u->result;
}

static int sync_nothing(int handle, bool whole_file_system)
{
	(void)handle;
	(void)whole_file_system;
	return 0;
}

static int refuse_truncation(int handle, uint64_t bytes)
{
	(void)handle;
	(void)bytes;
	return ENOTSUP;
}

static struct buffer *set_path(const char *path)
{
	buffer_set_path(&plain->operations->path, path);
	return &plain->operations->path;
}

/* On the path that was set. A GET asks for one byte. */
static const struct request *ask(enum method method)
{
	operation_request(plain->operations,
			  (struct request_spec){ method, .range_bytes = method == HTTP_GET });
	client_drain(&plain->client);
	return &plain->operations->request;
}

static int fail_request(const char *verb, const char *path, struct error *err)
{
	const struct request *r = &plain->operations->request;

	error_format_errno(err, r->response.code, "cannot %s %s", verb, path);
	error_add_cause(err, r->cause);
	return -1;
}

/* Only the reply to a GET says whether it is the key or the bucket that is missing, or why not. */
static int check_access(const char *path, struct error *err)
{
	const struct request *r = ask(HTTP_GET);
	const unsigned status = r->response.status;

	return status / 100 == 2 || status == 416 ||
			       (status == 404 && !strstr(r->cause, "NoSuchBucket"))
		       ? 0
		       : fail_request("reach", path, err);
}

static struct target target_at(const struct http_config *config, const char *path)
{
	return (struct target){ TARGET_MISSING,
				{ 1, 1, 1 },
				.identity = derive_seed(text_hash(*config->endpoints.items),
							text_hash(path_from_root(path))) };
}

/* Sets "end" past the first block that exists from "first" on, if one does before the limit. */
static int find_block(const char *path, uint64_t first, uint64_t limit, uint64_t *end,
		      struct error *err)
{
	const uint64_t bytes = plain->client.config->block_bytes;

	for (uint64_t i = first; i < min_u64(first + LONGEST_HOLE, limit); i++) {
		int code;

		block_name(set_path(path), i * bytes, bytes);
		code = ask(HTTP_HEAD)->response.code;
		if (code == ENOENT)
			continue;
		*end = i + 1;
		return code ? fail_request("find the blocks of", path, err) : 0;
	}
	return 0;
}

/* The step doubles until it finds no block, and then halves. */
static int count_blocks(const char *path, uint64_t *count, struct error *err)
{
	const uint64_t most = INT64_MAX / plain->client.config->block_bytes;
	uint64_t limit = most;

	for (*count = 0; *count < limit;) {
		const uint64_t first = limit == most ? min_u64(2 * *count, most - 1)
						     : *count + (limit - *count) / 2;

		if (find_block(path, first, limit, count, err))
			return -1;
		if (*count <= first)
			limit = first;
	}
	return 0;
}

static int probe_blocks(const struct http_config *config, const char *path, struct target *target,
			struct error *err)
{
	uint64_t count = 0;

	block_name(set_path(path), 0, config->block_bytes);
	if (check_access(path, err) || (config->block_bytes && count_blocks(path, &count, err)))
		return -1;
	target->kind = TARGET_FILE;
	target->bytes = count * config->block_bytes;
	return 0;
}

static int probe_object(const char *path, struct target *target, struct error *err)
{
	const struct response *response;

	set_path(path);
	response = &ask(HTTP_HEAD)->response;
	if (!response->status)
		return fail_request("reach", path, err);
	if (!response->code) {
		target->kind = TARGET_FILE;
		target->bytes = response->object_bytes == NEVER ? 0 : response->object_bytes;
	}
	return 0;
}

/* A server would take the next part of such a path for the bucket. */
static int check_bucket(const char *path, struct error *err)
{
	return strncmp(path, "//", 2)
		       ? 0
		       : fail(err, EINVAL,
			      "%s: the first part of the path, which names the bucket, is empty; check that the job's variables are set",
			      path);
}

static int probe(const void *config, const char *path, struct target *target, struct error *err)
{
	*target = target_at(config, path);
	/* Under directory=/, two slashes come before a bare name. */
	if (strrchr(path, '/') > path + 1 && check_bucket(path, err))
		return -1;
	if (((const struct http_config *)config)->object_mode == OBJECTS_BY_BLOCK)
		return probe_blocks(config, path, target, err);
	if (probe_object(path, target, err))
		return -1;
	if (target->kind == TARGET_FILE)
		return 0;
	/* An object that could not be seen must not be taken for missing, and replaced. */
	if (plain->operations->request.response.code == ENOENT)
		return check_access(path, err);
	return check_access(path, err) ? -1 : fail(err, EIO, "%s: the server refuses HEAD", path);
}

/* The path may be a folder's, for which servers give all kinds of answers. A key in it is surer. */
static int probe_in_tree(const void *config, const char *path, struct target *target,
			 struct error *err)
{
	struct buffer *key = &plain->operations->path;

	*target = target_at(config, path);
	if (check_bucket(path, err) || probe_object(path, target, err))
		return -1;
	if (target->bytes)
		return 0;
	buffer_add(key, key->text[key->length - 1] == '/' ? "" : "/", "brio-probe");
	return check_access(path, err);
}

struct filling {
	struct file_call call;
	uint64_t seed;
};

static void fill_with_noise(struct file_call *call, char *buffer, uint64_t offset, uint64_t bytes)
{
	for (uint64_t at = 0; at < bytes; at += sizeof(uint64_t)) {
		const uint64_t word = mix64(((struct filling *)call)->seed + offset + at);

		memcpy(buffer + at, &word, min_u64(sizeof(word), bytes - at));
	}
}

static int create_object(const void *config, const char *path, const struct growth *growth,
			 struct error *err)
{
	char piece[FILL_PIECE_BYTES];
	struct filling filling = { { &(struct file_access){ .piece_bytes = sizeof(piece) }, path,
				     .fill = fill_with_noise, .stop = growth->stop },
				   mix64(monotonic_ns()) };
	struct io_u io_u = { { .bytes = growth->to, .kind = OP_WRITE, .file_op = FILE_CREATE },
			     piece,
			     .call = &filling.call };
	struct target found;

	if (((const struct http_config *)config)->object_mode == OBJECTS_BY_BLOCK || !growth->to)
		return 0;
	if (probe(config, path, &found, err))
		return -1;
	if (found.bytes >= growth->to)
		return 0;
	if (found.kind != TARGET_MISSING)
		return fail(
			err, EEXIST,
			"%s has %" PRIu64 " bytes and the job reads up to %" PRIu64
			", but an object cannot be extended; lower size, or name another object",
			path, found.bytes, growth->to);
	return execute(NULL, &io_u) >= 0 || io_u.result == -ECANCELED
		       ? 0
		       : fail_request("create", path, err);
}

static int remove_object(const void *config, const char *path)
{
	(void)config;
	set_path(path);
	return ask(HTTP_DELETE)->response.code;
}

/* A server that refuses MKCOL may still make folders for a PUT, which then reports any error. */
static int create_folder(const void *config, const char *path, const struct growth *growth,
			 struct error *err)
{
	const char *from_root = path_from_root(path);
	struct buffer folder = { 0 };

	(void)growth;
	(void)err;
	if (((const struct http_config *)config)->mode != MODE_WEBDAV)
		return 0;
	for (size_t end = 0; from_root[end];) {
		end += 1 + strcspn(from_root + end + 1, "/");
		buffer_clear(&folder);
		buffer_add_bytes(&folder, from_root, end);
		buffer_add(set_path(folder.text), from_root[end - 1] == '/' ? "" : "/");
		ask(HTTP_MKCOL);
	}
	buffer_free(&folder);
	return 0;
}

static int list(const void *config, const char *path, const char *prefix,
		void (*found)(void *context, const char *name, bool is_folder), void *context,
		struct error *err)
{
	const struct listing listing = { prefix, found, context };
	struct io_u io_u = { .op.file_op = FILE_LIST, .call = &(struct file_call){ .path = path } };

	(void)config;
	plain->operations->listing = &listing;
	execute(NULL, &io_u);
	plain->operations->listing = NULL;
	return io_u.result < 0 ? fail_request("list", path, err) : 0;
}

const struct target_ops http_block_target = {
	.connect = connect_to_server,
	.disconnect = disconnect,
	.probe = probe,
	.create = create_object,
	.remove = remove_object,
	.open = blocks_open,
	.close = blocks_close,
	.execute = execute,
	.truncate = refuse_truncation,
	.sync = sync_nothing,
};

const struct target_ops http_tree_target = {
	.connect = connect_to_server,
	.disconnect = disconnect,
	.probe = probe_in_tree,
	.create = create_folder,
	.open = blocks_open,
	.close = blocks_close,
	.execute = execute,
	.sync = sync_nothing,
	.list = list,
	.execute_all = execute_all,
};
