/* Tables of descriptors. */
#include "record/descriptors.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* The kernel's default for fs.nr_open. */
#define MOST_DESCRIPTORS (1 << 20)

struct descriptors *descriptors_new(struct recording *recording, const char *folder)
{
	struct descriptors *table = allocated(malloc(sizeof(*table)));

	*table = (struct descriptors){ recording, .users = 1, .folder = allocated(strdup(folder)) };
	return table;
}

void descriptors_change_folder(struct descriptors *table, const char *folder)
{
	free(table->folder);
	table->folder = allocated(strdup(folder));
}

static void release_open_file(struct recording *recording, struct open_file *open)
{
	if (!open || --open->users)
		return;
	if (open->file && open->file->opens == 1 && open->file->has_io)
		recording_add(recording,
			      (struct event){ .file = open->file, .action = TRACE_CLOSE });
	if (open->file)
		file_drop_open(open->file);
	free(open);
}

struct open_file *descriptor_find(const struct descriptors *table, int64_t fd)
{
	return (uint64_t)fd < table->count ? table->slots[fd].open : NULL;
}

void descriptor_set(struct descriptors *table, int64_t fd, struct open_file *open,
		    bool closes_on_exec)
{
	struct open_file *old = descriptor_find(table, fd);

	if ((uint64_t)fd >= MOST_DESCRIPTORS || (!open && !old))
		return;
	if ((size_t)fd >= table->count) {
		const size_t count = 2 * (size_t)fd + 1;

		table->slots = allocated(reallocarray(table->slots, count, sizeof(*table->slots)));
		memset(table->slots + table->count, 0,
		       (count - table->count) * sizeof(*table->slots));
		table->count = count;
	}
	if (open)
		open->users++;
	table->slots[fd] = (struct descriptor){ open, closes_on_exec };
	release_open_file(table->recording, old);
}

struct open_file *descriptor_open(struct descriptors *table, int64_t fd, const char *path,
				  int flags)
{
	struct recorded_file *file = NULL;
	struct open_file *open = NULL;

	if (path && (uint64_t)fd < MOST_DESCRIPTORS) {
		file = files_open(&table->recording->files, path);
		open = allocated(malloc(sizeof(*open)));
		*open = (struct open_file){ .file = file, .flags = flags };
	}
	descriptor_set(table, fd, open, flags & O_CLOEXEC);
	return file ? open : NULL;
}

struct descriptors *descriptors_copy(const struct descriptors *table)
{
	struct descriptors *copy = descriptors_new(table->recording, table->folder);

	for (size_t fd = 0; fd < table->count; fd++)
		descriptor_set(copy, (int64_t)fd, table->slots[fd].open,
			       table->slots[fd].closes_on_exec);
	return copy;
}

void descriptors_release(struct descriptors *table)
{
	if (--table->users)
		return;
	for (size_t fd = 0; fd < table->count; fd++)
		release_open_file(table->recording, table->slots[fd].open);
	free(table->slots);
	free(table->folder);
	free(table);
}

void descriptors_unshare(struct descriptors **table)
{
	struct descriptors *shared = *table;

	if (shared->users > 1) {
		*table = descriptors_copy(shared);
		shared->users--;
	}
}

void descriptors_exec(struct descriptors **table)
{
	descriptors_unshare(table);
	for (size_t fd = 0; fd < (*table)->count; fd++)
		if ((*table)->slots[fd].closes_on_exec)
			descriptor_set(*table, (int64_t)fd, NULL, false);
}

/* As after 2>&1. O_NONBLOCK belongs to the open file, and means nothing to a regular one. */
static bool share_open_file(int a, int b)
{
	const int flags = fcntl(a, F_GETFL), before = fcntl(b, F_GETFL);
	bool is_shared;

	fcntl(a, F_SETFL, flags ^ O_NONBLOCK);
	is_shared = fcntl(b, F_GETFL) != before;
	fcntl(a, F_SETFL, flags);
	return is_shared;
}

static void inherit(struct descriptors *table, int fd)
{
	char link[32], path[PATH_MAX] = { 0 }, *mark;
	struct open_file *open;
	struct stat status;

	snprintf(link, sizeof(link), "/proc/self/fd/%d", fd);
	if (fcntl(fd, F_GETFD) || fstat(fd, &status) || !S_ISREG(status.st_mode) ||
	    readlink(link, path, sizeof(path) - 1) < 0)
		return;
	for (int other = 0; other < fd; other++) {
		open = descriptor_find(table, other);
		if (open && share_open_file(fd, other)) {
			descriptor_set(table, fd, open, false);
			return;
		}
	}
	if (!status.st_nlink && (mark = strrchr(path, ' ')) && !strcmp(mark, " (deleted)"))
		*mark = '\0';
	open = descriptor_open(table, fd, path, fcntl(fd, F_GETFL));
	if (open) {
		open->position.bytes = (uint64_t)lseek(fd, 0, SEEK_CUR);
		file_learn_size(open->file, (uint64_t)status.st_size);
	}
}

struct descriptors *descriptors_inherited(struct recording *recording)
{
	char folder[PATH_MAX];
	struct descriptors *table =
		descriptors_new(recording, getcwd(folder, sizeof(folder)) ? folder : "/");
	DIR *list = opendir("/proc/self/fd");

	for (const struct dirent *entry; list && (entry = readdir(list));)
		if (*entry->d_name != '.')
			inherit(table, (int)strtol(entry->d_name, NULL, 10));
	if (list)
		closedir(list);
	return table;
}
