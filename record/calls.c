/* The effect of each system call on descriptors, positions and files. */
#include "record/calls.h"

#include <fcntl.h>
#include <limits.h>
#include <linux/close_range.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/uio.h>

#include "lib/text.h"

#define AT_POSITION (-1)

struct context {
	struct recording *recording;
	struct descriptors **table;
	char *const *arguments;
	char *result;
	int variant; /* from the call's row */
};

static int64_t number(const struct context *c, int index)
{
	return argument_number(c->arguments[index]);
}

static int64_t result(const struct context *c)
{
	return argument_number(c->result);
}

/* A descriptor that no call was seen to make, such as one sent over a socket, is taken in here. */
static struct open_file *open_file_at(const struct context *c, int index)
{
	const int64_t fd = number(c, index);
	const char *path = argument_path(c->arguments[index]);
	struct open_file *open = path ? descriptor_find(*c->table, fd) : NULL;

	if (!open && (open = descriptor_open(*c->table, fd, path, 0)))
		open->is_position_unknown = true;
	return open && open->file ? open : NULL;
}

/* Reads and writes */

static void add_sync(const struct context *c, const struct open_file *open, int action)
{
	recording_add(c->recording,
		      (struct event){ .file = open->file, .action = (uint8_t)action });
}

static void transfer(const struct context *c, int index, int action, int64_t offset, int64_t flags)
{
	struct open_file *open = open_file_at(c, index);
	const bool writes = action == TRACE_WRITE;
	struct event event = { .action = (uint8_t)action, .bytes = (uint32_t)result(c) };

	if (!open || !event.bytes)
		return;
	event.file = open->file;
	event.is_direct = open->flags & O_DIRECT;
	/* On Linux, O_APPEND overrides even the offset of a pwrite. */
	event.appends = writes && (open->flags & O_APPEND || flags & RWF_APPEND);
	event.is_guess = open->is_position_unknown && offset == AT_POSITION && !event.appends;
	event.position = event.appends ? file_append(&c->recording->files, open->file, event.bytes)
			 : offset == AT_POSITION ? open->position
						 : (struct position){ .bytes = (uint64_t)offset };
	if (!event.position.from)
		file_reach(open->file, event.position.bytes + event.bytes);
	if (offset == AT_POSITION)
		open->position = (struct position){ event.position.from,
						    event.position.bytes + event.bytes };
	open->file->has_io = true;
	open->file->is_written |= writes;
	recording_add(c->recording, event);
	if (writes && ((open->flags & O_SYNC) == O_SYNC || flags & RWF_SYNC))
		add_sync(c, open, TRACE_SYNC);
	else if (writes && (open->flags & O_DSYNC || flags & RWF_DSYNC))
		add_sync(c, open, TRACE_DATASYNC);
}

static void on_io(const struct context *c)
{
	transfer(c, 0, c->variant, AT_POSITION, 0);
}

static void on_io_at(const struct context *c)
{
	transfer(c, 0, c->variant, number(c, 3), number(c, 4));
}

static int64_t offset_behind(const struct context *c, int index)
{
	return *c->arguments[index] == '[' ? number(c, index) : AT_POSITION;
}

static void on_sendfile(const struct context *c)
{
	transfer(c, 1, TRACE_READ, offset_behind(c, 2), 0);
	transfer(c, 0, TRACE_WRITE, AT_POSITION, 0);
}

static void on_copy(const struct context *c)
{
	transfer(c, 0, TRACE_READ, offset_behind(c, 1), 0);
	transfer(c, 2, TRACE_WRITE, offset_behind(c, 3), 0);
}

static void on_sync(const struct context *c)
{
	const struct open_file *open = open_file_at(c, 0);

	if (open)
		add_sync(c, open, c->variant);
	else
		c->recording->other_syncs++;
}

/* The variant says that it is _llseek, which leaves the position in an argument. */
static void on_seek(const struct context *c)
{
	struct open_file *open = open_file_at(c, 0);
	const uint64_t position = (uint64_t)(c->variant ? number(c, 2) : result(c));

	if (!open)
		return;
	open->position = (struct position){ .bytes = position };
	open->is_position_unknown = false;
	/* The size may include a write whose end is still to be read. */
	if (number(c, 2 + c->variant) == SEEK_END && !c->recording->writes_in_flight)
		file_learn_size(open->file, position - (uint64_t)number(c, 1));
}

static void on_ftruncate(const struct context *c)
{
	const struct open_file *open = open_file_at(c, 0);

	if (open)
		file_truncate(open->file, (uint64_t)number(c, 1));
}

static void on_fallocate(const struct context *c)
{
	const struct open_file *open = open_file_at(c, 0);

	if (open && number(c, 1) & (FALLOC_FL_COLLAPSE_RANGE | FALLOC_FL_INSERT_RANGE))
		file_forget_size(open->file);
	else if (open && !(number(c, 1) & FALLOC_FL_KEEP_SIZE))
		file_reach(open->file, (uint64_t)number(c, 2) + (uint64_t)number(c, 3));
}

/* What a trace cannot hold */

