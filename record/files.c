/* Follows the files of a recorded program through renames, links and changes of size. */
#include "record/files.h"

#include <string.h>
#include <sys/stat.h>

static bool starts_with(const char *path, const char *prefix)
{
	return !strncmp(path, prefix, strlen(prefix));
}

static bool is_virtual(const char *path)
{
	return starts_with(path, "/proc/") || starts_with(path, "/sys/") ||
	       starts_with(path, "/memfd:") ||
	       (starts_with(path, "/dev/") && !starts_with(path, "/dev/shm/"));
}

static bool is_system(const char *path)
{
	static const char *const folders[] = { "/usr/", "/etc/",   "/bin/",  "/sbin/",
					       "/lib/", "/lib32/", "/lib64/" };

	for (size_t i = 0; i < ARRAY_SIZE(folders); i++)
		if (starts_with(path, folders[i]))
			return true;
	return false;
}

bool file_is_wanted(const struct files *files, const struct recorded_file *file)
{
	return file->is_inside &&
	       (file->is_written ||
		!(file->is_library || (!files->under && is_system(file->home->text))));
}

static void retire_if_gone(struct recorded_file *file)
{
	if (file->links || file->opens)
		return;
	file->next_spare = file->home->spares;
	file->home->spares = file;
}

void file_drop_open(struct recorded_file *file)
{
	file->opens--;
	retire_if_gone(file);
}

/* With no file, nothing is known of what the path leads to. */
static void set_file(struct files *files, struct path *path, struct recorded_file *file)
{
	struct recorded_file *old = path->file;

	path->file = file;
	path->is_absent = path->is_special = false;
	if (file)
		file->links++;
	if (file && !file->is_inside && (!files->under || starts_with(path->text, files->under))) {
		file->is_inside = true;
		file->home = path;
	}
	if (old) {
		old->links--;
		retire_if_gone(old);
	}
}

static bool has_folder_moved(const struct files *files, const struct path *path)
{
	char *text;
	bool has_moved = false;

	if (path->seen_at == files->renames)
		return false;
	text = strdupa(path->text);
	for (char *slash; !has_moved && (slash = strrchr(text, '/'));) {
		const struct path *folder;

		*slash = '\0';
		folder = table_find(&files->paths, text);
		has_moved = folder && folder->renamed_at > path->seen_at;
	}
	return has_moved;
}

static struct path *path_of(struct files *files, const char *text)
{
	struct path *path = table_find(&files->paths, text);

	if (!path) {
		path = pool_new(files->pool, struct path, 1);
		path->text = pool_strdup(files->pool, text);
		*table_place(&files->paths, files->pool, path->text) = path;
		*vec_push(files->pool, &files->all_paths) = path;
	} else if (has_folder_moved(files, path)) {
		set_file(files, path, NULL);
	}
	path->seen_at = files->renames;
	return path;
}

static struct recorded_file *new_file(struct files *files, struct path *path)
{
	struct recorded_file *file = path->spares;

	if (file) {
		path->spares = file->next_spare;
	} else {
		file = pool_new(files->pool, struct recorded_file, 1);
		file->home = path;
		*vec_push(files->pool, &files->all) = file;
	}
	file->end = (struct position){ 0 };
	file->has_known_end = path->is_absent;
	return file;
}

/* A folder passes for a file: no read or write of it succeeds, so it stays out of the trace. */
struct recorded_file *files_open(struct files *files, const char *text)
{
	struct path *path;
	struct stat status;

	if (is_virtual(text))
		return NULL;
	path = path_of(files, text);
	if (!path->file && !path->is_special && !stat(text, &status))
		path->is_special = !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode);
	if (path->is_special)
		return NULL;
	if (!path->file)
		set_file(files, path, new_file(files, path));
	path->file->opens++;
	return path->file;
}

void files_unlink(struct files *files, const char *text)
{
	struct path *path = table_find(&files->paths, text) ? path_of(files, text) : NULL;

	if (path) {
		set_file(files, path, NULL);
		path->is_absent = true;
	}
}

void files_link(struct files *files, const char *from, const char *to)
{
	set_file(files, path_of(files, to), is_virtual(from) ? NULL : path_of(files, from)->file);
}

void files_rename(struct files *files, const char *from, const char *to, bool exchanges)
{
	struct path *source = path_of(files, from), *target = path_of(files, to);
	struct recorded_file *moved = source->file;
	const bool is_special = source->is_special;

	if (source == target)
		return;
	/* Keeps it from retiring between its two names. */
	if (moved)
		moved->opens++;
	set_file(files, source, exchanges ? target->file : NULL);
	set_file(files, target, moved);
	if (moved)
		file_drop_open(moved);
	source->is_absent = !exchanges;
	target->is_special = is_special;
	source->renamed_at = target->renamed_at = ++files->renames;
}

void files_make_special(struct files *files, const char *text)
{
	struct path *path = path_of(files, text);

	set_file(files, path, NULL);
	path->is_special = true;
}

void file_truncate(struct recorded_file *file, uint64_t bytes)
{
	file->end = (struct position){ .bytes = bytes };
	file->has_known_end = true;
}

void file_reach(struct recorded_file *file, uint64_t bytes)
{
	if (!file->end.from)
		file->end.bytes = max_u64(file->end.bytes, bytes);
}

void file_learn_size(struct recorded_file *file, uint64_t bytes)
{
	if (file->end.from && bytes >= file->end.bytes)
		*file->end.from = (struct old_size){ bytes - file->end.bytes, true };
	file_truncate(file, bytes);
}

void file_forget_size(struct recorded_file *file)
{
	file->end = (struct position){ 0 };
	file->has_known_end = false;
}

struct position file_append(struct files *files, struct recorded_file *file, uint64_t bytes)
{
	struct position start;

	if (!file->has_known_end && !file->end.from) {
		file->end.from = pool_new(files->pool, struct old_size, 1);
		file->end.from->bytes = file->end.bytes;
		file->end.bytes = 0;
	}
	start = file->end;
	file->end.bytes += bytes;
	return start;
}

void files_settle(struct files *files)
{
	vec_for_each(each, &files->all_paths) {
		const struct path *path = *each;
		struct stat status;

		if (path->file && path->file->end.from && !has_folder_moved(files, path) &&
		    !stat(path->text, &status))
			file_learn_size(path->file, (uint64_t)status.st_size);
	}
}
