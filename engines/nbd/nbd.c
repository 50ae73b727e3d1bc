/* An NBD export, through libnbd. A job has one connection, which is also its queue. */
#include <errno.h>
#include <fcntl.h>
#include <libnbd.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>

#include "engines/nbd/options.h"
#include "lib/clock.h"

/* As long as Linux's own client waits. */
#define DEFAULT_TIMEOUT_NS (30 * NS_PER_SEC)
/* What the protocol lets a client assume of a server that states no limit. */
#define DEFAULT_LONGEST_TRANSFER (32 * MIB)
#define LONGEST_TRIM GIB

static struct {
	struct nbd_handle *nbd;
	uint64_t longest_transfer;
	bool can_flush;
	char cause[256];
	/* The I/Os that have completed and are not yet reaped. */
	struct io_u **done;
	unsigned done_count;
} server;

static int last_code(void)
{
	return nbd_get_errno() ?: EIO;
}

/* libnbd begins its messages with the name of its function. */
static const char *last_words(void)
{
	const char *words = nbd_get_error() ?: "", *colon = strstr(words, ": ");

	return colon && !strncmp(words, "nbd_", 4) ? colon + 2 : words;
}

/* libnbd calls a command on a lost connection invalid. */
static int64_t refusal(struct io_u *io_u)
{
	const int code = last_code();

	if (nbd_aio_is_dead(server.nbd) || nbd_aio_is_closed(server.nbd)) {
		io_u->cause = "the connection to the server was lost";
		return -ENOTCONN;
	}
	snprintf(server.cause, sizeof(server.cause), "%s", last_words());
	io_u->cause = server.cause;
	return -code;
}

static void disconnect(void)
{
	if (nbd_aio_is_ready(server.nbd))
		nbd_shutdown(server.nbd, LIBNBD_SHUTDOWN_ABANDON_PENDING);
	nbd_close(server.nbd);
}

static int connect_to_server(const void *config, struct error *err)
{
	const char *uri = ((const struct nbd_config *)config)->uri;
	int64_t longest;

	server.nbd = nbd_create();
	if (!server.nbd)
		return fail(err, last_code(), "libnbd: %s", last_words());
	if (nbd_set_uri_allow_local_file(server.nbd, true) ||
	    nbd_set_pread_initialize(server.nbd, false) ||
	    nbd_add_meta_context(server.nbd, LIBNBD_CONTEXT_BASE_ALLOCATION) ||
	    nbd_connect_uri(server.nbd, uri)) {
		error_format(err, last_code(), "cannot connect to %s: %s", uri, last_words());
		nbd_close(server.nbd);
		return -1;
	}
	longest = nbd_get_block_size(server.nbd, LIBNBD_SIZE_MAXIMUM);
	server.longest_transfer =
		min_u64(longest > 0 ? (uint64_t)longest : NEVER, DEFAULT_LONGEST_TRANSFER);
	server.can_flush = nbd_can_flush(server.nbd) > 0;
	return 0;
}

static int probe(const void *config, const char *uri, struct target *target, struct error *err)
{
	const int64_t bytes = nbd_get_size(server.nbd);
	const uint32_t unit = (uint32_t)max_u64(
		(uint64_t)labs(nbd_get_block_size(server.nbd, LIBNBD_SIZE_MINIMUM)), 1);
	char *canonical;

	(void)config;
	if (bytes < 0)
		return fail(err, last_code(), "%s: %s", uri, last_words());
	canonical = nbd_get_uri(server.nbd);
	*target = (struct target){ TARGET_BLOCK_DEVICE,
				   { unit, unit, 1 },
				   .identity = text_hash(canonical ?: uri),
				   .bytes = (uint64_t)bytes };
	free(canonical);
	return 0;
}