static void on_mmap(const struct context *c)
{
	const struct open_file *open = number(c, 3) & MAP_ANONYMOUS ? NULL : open_file_at(c, 4);

	if (open) {
		open->file->is_mapped = true;
		open->file->is_library |= (number(c, 2) & PROT_EXEC) != 0;
	}
}

static void on_other_sync(const struct context *c)
{
	c->recording->other_syncs++;
}

static void on_io_uring(const struct context *c)
{
	c->recording->uses_io_uring = true;
}

static void on_aio(const struct context *c)
{
	c->recording->uses_aio = true;
}

/* Descriptors */

static void opened(const struct context *c, int64_t flags)
{
	const bool is_deleted = argument_is_deleted(c->result);
	const bool is_temporary = (flags & O_TMPFILE) == O_TMPFILE;
	const bool is_empty =
		flags & O_TRUNC || (flags & O_CREAT && flags & O_EXCL) || is_temporary;
	const int64_t fd = result(c);
	const char *path =
		flags & (O_PATH | O_DIRECTORY) && !is_temporary ? NULL : argument_path(c->result);
	const struct open_file *open = descriptor_open(*c->table, fd, path, (int)flags);

	if (open && is_empty)
		file_truncate(open->file, 0);
	if (open && is_deleted)
		files_unlink(&c->recording->files, path);
}

/* The variant is the argument that holds the flags. */
static void on_open(const struct context *c)
{
	const char *flags = c->arguments[c->variant];

	opened(c, *flags == '{' ? argument_flags(flags) : argument_number(flags));
}

static void on_creat(const struct context *c)
{
	opened(c, O_WRONLY | O_CREAT | O_TRUNC);
}

static void on_close(const struct context *c)
{
	descriptor_set(*c->table, number(c, 0), NULL, false);
}

static void set_close_on_exec(const struct context *c, int64_t fd, bool closes)
{
	descriptor_set(*c->table, fd, descriptor_find(*c->table, fd), closes);
}

static void on_close_range(const struct context *c)
{
	if (number(c, 2) & CLOSE_RANGE_UNSHARE)
		descriptors_unshare(c->table);
	for (uint32_t fd = (uint32_t)number(c, 0);
	     fd < (*c->table)->count && fd <= (uint32_t)number(c, 1); fd++) {
		if (number(c, 2) & CLOSE_RANGE_CLOEXEC)
			set_close_on_exec(c, fd, true);
		else
			descriptor_set(*c->table, fd, NULL, false);
	}
}

static void duplicate(const struct context *c, bool closes_on_exec)
{
	if (result(c) != number(c, 0))
		descriptor_set(*c->table, result(c), descriptor_find(*c->table, number(c, 0)),
			       closes_on_exec);
}

static void on_dup(const struct context *c)
{
	duplicate(c, number(c, 2) & O_CLOEXEC);
}

static void on_fcntl(const struct context *c)
{
	const int64_t request = number(c, 1), changeable = O_APPEND | O_DIRECT;
	struct open_file *open = descriptor_find(*c->table, number(c, 0));

	if (request == F_DUPFD || request == F_DUPFD_CLOEXEC)
		duplicate(c, request == F_DUPFD_CLOEXEC);
	else if (request == F_SETFD)
		set_close_on_exec(c, number(c, 0), number(c, 2) & FD_CLOEXEC);
	else if (request == F_SETFL && open)
		open->flags = (int)((open->flags & ~changeable) | (number(c, 2) & changeable));
}

static void on_ioctl(const struct context *c)
{
	if (number(c, 1) == FIOCLEX || number(c, 1) == FIONCLEX)
		set_close_on_exec(c, number(c, 0), number(c, 1) == FIOCLEX);
}

static void on_exec(const struct context *c)
{
	c->recording->has_started = true;
	descriptors_exec(c->table);
}

static void on_unshare(const struct context *c)
{
	if (number(c, 0) & CLONE_FILES)
		descriptors_unshare(c->table);
}

/* Paths. The variant is 1 for a call that has a folder's descriptor before each. */

/* Makes the call's first or second path absolute, with the links in its folder resolved. */
static bool path_at(const struct context *c, int nth, bool follows_link, char path[PATH_MAX])
{
	const int index = nth * (1 + c->variant);
	const char *folder = c->variant ? argument_path(c->arguments[index]) : NULL;
	const char *name = argument_string(c->arguments[index + c->variant]);
	char whole[PATH_MAX], real[PATH_MAX], *last;

	if (!name || snprintf(whole, PATH_MAX, "%s/%s",
			      *name == '/' ? ""
			      : folder	   ? folder
					   : (*c->table)->folder,
			      name) >= PATH_MAX)
		return false;
	if (follows_link && realpath(whole, path))
		return true;
	for (last = whole + strlen(whole) - 1; last > whole && *last == '/';)
		*last-- = '\0';
	last = strrchr(whole, '/');
	*last++ = '\0';
	folder = realpath(whole, real) ? real : whole + (*name == '/' && *whole);
	return snprintf(path, PATH_MAX, "%s/%s", strcmp(folder, "/") ? folder : "", last) <
	       PATH_MAX;
}

