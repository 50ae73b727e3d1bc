/* Saved reports in files and folders. */
#include <dirent.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "report/saved/saved.h"

#define MOST_FILE_MIB 512

/* To its end, since a pipe has no size. */
static int read_all(struct pool *pool, int fd, char **text, size_t *bytes, struct error *err)
{
	size_t room = 0;

	for (ssize_t got = 1; got; *bytes += (size_t)got) {
		if (*bytes >= MOST_FILE_MIB * MIB)
			return fail(err, EFBIG, "it has %d MiB or more, too much for a result",
				    MOST_FILE_MIB);
		*text = pool_grow(pool, *text, *bytes, &room, 1);
		got = read(fd, *text + *bytes, room - *bytes);
		if (got < 0)
			return fail_errno(err, errno, "cannot read it");
	}
	return 0;
}

static int read_file(struct pool *pool, const char *path, saved_list *list, struct error *err)
{
	struct saved saved = { .path = pool_strdup(pool, path) };
	struct pool scratch = { 0 };
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	size_t bytes = 0;
	char *text = NULL;
	bool failed;

	if (fd < 0)
		return fail_errno(err, errno, "cannot open %s", path);
	failed = read_all(&scratch, fd, &text, &bytes, err) ||
		 saved_parse(pool, text, bytes, &saved, err);
	close(fd);
	pool_free(&scratch);
	if (failed)
		return fail_within(err, "%s: ", path);
	*vec_push(pool, list) = saved;
	return 0;
}

static int has_json_name(const struct dirent *entry)
{
	const char *dot = strrchr(entry->d_name, '.');

	return entry->d_name[0] != '.' && dot && !strcasecmp(dot, ".json");
}

static int read_folder(struct pool *pool, const char *path, saved_list *list, struct error *err)
{
	const char *slash = path[strlen(path) - 1] == '/' ? "" : "/";
	const size_t known = list->count;
	struct dirent **entries;
	int count = scandir(path, &entries, has_json_name, versionsort), status = 0;

	if (count < 0)
		return fail_errno(err, errno, "cannot list %s", path);
	for (int i = 0; i < count; i++) {
		const char *file = pool_printf(pool, "%s%s%s", path, slash, entries[i]->d_name);
		struct stat info;

		if (!status && (stat(file, &info) || S_ISREG(info.st_mode)))
			status = read_file(pool, file, list, err);
		free(entries[i]);
	}
	free(entries);
	if (!status && list->count == known)
		return fail(err, ENOENT, "%s: the folder has no .json file", path);
	return status;
}

int saved_read(struct pool *pool, const char *path, saved_list *list, struct error *err)
{
	struct stat info;

	if (stat(path, &info))
		return fail_errno(err, errno, "cannot open %s", path);
	if (S_ISBLK(info.st_mode))
		return fail(err, EINVAL, "%s: it is a block device, not a saved result", path);
	return (S_ISDIR(info.st_mode) ? read_folder : read_file)(pool, path, list, err);
}
