/* Finds and opens the shared object of an engine. Each is opened once, and never closed. */
#include "engines/loader.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "engines/external.h"
#include "lib/spelling.h"

#define EXTERNAL "external:"
#define ENTRY "brio_ioengine"
#define IS_FIOS "%s is a plugin for fio, which brio cannot load; port it to <brio/ioengine.h>"

#ifndef LINKED_STATICALLY
#define LINKED_STATICALLY 0
#endif

bool ioengine_is_external(const char *name)
{
	return !strncmp(name, EXTERNAL, strlen(EXTERNAL)) || strchr(name, '/') ||
	       !strcmp(strrchr(name, '.') ?: "", ".so");
}

/* Beside the program, as it is built, or in lib/brio, as it is installed. */
static bool find_own(const struct ioengine *stand_in, char path[PATH_MAX])
{
	static const char *const places[] = { "", "../lib/brio/" };
	char program[PATH_MAX] = "", folder[PATH_MAX];

	if (readlink("/proc/self/exe", program, sizeof(program) - 1) < 0)
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(places); i++)
		if (snprintf(path, PATH_MAX, "%s%sbrio-%s.so", folder_of(program, folder),
			     places[i], stand_in->name) < PATH_MAX &&
		    !access(path, F_OK))
			return true;
	return false;
}

bool ioengine_is_installed(const struct ioengine *engine)
{
	char path[PATH_MAX];

	return !engine->packages || (!LINKED_STATICALLY && find_own(engine, path));
}

/* For an object that does not load: a plugin for fio lacks fio's functions here. */
static bool has_fios_names(const char *path, size_t bytes)
{
	const int fd = open(path, O_RDONLY | O_CLOEXEC);
	void *image;
	bool has_them;

	if (fd < 0)
		return false;
	image = mmap(NULL, bytes, PROT_READ, MAP_PRIVATE, fd, 0);
	close(fd);
	if (image == MAP_FAILED)
		return false;
	has_them = memmem(image, bytes, "ioengine", sizeof("ioengine")) &&
		   !memmem(image, bytes, ENTRY, sizeof(ENTRY));
	munmap(image, bytes);
	return has_them;
}

static int open_engine(const char *path, const struct ioengine **engine, struct error *err)
{
	const struct brio_ioengine *entry;
	struct stat status;
	void *object;

	if (stat(path, &status))
		return fail_errno(err, errno, "cannot open %s", path);
	if (!S_ISREG(status.st_mode))
		return fail(err, ENOEXEC, "%s is not a shared object", path);
	/* RTLD_NOW fails on a missing function before any constructor can call it. */
	object = dlopen(path, RTLD_NOW);
	if (!object) {
		const char *cause = dlerror();

		if (strstr(cause, "undefined symbol") &&
		    has_fios_names(path, (size_t)status.st_size))
			return fail(err, ENOEXEC, IS_FIOS, path);
		return fail(err, ENOEXEC, "cannot load the engine: %s", cause);
	}
	entry = dlsym(object, ENTRY);
	if (!entry && (dlsym(object, "ioengine") || dlsym(object, "get_ioengine")))
		return fail(err, ENOEXEC, IS_FIOS, path);
	if (!entry)
		return fail(err, ENOEXEC,
			    "%s is not an engine for brio, which names itself with BRIO_ENGINE()",
			    path);
	if (entry->version != BRIO_ENGINE_VERSION)
		return fail(
			err, ENOEXEC,
			"%s was built for version %u of the engine interface, and this brio has version %u; build it again",
			path, entry->version, BRIO_ENGINE_VERSION);
	*engine = entry->engine;
	return 0;
}

static const struct ioengine *load_own(const struct ioengine *stand_in, struct error *err)
{
	const struct ioengine *engine;
	char path[PATH_MAX];

	if (find_own(stand_in, path))
		return open_engine(path, &engine, err) ? NULL : engine;
	error_format(
		err, ENOTSUP,
		"brio-%s.so is neither beside brio nor in its lib/brio; install the package brio-%s, or install %s and build again",
		stand_in->name, stand_in->name, stand_in->packages);
	return NULL;
}

static const struct ioengine *load_external(const char *name, struct error *err)
{
	const struct ioengine *engine;
	char path[PATH_MAX];

	name += strncmp(name, EXTERNAL, strlen(EXTERNAL)) ? 0 : strlen(EXTERNAL);
	if (!*name) {
		error_format(err, EINVAL, "a path is missing, as in external:./engine.so");
		return NULL;
	}
	/* Without a slash, dlopen() would search the libraries' folders. */
	snprintf(path, sizeof(path), "%s%s", strchr(name, '/') ? "" : "./", name);
	return open_engine(path, &engine, err) ? NULL : external_register(engine, err);
}

const struct ioengine *ioengine_load(const char *name, struct error *err)
{
	const struct ioengine *engine = ioengine_find(name);
	struct spelling spelling = { .typed = name };

	if (engine && !engine->packages)
		return engine;
	if (engine || ioengine_is_external(name)) {
		if (!LINKED_STATICALLY)
			return engine ? load_own(engine, err) : load_external(name, err);
		error_format(err, ENOTSUP,
			     "this engine is a shared object, which a static brio cannot load");
		return NULL;
	}
	for (const struct ioengine *const *other = ioengines; *other; other++)
		spelling_consider(&spelling, (*other)->name, *other);
	if (spelling_meant(&spelling))
		error_format(err, EINVAL, "brio has no such engine; did you mean %s?",
			     spelling_meant(&spelling));
	else
		error_format(err, EINVAL,
			     "brio has no such engine; --enghelp lists those that it has");
	return NULL;
}