static int open_export(const void *config, const char *uri, const struct open_request *request,
		       struct error *err)
{
	(void)config;
	if ((request->flags & O_ACCMODE) != O_RDONLY && nbd_is_read_only(server.nbd) > 0)
		return fail(err, EROFS, "cannot write to %s: the export is read-only", uri);
	if ((request->flags & O_DSYNC) && nbd_can_fua(server.nbd) <= 0)
		return fail(err, ENOTSUP, "%s does not offer FUA, which sync= needs", uri);
	/* The handle is the flags of each write. */
	return request->flags & O_DSYNC ? (int)LIBNBD_CMD_FLAG_FUA : 0;
}

static int close_export(int handle)
{
	(void)handle;
	return 0;
}

/* A server with no flush has no cache to flush. */
static int sync_export(int handle, bool whole_file_system)
{
	(void)handle;
	(void)whole_file_system;
	return server.can_flush && nbd_flush(server.nbd, 0) ? last_code() : 0;
}

struct extent_walk {
	uint64_t at, end, written;
};

static int add_extents(void *sums, const char *context, uint64_t offset, uint32_t *entries,
		       size_t count, int *error)
{
	struct extent_walk *s = sums;

	(void)context;
	(void)offset;
	(void)error;
	for (size_t i = 0; i + 1 < count && s->at < s->end; i += 2) {
		const uint64_t bytes = min_u64(entries[i], s->end - s->at);

		s->written += entries[i + 1] & LIBNBD_STATE_HOLE ? 0 : bytes;
		s->at += bytes;
	}
	return 0;
}

static int count_written(int handle, uint64_t start, uint64_t bytes, uint64_t *written)
{
	struct extent_walk s = { start, start + bytes, 0 };

	(void)handle;
	while (s.at < s.end) {
		const uint64_t before = s.at;

		if (nbd_block_status(server.nbd, s.end - s.at, s.at,
				     (nbd_extent_callback){ add_extents, &s, NULL }, 0) ||
		    s.at == before)
			return last_code();
	}
	*written = s.written;
	return 0;
}

/* Returns libnbd's cookie, 0 if there is nothing to send, or -errno. It sets the result of success.
 */
static int64_t start(struct io_u *io_u, nbd_completion_callback done)
{
	const struct op *op = &io_u->op;
	const uint64_t bytes =
		min_u64(op->bytes, op->kind == OP_TRIM ? LONGEST_TRIM : server.longest_transfer);
	const uint32_t flags = (uint32_t)io_u->fd;
	int64_t cookie;

	io_u->result = (int64_t)bytes;
	if (op->kind == OP_READ)
		cookie = nbd_aio_pread(server.nbd, io_u->buf, bytes, op->offset, done, 0);
	else if (op->kind == OP_WRITE)
		cookie = nbd_aio_pwrite(server.nbd, io_u->buf, bytes, op->offset, done, flags);
	else if (op->kind == OP_TRIM && io_u->trim_by == TRIM_BY_WRITE_ZEROES)
		cookie = nbd_aio_zero(server.nbd, bytes, op->offset, done, flags);
	else if (op->kind == OP_TRIM)
		cookie = nbd_aio_trim(server.nbd, bytes, op->offset, done, flags);
	else if (!op_is(op->kind, OPS_FLUSH))
		return -EOPNOTSUPP;
	else
		cookie = server.can_flush ? nbd_aio_flush(server.nbd, done, 0) : 0;
	return cookie < 0 ? refusal(io_u) : cookie;
}

/* Called inside libnbd, so it may not call libnbd. */
static int complete(void *argument, int *error)
{
	struct io_u *io_u = argument;

	if (*error) {
		io_u->result = -*error;
		io_u->cause = *error == ENOTCONN ? "the connection to the server was lost"
						 : "the server's answer";
	}
	server.done[server.done_count++] = io_u;
	return 1;
}

static int64_t execute(void *queue, struct io_u *io_u)
{
	const int64_t cookie = start(io_u, NBD_NULL_COMPLETION);
	int status = 1;

	(void)queue;
	while (cookie > 0 && !(status = nbd_aio_command_completed(server.nbd, (uint64_t)cookie)))
		if (nbd_poll(server.nbd, -1) < 0)
			return refusal(io_u);
	return cookie < 0 ? cookie : status < 0 ? refusal(io_u) : io_u->result;
}

