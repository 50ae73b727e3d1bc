/* pread and pwrite: the default engine. */
#include "engines/common.h"

const struct ioengine psync_engine = {
	.name = "psync",
	.summary = "pread and pwrite",
	.flags = ENGINE_NEEDS_OFFSETS,
	.ops = OPS_READ_WRITE,
	.execute = execute_plain,
};
