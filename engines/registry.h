/* The engines, as the core sees them. */
#ifndef BRIO_ENGINES_REGISTRY_H
#define BRIO_ENGINES_REGISTRY_H

#include "ioengine.h"

#define MOST_ENGINES 64

/* Every engine, then NULL. */
extern const struct ioengine *ioengines[];

/* The default for filename=-, which may be a pipe. */
extern const struct ioengine *const stream_engine;

/* By name or alias, in any letter case. NULL if there is none. */
const struct ioengine *ioengine_find(const char *name);

static inline const struct target_ops *engine_target(const struct ioengine *engine)
{
	return engine->target ? engine->target : &posix_target;
}

static inline bool engine_has_targets(const struct ioengine *engine)
{
	return !(engine->flags & ENGINE_NO_FILES) || (engine->flags & ENGINE_ON_PATHS);
}

/* Its I/O goes to files and devices that this machine's kernel knows. */
static inline bool engine_opens_local_files(const struct ioengine *engine)
{
	return !(engine->flags & ENGINE_NO_FILES) && !engine->target;
}

#endif
