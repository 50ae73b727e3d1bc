/*
 * An engine whose targets are objects in memory, with no path and no descriptor. The objects last
 * for one command, and their names ignore letter case, so that one object has several names.
 */
#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "engines/registry.h"

#define MOST_OBJECTS 8
#define OBJECT_BYTES (4 * MIB)

enum fault {
	FAULT_NONE,
	FAULT_FLIP,
	FAULT_DROP,
	FAULT_MISDIRECT,
	FAULT_ERROR,
	FAULT_UNREAD /* from the second time on, a read succeeds and moves nothing */
};

struct memory_config {
	unsigned fault;
	uint64_t fault_offset, preset_bytes;
	const char *device;
};

struct object {
	uint64_t identity; /* 0 for a free slot */
	uint64_t bytes;
	char data[OBJECT_BYTES];
};

/* Shared with the workers, which are forked later. */
static struct store {
	pthread_mutex_t lock;
	struct object objects[MOST_OBJECTS];
} * store;

static uint64_t identity_of(const char *name)
{
	uint64_t identity = 1;

	for (; *name; name++)
		identity = identity * 131 + (uint64_t)tolower((unsigned char)*name);
	return identity;
}

static int slot_of(uint64_t identity)
{
	for (int slot = 0; slot < MOST_OBJECTS; slot++)
		if (store->objects[slot].identity == identity)
			return slot;
	return -1;
}

/* Returns the object's handle, or -1. */
static int find(const char *name, bool creates)
{
	int slot;

	pthread_mutex_lock(&store->lock);
	slot = slot_of(identity_of(name));
	if (slot < 0 && creates && (slot = slot_of(0)) >= 0)
		store->objects[slot].identity = identity_of(name);
	pthread_mutex_unlock(&store->lock);
	return slot;
}

static int memory_truncate(int handle, uint64_t bytes)
{
	struct object *object = &store->objects[handle];

	if (bytes > OBJECT_BYTES)
		return ENOSPC;
	memset(object->data + bytes, 0, sub_saturating(object->bytes, bytes));
	object->bytes = bytes;
	return 0;
}

static int memory_probe(const void *config, const char *name, struct target *target,
			struct error *err)
{
	const struct memory_config *own = config;
	const int handle = find(name, own->preset_bytes);
	struct stat device;

	*target = (struct target){ .kind = TARGET_MISSING, .identity = identity_of(name) };
	if (handle < 0)
		return 0;
	if (!store->objects[handle].bytes)
		memory_truncate(handle, own->preset_bytes);
	target->kind = TARGET_FILE;
	target->bytes = store->objects[handle].bytes;
	if (!own->device)
		return 0;
	if (stat(own->device, &device))
		return fail_errno(err, errno, "cannot use %s", own->device);
	target->kind = TARGET_BLOCK_DEVICE;
	target->device = device.st_rdev;
	return 0;
}

static int memory_create(const void *config, const char *name, const struct growth *growth,
			 struct error *err)
{
	int handle;

	(void)config;
	if (growth->from == growth->to)
		return 0;
	handle = find(name, true);
	if (handle < 0 || (!growth->is_filled && memory_truncate(handle, growth->to)))
		return fail(err, ENOSPC, "no room for the object %s", name);
	return 0;
}

static int memory_remove(const void *config, const char *name)
{
	const int handle = find(name, false);

	(void)config;
	if (handle < 0)
		return ENOENT;
	memory_truncate(handle, 0);
	store->objects[handle].identity = 0;
	return 0;
}

static int memory_open(const void *config, const char *name, const struct open_request *request,
		       struct error *err)
{
	const int handle = find(name, request->flags & O_CREAT);

	(void)config;
	return handle < 0 ? fail(err, ENOENT, "there is no object %s", name) : handle;
}

static int memory_close(int handle)
{
	return store->objects[handle].identity ? 0 : EBADF;
}

static int memory_sync(int handle, bool whole_file_system)
{
	return whole_file_system ? ENOTSUP : memory_close(handle);
}

static int64_t copy(const struct io_u *io_u)
{
	struct object *object = &store->objects[io_u->fd];
	const struct op *op = &io_u->op;

	if (op->kind == OP_READ) {
		const uint64_t bytes =
			min_u64(op->bytes, sub_saturating(object->bytes, op->offset));

		memcpy(io_u->buf, object->data + min_u64(op->offset, OBJECT_BYTES), bytes);
		return (int64_t)bytes;
	}
	if (op->kind != OP_WRITE && op->kind != OP_TRIM)
		return 0;
	if (op->offset + op->bytes > OBJECT_BYTES)
		return -ENOSPC;
	if (op->kind == OP_WRITE)
		memcpy(object->data + op->offset, io_u->buf, op->bytes);
	else
		memset(object->data + op->offset, 0, op->bytes);
	object->bytes = max_u64(object->bytes, op->offset + op->bytes);
	return (int64_t)op->bytes;
}

