/* Probes and opens /dev/ngXnY, and serves what the core does to it outside the queue. */
#include "engines/nvme/target.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "engines/nvme/command.h"
#include "engines/nvme/zones.h"
#include "sys/target.h"

#define MOST_DESCRIPTORS 65536
/* Of a blocking command, so that its scratch memory is small. */
#define LONGEST_BLOCKING_BYTES (128 * KIB)

struct handle {
	struct pool pool;
	struct nvme_namespace device;
	struct nvme_config config;
	/* A job may open its target again as it runs, so these wait until they are needed. */
	struct job_namespace ns;
	struct command command;
	char *block;
};

/* By descriptor, so each belongs to one thread. */
static struct handle *handles[MOST_DESCRIPTORS];

static int open_device(const char *path, int flags, struct nvme_namespace *device,
		       struct error *err)
{
	struct stat status;
	int code;

	if (stat(path, &status))
		return fail_errno(err, errno, "cannot use %s", path);
	if (!S_ISCHR(status.st_mode) || !nvme_is_generic(status.st_rdev))
		return fail(
			err, ENOTTY,
			"ioengine=io_uring_cmd needs the character device of an NVMe namespace, such as /dev/ng0n1, and %s is not one",
			path);
	code = nvme_open(path, flags & O_ACCMODE, device);
	return code ? fail_errno(err, code, "cannot open %s", path) : 0;
}

int nvme_target_identify(struct job_namespace *ns, const struct nvme_config *config,
			 const char *path, struct pool *pool, struct error *err)
{
	struct nvme_namespace device;
	int status;

	if (open_device(path, O_RDONLY, &device, err))
		return -1;
	status = namespace_identify(ns, config, device, pool, err);
	close(device.fd);
	return status ? fail_within(err, "%s: ", path) : 0;
}

static int probe(const void *config, const char *path, struct target *target, struct error *err)
{
	const struct lba_format *format;
	struct job_namespace ns;
	struct pool pool = { 0 };
	struct stat status;
	const int failed = nvme_target_identify(&ns, config, path, &pool, err);

	pool_free(&pool);
	if (failed)
		return -1;
	if (stat(path, &status))
		return fail_errno(err, errno, "cannot use %s", path);
	format = &ns.format;
	*target = (struct target){
		.kind = TARGET_BLOCK_DEVICE,
		.alignment = { format->data_bytes, format->data_bytes, 4 },
		.is_local = true,
		.bytes = ns.blocks << format->shift,
		.device = nvme_block_device_of(status.st_rdev),
		.zoning = { ns.zone_blocks << format->shift, ns.most_open,
			    .most_active = ns.most_active },
		.interleaved_bytes = format->is_interleaved ? format->metadata_bytes : 0,
	};
	target->identity =
		target->device ? device_identity(target->device) : ~device_identity(status.st_rdev);
	return 0;
}

static int open_handle(const void *config, const char *path, const struct open_request *request,
		       struct error *err)
{
	struct nvme_namespace device;
	struct pool pool = { 0 };
	struct handle *h;

	if (open_device(path, request->flags, &device, err))
		return -1;
	if (device.fd >= MOST_DESCRIPTORS) {
		close(device.fd);
		return fail(err, EMFILE, "cannot open %s: io_uring_cmd allows %d open files", path,
			    MOST_DESCRIPTORS);
	}
	h = handles[device.fd] = pool_new(&pool, struct handle, 1);
	h->pool = pool;
	h->device = device;
	/* The guard and verify read what is there, whoever protected it and how. */
	h->config = *(const struct nvme_config *)config;
	h->config.checks = 0;
	return device.fd;
}

static int close_handle(int fd)
{
	struct pool pool = handles[fd]->pool;

	pool_free(&pool);
	handles[fd] = NULL;
	return close(fd) ? errno : 0;
}

