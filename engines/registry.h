/* The engines, as the core sees them. */
#ifndef BRIO_ENGINES_REGISTRY_H
#define BRIO_ENGINES_REGISTRY_H

#include "ioengine.h"
#include "sys/target.h"

#define MOST_ENGINES 64

/* Every engine, then NULL. */
extern const struct ioengine *ioengines[];

/* Adds one. An engine that is linked in calls it from a constructor of this priority. */
#define ENGINE_REGISTRATION_PRIORITY 101
void ioengine_register(const struct ioengine *engine);

/* The default for filename=-, which may be a pipe. */
extern const struct ioengine *const stream_engine;

/* By name or alias, in any letter case. NULL if there is none. It may be a stand-in (loader.h). */
const struct ioengine *ioengine_find(const char *name);

/* The engine that makes these operations of file_ops when a job names this one, or NULL. */
const struct ioengine *ioengine_for_file_ops(const struct ioengine *engine, unsigned file_ops);

/* For blocking calls beside its queue. */
static inline const struct ioengine *engine_without_queue(const struct ioengine *engine)
{
	return engine->execute ? engine : engine->in_threads;
}

static inline const struct target_ops *engine_target(const struct ioengine *engine)
{
	return engine->target ? engine->target : &posix_target;
}

static inline bool engine_is_remote(const struct ioengine *engine)
{
	return engine_target(engine)->connect;
}

static inline bool engine_has_targets(const struct ioengine *engine)
{
	return !(engine->flags & ENGINE_NO_FILES) || (engine->flags & ENGINE_ON_PATHS);
}

/* Its I/O goes to files and devices that this machine's kernel knows. */
static inline bool engine_opens_local_files(const struct ioengine *engine)
{
	return (!(engine->flags & ENGINE_NO_FILES) || (engine->flags & ENGINE_WHOLE_FILES)) &&
	       !engine->target;
}

/* The same, or it goes to their drives by another way than the block layer and the page cache. */
static inline bool engine_uses_local_storage(const struct ioengine *engine)
{
	return engine_opens_local_files(engine) || (engine->flags & ENGINE_PASSTHROUGH);
}

#endif
