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

/* They are up to half of a result, and parsing is most of a trend's time. */
static const char *const details[] = { "\"progress\"", "\"heat_maps\"", "\"slowest\"" };

/* Just inside the next object or array that has this key, or the end. */
static const char *inside_member(const char *from, const char *end, const char *key)
{
	while ((from = memmem(from, (size_t)(end - from), key, strlen(key)))) {
		bool has_colon = false;

		for (from += strlen(key); from < end && (*from == ' ' || *from == ':'); from++)
			has_colon |= *from == ':';
		if (has_colon && from < end && (*from == '[' || *from == '{'))
			return from + 1;
	}
	return end;
}

/*
 * Removes all but the line ends from each object or array that has this key, and returns the bytes
 * that are left.
 */
static size_t empty_members(char *text, size_t bytes, const char *key)
{
	const char *from = text, *const end = text + bytes;
	char *to = text;

	while (from < end) {
		const size_t kept = (size_t)(inside_member(from, end, key) - from);
		bool is_in_string = false;

		to = (char *)memmove(to, from, kept) + kept;
		from += kept;
		for (int depth = 1; from < end; from++) {
			if (*from == '\n')
				*to++ = '\n';
			else if (*from == '"')
				is_in_string = !is_in_string;
			else if (is_in_string)
				from += *from == '\\' && from + 1 < end;
			else if (*from == '[' || *from == '{')
				depth++;
			else if ((*from == ']' || *from == '}') && !--depth)
				break;
		}
	}
	return (size_t)(to - text);
}

int saved_read_file(struct pool *pool, const char *path, bool only_figures, struct saved *saved,
		    struct error *err)
{
	struct pool scratch = { 0 };
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	size_t bytes = 0;
	char *text = NULL;
	bool failed;

	if (fd < 0)
		return fail_errno(err, errno, "cannot open it");
	saved->path = path;
	failed = read_all(&scratch, fd, &text, &bytes, err);
	for (size_t i = 0; !failed && only_figures && i < ARRAY_SIZE(details); i++)
		bytes = empty_members(text, bytes, details[i]);
	failed = failed || saved_parse(pool, text, bytes, saved, err);
	close(fd);
	pool_free(&scratch);
	return failed ? -1 : 0;
}

static int has_json_name(const struct dirent *entry)
{
	const char *dot = strrchr(entry->d_name, '.');

	return entry->d_name[0] != '.' && dot && !strcasecmp(dot, ".json");
}

static int list_folder(struct pool *pool, const char *path, text_list *paths, struct error *err)
{
	const char *slash = path[strlen(path) - 1] == '/' ? "" : "/";
	const size_t known = paths->count;
	struct dirent **entries;
	int count = scandir(path, &entries, has_json_name, versionsort);

	if (count < 0)
		return fail_errno(err, errno, "cannot list %s", path);
	for (int i = 0; i < count; i++) {
		char *file = pool_printf(pool, "%s%s%s", path, slash, entries[i]->d_name);
		struct stat info;

		if (stat(file, &info) || S_ISREG(info.st_mode))
			*vec_push(pool, paths) = file;
		free(entries[i]);
	}
	free(entries);
	if (paths->count == known)
		return fail(err, ENOENT, "%s: the directory has no .json file", path);
	return 0;
}

int saved_find(struct pool *pool, const char *path, text_list *paths, struct error *err)
{
	struct stat info;

	if (stat(path, &info))
		return fail_errno(err, errno, "cannot open %s", path);
	if (S_ISBLK(info.st_mode))
		return fail(err, EINVAL, "%s: it is a block device, not a saved result", path);
	if (S_ISDIR(info.st_mode))
		return list_folder(pool, path, paths, err);
	*vec_push(pool, paths) = pool_strdup(pool, path);
	return 0;
}

int saved_read(struct pool *pool, const char *path, saved_list *list, struct error *err)
{
	text_list paths = { 0 };

	if (saved_find(pool, path, &paths, err))
		return -1;
	vec_for_each(file, &paths) {
		struct saved saved;

		if (saved_read_file(pool, *file, false, &saved, err))
			return fail_within(err, "%s: ", *file);
		*vec_push(pool, list) = saved;
	}
	return 0;
}
