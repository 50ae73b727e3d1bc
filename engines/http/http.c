/* Objects on an S3, WebDAV or Swift server: one engine for blocks, and one for file_ops. */
#include "engines/http/blocks.h"
#include "engines/http/check.h"
#include "engines/http/objects.h"
#include "engines/http/target.h"

static int create_for_blocks(void **queue, const struct engine_params *params, struct error *err)
{
	(void)err;
	*queue = queue_new(params->config, params, params->depth, block_start);
	return 0;
}

static int create_for_file_ops(void **queue, const struct engine_params *params, struct error *err)
{
	(void)err;
	*queue = queue_new(params->config, params, params->depth, object_start);
	return 0;
}

static int64_t execute_file_op(void *queue, struct io_u *io_u)
{
	if (!queue)
		return http_tree_target.execute(NULL, io_u);
	queue_run(queue, &io_u, 1);
	return io_u->result;
}

static const struct ioengine tree_engine = {
	.name = "http",
	.flags = ENGINE_NO_FILES | ENGINE_WHOLE_FILES,
	.ops = OPS_READ_WRITE,
	.file_ops = OBJECT_OPS,
	.target = &http_tree_target,
	.options = http_options,
	.config_bytes = sizeof(struct http_config),
	.check = check_for_file_ops,
	.create = create_for_file_ops,
	.destroy = queue_destroy,
	.execute = execute_file_op,
	.submit = queue_submit,
	.reap = queue_reap,
};

static const struct ioengine block_engine = {
	.name = "http",
	.ops = OPS_DATA,
	.for_file_ops = &tree_engine,
	.target = &http_block_target,
	.options = http_options,
	.config_bytes = sizeof(struct http_config),
	.check = check_for_blocks,
	.create = create_for_blocks,
	.destroy = queue_destroy,
	.submit = queue_submit,
	.reap = queue_reap,
};

BRIO_ENGINE(block_engine);