static int identify_once(struct handle *h, struct error *err)
{
	struct job_namespace *ns = &h->ns;

	if (h->block)
		return 0;
	if (namespace_identify(ns, &h->config, h->device, &h->pool, err))
		return -1;
	ns->limits.transfer_blocks = min_u64(ns->limits.transfer_blocks,
					     (LONGEST_BLOCKING_BYTES >> ns->format.shift) ?: 1);
	h->command.scratch = pool_aligned(&h->pool, command_scratch_bytes(ns, NEVER), 4 * KIB);
	h->block = pool_aligned(&h->pool, ns->format.data_bytes, 4 * KIB);
	return 0;
}

_Static_assert(sizeof(struct nvme_uring_cmd) == sizeof(struct nvme_passthru_cmd),
	       "the two differ only in the name of their last field");

static int64_t send_command(struct handle *h, struct io_u *io_u)
{
	union {
		struct nvme_uring_cmd encoded;
		struct nvme_passthru_cmd blocking;
	} cmd;
	int64_t result;

	do {
		if (!command_encode(&h->ns, io_u, &h->command, &cmd.encoded))
			return -EINVAL;
		result = command_complete(&h->ns, io_u, &h->command,
					  nvme_io(h->device.fd, &cmd.blocking));
	} while (result == -EINTR);
	return result;
}

/* Verify looks at headers that are smaller than a block. */
static int64_t read_part_of_block(struct handle *h, struct io_u *io_u)
{
	const uint64_t size = h->ns.format.data_bytes, skipped = io_u->op.offset % size;
	const uint64_t bytes = min_u64(io_u->op.bytes, size - skipped);
	struct io_u whole = { .op = { io_u->op.offset - skipped, size, .kind = OP_READ },
			      .buf = h->block };
	const int64_t result = send_command(h, &whole);

	io_u->cause = whole.cause;
	if (result < 0)
		return result;
	memcpy(io_u->buf, h->block + skipped, bytes);
	return (int64_t)bytes;
}

static int64_t execute(void *queue, struct io_u *io_u)
{
	struct handle *h = handles[io_u->fd];
	struct error err;
	struct io_u part = *io_u;
	uint64_t size;
	int64_t result;

	(void)queue;
	if (identify_once(h, &err))
		return -err.code;
	size = h->ns.format.data_bytes;
	if (part.op.kind != OP_READ)
		return send_command(h, io_u);
	if (part.op.offset % size || part.op.bytes < size)
		return read_part_of_block(h, io_u);
	part.op.bytes = round_down(part.op.bytes, size);
	result = send_command(h, &part);
	io_u->cause = part.cause;
	return result;
}

static int report_zones(int fd, uint64_t start, struct zone *zones, uint32_t count)
{
	struct error err;

	return identify_once(handles[fd], &err)
		       ? err.code
		       : nvme_zones_report(fd, &handles[fd]->ns, start, zones, count);
}

static int flush(int fd, bool whole_file_system)
{
	const int outcome =
		nvme_io(fd, &(struct nvme_passthru_cmd){ .opcode = NVME_FLUSH,
							 .nsid = handles[fd]->device.id });

	(void)whole_file_system;
	return outcome ? nvme_outcome_errno(outcome) : 0;
}

/* A namespace is never made, cut or removed, and the core asks for none of that on a device. */
static int create(const void *config, const char *path, const struct growth *growth,
		  struct error *err)
{
	(void)config;
	return growth->from == growth->to
		       ? 0
		       : fail(err, ENOTSUP, "cannot change the size of %s", path);
}

static int refuse_removal(const void *config, const char *path)
{
	(void)config;
	(void)path;
	return ENOTSUP;
}

static int refuse_truncation(int fd, uint64_t bytes)
{
	(void)fd;
	(void)bytes;
	return ENOTSUP;
}

const struct target_ops nvme_target = {
	.probe = probe,
	.create = create,
	.remove = refuse_removal,
	.open = open_handle,
	.close = close_handle,
	.execute = execute,
	.truncate = refuse_truncation,
	.sync = flush,
	.report_zones = report_zones,
};
