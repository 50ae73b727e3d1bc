/* Runs a target. The linker's --wrap sends the calls that would reach outside it here. */
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "t/fuzz/fuzz.h"

static struct offer {
	const char *name, *data;
	size_t bytes;
} offers[4];
static size_t offer_count;
static bool offers_logs;
static _Thread_local bool is_confined;

void broken(const char *condition, const char *format, ...)
{
	va_list args;

	is_confined = false;
	/* A target may have taken the stream over. */
	dprintf(STDERR_FILENO, "broken property: %s: ", condition);
	va_start(args, format);
	vdprintf(STDERR_FILENO, format, args);
	va_end(args);
	dprintf(STDERR_FILENO, "\n");
	abort();
}

bool refused(int status, struct error *err)
{
	must(!status || (err->code && *err->text), "a refusal has no message");
	*err = (struct error){ 0 };
	return status;
}

void offer_file(const char *name, const char *data, size_t bytes)
{
	must(offer_count < ARRAY_SIZE(offers), "%s is one file too many", name);
	offers[offer_count++] = (struct offer){ name, data, bytes };
}

void offer_logs(void)
{
	offers_logs = true;
}

static const struct offer *find_offer(const char *path)
{
	for (const struct offer *offer = offers; offer < offers + offer_count; offer++)
		if (!strcmp(offer->name, path))
			return offer;
	errno = ENOENT;
	return NULL;
}

bool fuzz_confined(const void *input, size_t bytes)
{
	struct pool pool = { 0 };
	char *copy = pool_new(&pool, char, bytes + 1);
	bool accepted;

	if (bytes)
		memcpy(copy, input, bytes);
	offer_count = 0;
	offers_logs = false;
	is_confined = true;
	accepted = fuzz_one(&pool, copy, bytes);
	is_confined = false;
	pool_free(&pool);
	return accepted;
}

/* The linker chooses these names. NOLINTBEGIN(*-reserved-identifier,cert-dcl*) */
#define WRAP(type, name, ...)                                                                      \
	type __real_##name(__VA_ARGS__);                                                           \
	type __wrap_##name(__VA_ARGS__);                                                           \
	type __wrap_##name(__VA_ARGS__)

WRAP(FILE *, fopen64, const char *path, const char *mode)
{
	const struct offer *offer;

	if (!is_confined)
		return __real_fopen64(path, mode);
	must(*mode == 'r', "a parser writes %s", path);
	offer = find_offer(path);
	return offer ? fmemopen((void *)offer->data, offer->bytes, "r") : NULL;
}

WRAP(int, stat64, const char *path, struct stat *status)
{
	const struct offer *offer;

	if (!is_confined)
		return __real_stat64(path, status);
	offer = find_offer(path);
	if (offer)
		*status = (struct stat){ .st_ino = (ino_t)(offer - offers), .st_mode = S_IFREG };
	return offer ? 0 : -1;
}

WRAP(int, access, const char *path, int mode)
{
	if (!is_confined)
		return __real_access(path, mode);
	return find_offer(path) ? 0 : -1;
}

WRAP(int, open64, const char *path, int flags, int mode)
{
	if (is_confined && offers_logs && !strchr(path, '/') && strstr(path, ".log."))
		return __real_open64("/dev/null", O_WRONLY | O_CLOEXEC, 0);
	must(!is_confined, "a parser opens %s", path);
	return __real_open64(path, flags, mode);
}

WRAP(int, fork, void)
{
	must(!is_confined, "a parser starts a process");
	return __real_fork();
}

WRAP(char *, getenv, const char *name)
{
	static char value[] = "4k";

	if (!is_confined)
		return __real_getenv(name);
	return strcmp(name, "SET") ? NULL : value;
}
/* NOLINTEND(*-reserved-identifier,cert-dcl*) */
