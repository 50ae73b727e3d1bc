/* Finds and opens the shared object of an engine. Each is opened once, and never closed. */
#include "engines/loader.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define EXTERNAL "external:"
#define ENTRY "brio_ioengine"

bool ioengine_is_external(const char *name)
{
	return !strncmp(name, EXTERNAL, strlen(EXTERNAL)) || strchr(name, '/');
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

	return !engine->packages || find_own(engine, path);
}

/* Opening fio's plugin would run its constructor, which calls fio. So its names are read first. */
static int check_maker(const char *path, struct error *err)
{
	const int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	bool is_ours = false, is_fios = false;
	struct stat status;
	void *image;

	if (fd < 0)
		return fail_errno(err, errno, "cannot open %s", path);
	image = fstat(fd, &status)
			? MAP_FAILED
			: mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
	close(fd);
	if (image != MAP_FAILED) {
		is_ours = memmem(image, (size_t)status.st_size, ENTRY, sizeof(ENTRY));
		is_fios = memmem(image, (size_t)status.st_size, "ioengine", strlen("ioengine"));
		munmap(image, (size_t)status.st_size);
	}
	if (is_ours)
		return 0;
	return fail(
		err, ENOEXEC,
		is_fios ? "%s is a plugin for fio, which brio cannot load; port it to <brio/ioengine.h>"
			: "%s is not an engine for brio, which names itself with BRIO_ENGINE()",
		path);
}

static const struct ioengine *open_engine(const char *path, struct error *err)
{
	void *object = dlopen(path, RTLD_NOW);
	const struct brio_ioengine *entry = object ? dlsym(object, ENTRY) : NULL;

	if (!entry)
		error_format(err, ENOEXEC, "cannot load %s",
			     dlerror() ?: "an engine into a static brio");
	else if (entry->version != BRIO_ENGINE_VERSION)
		error_format(
			err, ENOEXEC,
			"%s was built for version %u of the engine interface, and this brio has version %u; build it again",
			path, entry->version, BRIO_ENGINE_VERSION);
	else
		return entry->engine;
	return NULL;
}

static const struct ioengine *load_own(const struct ioengine *stand_in, struct error *err)
{
	char path[PATH_MAX];

	if (find_own(stand_in, path))
		return open_engine(path, err);
	error_format(
		err, ENOTSUP,
		"brio-%s.so is neither beside brio nor in its lib/brio; install the package brio-%s, or install %s and build again",
		stand_in->name, stand_in->name, stand_in->packages);
	return NULL;
}

static const struct ioengine *load_external(const char *name, struct error *err)
{
	const struct ioengine *engine, *namesake;
	char path[PATH_MAX];

	name += strncmp(name, EXTERNAL, strlen(EXTERNAL)) ? 0 : strlen(EXTERNAL);
	/* Without a slash, dlopen() would search the libraries' folders. */
	snprintf(path, sizeof(path), "%s%s", strchr(name, '/') ? "" : "./", name);
	engine = check_maker(path, err) ? NULL : open_engine(path, err);
	if (!engine)
		return NULL;
	if (!engine->name || !(engine->execute || (engine->submit && engine->reap))) {
		error_format(
			err, EINVAL,
			"the engine in %s needs a name, and execute() or else submit() and reap()",
			path);
		return NULL;
	}
	namesake = ioengine_find(engine->name);
	if (!namesake)
		ioengine_register(engine);
	if (!namesake || namesake == engine)
		return engine;
	error_format(err, EEXIST, "the engine in %s is called %s, as another is", path,
		     engine->name);
	return NULL;
}

const struct ioengine *ioengine_load(const char *name, struct error *err)
{
	const struct ioengine *engine = ioengine_find(name);

	if (ioengine_is_external(name))
		return load_external(name, err);
	if (engine)
		return engine->packages ? load_own(engine, err) : engine;
	for (const struct ioengine *const *other = ioengines; *other; other++) {
		if (text_distance((*other)->name, name) == 1) {
			error_format(err, EINVAL, "brio has no such engine; did you mean %s?",
				     (*other)->name);
			return NULL;
		}
	}
	error_format(err, EINVAL, "brio has no such engine; --enghelp lists those that it has");
	return NULL;
}
