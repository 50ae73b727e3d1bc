/* Makes and removes scratch files. */
#include "sys/scratch.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define MOST_OPEN_FOLDERS 32

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
	(void)status, (void)kind, (void)place;
	(void)remove(path);
	return 0;
}

static void remove_by_prefix(const char *prefix)
{
	const char *name = strrchr(prefix, '/') + 1;
	struct pool pool = { 0 };
	const char *folder = pool_strndup(&pool, prefix, (size_t)(name - prefix));
	DIR *listing = opendir(folder);
	char path[PATH_MAX];

	for (const struct dirent *entry; listing && (entry = readdir(listing));)
		if (!strncmp(entry->d_name, name, strlen(name)) &&
		    snprintf(path, sizeof(path), "%s%s", folder, entry->d_name) < PATH_MAX)
			nftw(path, remove_entry, MOST_OPEN_FOLDERS,
			     FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
	if (listing)
		closedir(listing);
	pool_free(&pool);
}

const char *scratch_folder(void)
{
	const char *folder = getenv("TMPDIR");

	return folder && *folder ? folder : "/var/tmp";
}

int scratch_open_nameless(void)
{
	char name[PATH_MAX];
	int fd;

	snprintf(name, sizeof(name), "%s/brio-trace-XXXXXX", scratch_folder());
	fd = mkostemp(name, O_CLOEXEC);
	if (fd < 0 || !unlink(name))
		return fd;
	close(fd);
	return -1;
}

void scratch_remove(const struct scratch *scratch)
{
	if (!scratch)
		return;
	vec_for_each(path, &scratch->files)
		(void)remove(*path);
	if (scratch->prefix)
		remove_by_prefix(scratch->prefix);
}

/* Its own session keeps a signal to the caller's process group from ending it. */
static _Noreturn void start_remover(const struct scratch *scratch, const int ends[2])
{
	pid_t pid;
	char byte;

	setsid();
	pid = fork();
	if (pid)
		_exit(pid < 0 ? errno : 0);
	close(ends[1]);
	if (!read(ends[0], &byte, 1))
		scratch_remove(scratch);
	_exit(0);
}

/* The pipe's writing end stays open for as long as the process lives. */
int scratch_remove_at_exit(const struct scratch *scratch, struct error *err)
{
	const struct scratch own = *scratch; /* the caller's may lie in shared memory, and change */
	int ends[2], status = 0, code;
	pid_t pid;

	if (pipe2(ends, O_CLOEXEC))
		return fail_errno(err, errno, "cannot make a pipe");
	pid = fork();
	if (!pid)
		start_remover(&own, ends);
	code = pid < 0 ? errno : 0;
	close(ends[0]);
	if (!code && waitpid(pid, &status, 0) > 0)
		code = WEXITSTATUS(status);
	return code ? fail_errno(err, code, "cannot start the process that removes scratch files")
		    : 0;
}
