/* The operations of file_ops, each on a whole object. */
#ifndef BRIO_ENGINES_HTTP_OBJECTS_H
#define BRIO_ENGINES_HTTP_OBJECTS_H

#include "engines/http/queue.h"

#define OBJECT_OPS                                                                                 \
	(1U << FILE_CREATE | 1U << FILE_OVERWRITE | 1U << FILE_READ | 1U << FILE_STAT |            \
	 1U << FILE_LIST | 1U << FILE_DELETE)

void object_start(struct operation *operation);

#endif
