/* Checks an external engine's declarations, and fills in what it may leave out. */
#include "engines/external.h"

#include <errno.h>
#include <string.h>

#include "engines/registry.h"

#define MOST_COPIES 16
#define LONGEST_NAME 24

static struct copy {
	const struct ioengine *original;
	struct ioengine engine;
	struct target_ops target;
} copies[MOST_COPIES];
static size_t copy_count;

static int cannot_create(const void *config, const char *path, const struct growth *growth,
			 struct error *err)
{
	(void)config;
	if (growth->from == growth->to)
		return 0;
	return fail(err, ENOTSUP, "cannot create or extend %s: the engine's target has no create()",
		    path);
}

static int cannot_remove(const void *config, const char *path)
{
	(void)config;
	(void)path;
	return ENOTSUP;
}

static int cannot_truncate(int handle, uint64_t bytes)
{
	(void)handle;
	(void)bytes;
	return ENOTSUP;
}

static int cannot_sync(int handle, bool whole_file_system)
{
	(void)handle;
	(void)whole_file_system;
	return ENOTSUP;
}

static int cannot_list(const void *config, const char *path, const char *prefix,
		       void (*found)(void *context, const char *name, bool is_folder),
		       void *context, struct error *err)
{
	(void)config;
	(void)prefix;
	(void)found;
	(void)context;
	return fail(err, ENOTSUP, "cannot list %s: the engine's target has no list()", path);
}

static bool is_name(const char *name)
{
	return name && *name && !name[strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789_-")];
}

static size_t field_bytes(enum engine_value type)
{
	if (type == ENGINE_BOOLEAN || type == ENGINE_FLAG)
		return sizeof(bool);
	return type == ENGINE_CHOICE ? sizeof(unsigned) : sizeof(uint64_t);
}

static int check_options(const struct ioengine *engine, struct error *err)
{
	for (const struct engine_option *o = engine->options; o && o->name; o++) {
		if (!is_name(o->name))
			return fail(err, EINVAL,
				    "the option '%s' needs a name of a-z, 0-9, _ and -", o->name);
		if (o->field + field_bytes(o->type) > engine->config_bytes)
			return fail(err, EINVAL, "the option %s lies past config_bytes", o->name);
		if (o->type == ENGINE_CHOICE && !o->choices)
			return fail(err, EINVAL, "the option %s needs CHOICES()", o->name);
	}
	return 0;
}

static int check_engine(const struct ioengine *engine, struct error *err)
{
	const struct target_ops *target = engine->target;

	if (!is_name(engine->name) || strlen(engine->name) > LONGEST_NAME)
		return fail(err, EINVAL, "the engine needs a name of up to %d of a-z, 0-9, _ and -",
			    LONGEST_NAME);
	if (engine->submit ? !engine->reap : !engine->execute)
		return fail(err, EINVAL, "the engine needs execute(), or submit() and reap()");
	if (!engine->ops && !engine->file_ops)
		return fail(err, EINVAL, "the engine takes no operation: set its ops");
	if (target && !(target->probe && target->open && target->close && target->execute))
		return fail(err, EINVAL,
			    "the engine's target needs probe(), open(), close() and execute()");
	return check_options(engine, err);
}

static const struct ioengine *copy_of(const struct ioengine *engine)
{
	for (const struct copy *copy = copies; copy < copies + copy_count; copy++)
		if (copy->original == engine)
			return &copy->engine;
	return NULL;
}

/* Replaces the engine, and those that stand in for it, with their copies. */
static int complete(const struct ioengine **engine, struct error *err)
{
	struct copy *copy = copies + copy_count;

	if (!*engine || copy_of(*engine)) {
		*engine = copy_of(*engine);
		return 0;
	}
	if (check_engine(*engine, err))
		return -1;
	if (copy_count == MOST_COPIES)
		return fail(err, E2BIG, "a command may load at most %d external engines",
			    MOST_COPIES);
	copy_count++;
	*copy = (struct copy){ .original = *engine, .engine = **engine };
	*engine = &copy->engine;
	copy->engine.summary = copy->engine.summary ?: "an external engine";
	copy->engine.packages = NULL;
	if (copy->engine.target) {
		copy->target = *copy->engine.target;
		copy->engine.target = &copy->target;
		copy->target.create = copy->target.create ?: cannot_create;
		copy->target.remove = copy->target.remove ?: cannot_remove;
		copy->target.truncate = copy->target.truncate ?: cannot_truncate;
		copy->target.sync = copy->target.sync ?: cannot_sync;
		copy->target.list = copy->target.list ?: cannot_list;
	}
	if (!complete(&copy->engine.for_file_ops, err) && !complete(&copy->engine.in_threads, err))
		return 0;
	copy_count = (size_t)(copy - copies);
	return -1;
}

const struct ioengine *external_register(const struct ioengine *engine, struct error *err)
{
	const struct ioengine *namesake;

	if (complete(&engine, err))
		return NULL;
	namesake = ioengine_find(engine->name);
	if (!namesake)
		ioengine_register(engine);
	if (!namesake || namesake == engine)
		return engine;
	error_format(err, EEXIST, "the engine is called %s, as another is", engine->name);
	return NULL;
}