/* Like any storage, it never mixes two writes within a sector. */
static int64_t transfer(void *queue, struct io_u *io_u)
{
	int64_t result;

	(void)queue;
	pthread_mutex_lock(&store->lock);
	result = copy(io_u);
	pthread_mutex_unlock(&store->lock);
	return result;
}

/* The job's own I/Os meet the fault. Layout does not. */
static int64_t memory_execute(void *queue, struct io_u *io_u)
{
	static _Atomic unsigned reads;
	const struct memory_config *own = queue;
	struct io_u done = *io_u;
	int64_t result;

	if (own->fault_offset - done.op.offset >= done.op.bytes)
		return transfer(NULL, io_u);
	if (own->fault == FAULT_UNREAD && done.op.kind == OP_READ && reads++)
		return (int64_t)done.op.bytes;
	if (done.op.kind != OP_WRITE)
		return transfer(NULL, io_u);
	if (own->fault == FAULT_ERROR)
		return -EIO;
	if (own->fault == FAULT_DROP)
		return (int64_t)done.op.bytes;
	if (own->fault == FAULT_MISDIRECT)
		done.op.offset = 0;
	result = transfer(NULL, &done);
	if (own->fault == FAULT_FLIP && result > 0)
		store->objects[done.fd].data[own->fault_offset] ^= 1;
	return result;
}

static int memory_create_queue(void **queue, const struct engine_params *params, struct error *err)
{
	(void)err;
	*queue = (void *)params->config;
	return 0;
}

static int memory_check(void *config, struct engine_setup *setup, struct error *err)
{
	const struct memory_config *own = config;

	setup->blamed_option = "memory_device";
	return own->device && !own->preset_bytes
		       ? fail(err, EINVAL, "a device needs a size: set memory_preset")
		       : 0;
}

static const char *memory_explain(const void *config, int code)
{
	(void)config;
	return code == EIO ? " (memory_fault asked for this)" : NULL;
}

static const struct engine_option memory_options[] = {
	ENGINE_OPTION(memory_config, "memory_fault", CHOICE, fault, "What befalls one I/O",
		      .fallback = "none", .ours = true,
		      CHOICES({ "none", FAULT_NONE }, { "flip", FAULT_FLIP },
			      { "drop", FAULT_DROP }, { "misdirect", FAULT_MISDIRECT },
			      { "error", FAULT_ERROR }, { "unread", FAULT_UNREAD })),
	ENGINE_OPTION(memory_config, "memory_fault_offset", NUMBER, fault_offset,
		      "A byte of that I/O", .ours = true),
	ENGINE_OPTION(memory_config, "memory_preset", NUMBER, preset_bytes,
		      "The size of objects that exist already", .max = OBJECT_BYTES, .ours = true),
	ENGINE_OPTION(memory_config, "memory_device", TEXT, device,
		      "The block device that the objects are said to be", .ours = true),
	{ 0 },
};

static const struct target_ops memory_target = {
	.probe = memory_probe,
	.create = memory_create,
	.remove = memory_remove,
	.open = memory_open,
	.close = memory_close,
	.execute = transfer,
	.truncate = memory_truncate,
	.sync = memory_sync,
};

static const struct ioengine memory_engine = {
	.name = "memory",
	.summary = "objects in memory, for tests",
	.ops = OPS_READ_WRITE,
	.target = &memory_target,
	.options = memory_options,
	.config_bytes = sizeof(struct memory_config),
	.check = memory_check,
	.explain = memory_explain,
	.create = memory_create_queue,
	.execute = memory_execute,
};

__attribute__((constructor(ENGINE_REGISTRATION_PRIORITY))) static void register_engine(void)
{
	pthread_mutexattr_t shared;

	store = mmap(NULL, sizeof(*store), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1,
		     0);
	if (store == MAP_FAILED)
		abort();
	pthread_mutexattr_init(&shared);
	pthread_mutexattr_setpshared(&shared, PTHREAD_PROCESS_SHARED);
	pthread_mutex_init(&store->lock, &shared);
	ioengine_register(&memory_engine);
}
