/*
 * An external engine with the least that a target can have: it reads zeros and drops writes. Tests
 * build it against the installed header, and break it through these macros.
 */
#include <string.h>

#include "ioengine.h"

#ifndef NAME
#define NAME "sparse"
#endif
#ifndef OPTION
#define OPTION "sparse_size"
#endif
#ifndef CONFIG_BYTES
#define CONFIG_BYTES sizeof(struct sparse_config)
#endif
#ifndef CLOSE
#define CLOSE close_target
#endif
#ifndef EXECUTE
#define EXECUTE execute
#endif

struct sparse_config {
	uint64_t bytes;
};

static int probe(const void *config, const char *path, struct target *target, struct error *err)
{
	const uint64_t bytes = ((const struct sparse_config *)config)->bytes;

	(void)err;
	*target = (struct target){ .kind = bytes ? TARGET_FILE : TARGET_MISSING,
				   .identity = text_hash(path),
				   .bytes = bytes };
	return 0;
}

static int open_target(const void *config, const char *path, const struct open_request *request,
		       struct error *err)
{
	(void)config;
	(void)path;
	(void)request;
	(void)err;
	return 0;
}

static int close_target(int handle)
{
	return handle;
}

static int64_t execute(void *queue, struct io_u *io_u)
{
	(void)queue;
	if (io_u->op.kind == OP_READ)
		memset(io_u->buf, 0, io_u->op.bytes);
	return (int64_t)io_u->op.bytes;
}

static const struct engine_option options[] = {
	ENGINE_OPTION(sparse_config, OPTION, NUMBER, bytes,
		      "The target's size; 0 if it is missing"),
	{ 0 },
};

static const struct target_ops target = {
	.probe = probe, .open = open_target, .close = CLOSE, .execute = execute
};

static const struct ioengine sparse_engine = {
	.name = NAME,
	.ops = OPS_READ_WRITE,
	.target = &target,
	.options = options,
	.config_bytes = CONFIG_BYTES,
	.execute = EXECUTE,
};

BRIO_ENGINE(sparse_engine);