static int create(void **queue, const struct engine_params *params, struct error *err)
{
	(void)queue;
	(void)err;
	server.done = pool_new(params->pool, struct io_u *, params->depth);
	server.done_count = 0;
	return 0;
}

static int submit(void *queue, struct io_u **io_us, unsigned count)
{
	(void)queue;
	for (unsigned i = 0; i < count; i++) {
		const unsigned done_before = server.done_count;
		const int64_t cookie =
			start(io_us[i], (nbd_completion_callback){ complete, io_us[i], NULL });
		bool is_listed = false;

		/* A command that finds the connection lost is both completed and refused. */
		for (unsigned at = done_before; cookie < 0 && at < server.done_count; at++)
			is_listed |= server.done[at] == io_us[i];
		if (cookie <= 0 && !is_listed) {
			io_us[i]->result = cookie;
			server.done[server.done_count++] = io_us[i];
		}
	}
	return (int)count;
}

/* nbd_poll() would do, but it counts its time in milliseconds. */
static int await_socket(uint64_t timeout_ns)
{
	const unsigned direction = nbd_aio_get_direction(server.nbd);
	const struct timespec timeout = to_timespec(timeout_ns);
	struct pollfd socket = { nbd_aio_get_fd(server.nbd),
				 (short)((direction & LIBNBD_AIO_DIRECTION_READ ? POLLIN : 0) |
					 (direction & LIBNBD_AIO_DIRECTION_WRITE ? POLLOUT : 0)),
				 0 };

	if (socket.fd < 0 || !socket.events)
		return -ENOTCONN;
	if (ppoll(&socket, 1, timeout_ns == NEVER ? NULL : &timeout, NULL) <= 0)
		return 0;
	/* If either fails, libnbd completes every command with the error. */
	if ((socket.revents & ~POLLOUT) && (socket.events & POLLIN))
		nbd_aio_notify_read(server.nbd);
	else
		nbd_aio_notify_write(server.nbd);
	return 0;
}

static int reap(void *queue, struct io_u **done, unsigned min, unsigned max, uint64_t timeout_ns)
{
	unsigned count;

	(void)queue;
	for (bool again = server.done_count < max_u64(min, 1); again;
	     again = timeout_ns == NEVER && server.done_count < min)
		if (await_socket(min ? timeout_ns : 0) && !server.done_count)
			return -ENOTCONN;
		else if (nbd_aio_in_flight(server.nbd) <= 0)
			break;
	count = (unsigned)min_u64(server.done_count, max);
	server.done_count -= count;
	memcpy(done, server.done, count * sizeof(struct io_u *));
	memmove(server.done, server.done + count, server.done_count * sizeof(struct io_u *));
	return (int)count;
}

static int check(void *config, struct engine_setup *setup, struct error *err)
{
	const char *uri = ((const struct nbd_config *)config)->uri;

	setup->traits =
		(struct engine_traits){ .timeout_ns = DEFAULT_TIMEOUT_NS, .only_target = uri };
	return uri ? 0 : fail(err, EINVAL, "this needs uri=, such as nbd://localhost");
}

static const struct target_ops nbd_target = {
	.connect = connect_to_server,
	.disconnect = disconnect,
	.probe = probe,
	.open = open_export,
	.close = close_export,
	.execute = execute,
	.sync = sync_export,
	.count_written = count_written,
};

static const struct ioengine nbd_engine = {
	.name = "nbd",
	.ops = OPS_DATA | OPS_FLUSH,
	.target = &nbd_target,
	.options = nbd_options,
	.config_bytes = sizeof(struct nbd_config),
	.check = check,
	.create = create,
	.submit = submit,
	.reap = reap,
};

BRIO_ENGINE(nbd_engine);