static void on_chdir(const struct context *c)
{
	char path[PATH_MAX];

	if (path_at(c, 0, true, path))
		descriptors_change_folder(*c->table, path);
}

static void on_fchdir(const struct context *c)
{
	const char *path = argument_path(c->arguments[0]);

	if (path)
		descriptors_change_folder(*c->table, path);
}

static void on_truncate(const struct context *c)
{
	char path[PATH_MAX];
	struct recorded_file *file =
		path_at(c, 0, true, path) ? files_open(&c->recording->files, path) : NULL;

	if (file) {
		file_truncate(file, (uint64_t)number(c, 1));
		file_drop_open(file);
	}
}

static void on_unlink(const struct context *c)
{
	char path[PATH_MAX];

	if (path_at(c, 0, false, path))
		files_unlink(&c->recording->files, path);
}

static void on_rename(const struct context *c)
{
	char from[PATH_MAX], to[PATH_MAX];

	if (path_at(c, 0, false, from) && path_at(c, 1, false, to))
		files_rename(&c->recording->files, from, to, number(c, 4) & RENAME_EXCHANGE);
}

static void on_link(const struct context *c)
{
	char from[PATH_MAX], to[PATH_MAX];

	if (path_at(c, 0, false, from) && path_at(c, 1, false, to))
		files_link(&c->recording->files, from, to);
}

static void on_mknod(const struct context *c)
{
	const int64_t type = number(c, 1 + c->variant) & S_IFMT;
	char path[PATH_MAX];

	if (type && type != S_IFREG && path_at(c, 0, false, path))
		files_make_special(&c->recording->files, path);
}

/* The most frequent come first. */
static const struct rule {
	const char *names;
	void (*apply)(const struct context *c);
	int variant;
} rules[] = {
	{ "read readv", on_io, TRACE_READ },
	{ "write writev", on_io, TRACE_WRITE },
	{ "pread64 preadv preadv2", on_io_at, TRACE_READ },
	{ "pwrite64 pwritev pwritev2", on_io_at, TRACE_WRITE },
	{ "close", on_close, 0 },
	{ "openat openat2 open_by_handle_at", on_open, 2 },
	{ "lseek", on_seek, 0 },
	{ "fcntl fcntl64", on_fcntl, 0 },
	{ "mmap mmap2", on_mmap, 0 },
	{ "fsync", on_sync, TRACE_SYNC },
	{ "fdatasync", on_sync, TRACE_DATASYNC },
	{ "sendfile sendfile64", on_sendfile, 0 },
	{ "copy_file_range splice", on_copy, 0 },
	{ "_llseek", on_seek, 1 },
	{ "ftruncate ftruncate64", on_ftruncate, 0 },
	{ "fallocate", on_fallocate, 0 },
	{ "sync syncfs sync_file_range msync", on_other_sync, 0 },
	{ "io_uring_setup", on_io_uring, 0 },
	{ "io_setup", on_aio, 0 },
	{ "open", on_open, 1 },
	{ "creat", on_creat, 0 },
	{ "close_range", on_close_range, 0 },
	{ "dup dup2 dup3", on_dup, 0 },
	{ "ioctl", on_ioctl, 0 },
	{ "execve execveat", on_exec, 0 },
	{ "unshare", on_unshare, 0 },
	{ "chdir", on_chdir, 0 },
	{ "fchdir", on_fchdir, 0 },
	{ "truncate truncate64", on_truncate, 0 },
	{ "unlink", on_unlink, 0 },
	{ "unlinkat", on_unlink, 1 },
	{ "rename", on_rename, 0 },
	{ "renameat renameat2", on_rename, 1 },
	{ "link", on_link, 0 },
	{ "linkat", on_link, 1 },
	{ "mknod", on_mknod, 0 },
	{ "mknodat", on_mknod, 1 },
};

const char *calls_traced(struct pool *pool)
{
	const char *names = "";

	for (size_t i = 0; i < ARRAY_SIZE(rules); i++)
		names = pool_printf(pool, "%s %s", names, rules[i].names);
	/* The mark lets a call be one that this architecture lacks. */
	return text_replace(pool, names, " ", ",?") + 1;
}

static const struct rule *rule_for(const struct call *call)
{
	for (size_t i = 0; i < ARRAY_SIZE(rules); i++)
		if (text_has_word(rules[i].names, call->name))
			return &rules[i];
	return NULL;
}

/* A close frees its number at once, and another thread may be given it before the close returns. */
bool call_begin(struct descriptors **table, const struct call *call)
{
	const int64_t fd = argument_number(call->arguments[0]);

	if (!strcmp(call->name, "close"))
		descriptor_set(*table, fd, NULL, false);
	return strstr(call->name, "write") && descriptor_find(*table, fd);
}

void call_apply(struct descriptors **table, const struct call *call, bool has_begun)
{
	const struct rule *rule = rule_for(call);

	/* A close that fails has closed all the same. */
	if (rule && (rule->apply == on_close ? !has_begun : call->result != NULL))
		rule->apply(&(struct context){ (*table)->recording, table, call->arguments,
					       call->result, rule->variant });
}
