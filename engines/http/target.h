/* What the core does on the server outside the measured operations. */
#ifndef BRIO_ENGINES_HTTP_TARGET_H
#define BRIO_ENGINES_HTTP_TARGET_H

#include "ioengine.h"

/* For a job on blocks, and for one with file_ops. */
extern const struct target_ops http_block_target, http_tree_target;

#endif
