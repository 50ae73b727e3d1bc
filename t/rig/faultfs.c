/*
 * A FUSE file system that passes a folder through and injects faults.
 *
 *	faultfs [--cached] [--log=FILE] [--fault=RULE]... BACKING MOUNTPOINT
 *
 * It prints "ready" once mounted. A line on stdin releases stalled requests, and the end of
 * stdin unmounts. t/README.md describes the rules.
 *
 * Each read, write, fsync and close becomes a struct request. The rules that match it edit it,
 * and carry_out() alone serves it from the backing file. A new fault is thus a row of actions[]:
 *one that corrupts in silence changes the request's data or offset and leaves its reply alone.
 */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#define FUSE_USE_VERSION 32

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fuse.h>
#include <fuse_lowlevel.h>
#include <getopt.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "write_cache.h"

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define MAX_RULES 16
#define THREADS 64
#define ANY (-1)
#define ALL_OPS (~0U)

enum op {
	OP_READ,
	OP_WRITE,
	OP_FSYNC,
	OP_CLOSE,
	OP_PATH, /* any call that takes a path: stat, open, rename and so on */
	OP_COUNT,
};

static const char *const op_names[OP_COUNT] = { "read", "write", "fsync", "close", "path" };

struct request {
	enum op op;
	int fd;
	void *read_into;
	char *write_from; /* a copy, which a fault may edit */
	size_t size;
	off_t offset;
	int error;	/* if set, the reply; the backing file is then left alone */
	size_t dropped; /* the bytes at the end of a write that are acknowledged and not stored */
	bool flushes;
	size_t place; /* of the current rule's at=, in the data */
};

struct action {
	const char *name;
	void (*apply)(struct request *request, long long value);
	unsigned ops; /* a bit for each operation that it suits */
};

struct rule {
	enum op op;
	const char *file; /* only requests for this file, unless NULL */
	long long at;	  /* only requests that cover this byte */
	long long nth;	  /* only this one of the matching requests, from 1 */
	long long from;	  /* this one and all later ones */
	const struct action *action;
	long long value;
	atomic_llong matches;
};

static struct rule rules[MAX_RULES];
static size_t rule_count;
static int backing_fd = -1;
static int log_fd = -1;
static bool cached;
static atomic_bool stalls_released;
static atomic_int in_flight;
static pthread_mutex_t medium = PTHREAD_MUTEX_INITIALIZER;
static bool has_write_cache, has_path_rule, powerless;

static void fail(struct request *request, long long error)
{
	request->error = (int)error;
}

static void delay(struct request *request, long long ms)
{
	struct timespec left = { .tv_sec = ms / 1000, .tv_nsec = ms % 1000 * 1000000 };

	(void)request;
	while (nanosleep(&left, &left) && errno == EINTR)
		;
}

static void stall(struct request *request, long long unused)
{
	(void)unused;
	while (!stalls_released)
		delay(request, 5);
}

static void shorten(struct request *request, long long max_bytes)
{
	if (request->size > (size_t)max_bytes)
		request->size = (size_t)max_bytes;
}

static void flip(struct request *request, long long bit)
{
	((unsigned char *)request->write_from)[request->place] ^= 1U << bit % 8;
}

static void zero(struct request *request, long long bytes)
{
	size_t left = request->size - request->place;

	memset(request->write_from + request->place, 0,
	       (size_t)bytes < left ? (size_t)bytes : left);
}

static void misdirect(struct request *request, long long offset)
{
	request->offset = offset;
}

static void tear(struct request *request, long long unused)
{
	(void)unused;
	request->dropped = request->size - request->place;
}

static void drop(struct request *request, long long unused)
{
	(void)unused;
	request->dropped = request->size;
	request->flushes = false;
}

static void cut_power(struct request *request, long long seed)
{
	(void)request;
	pthread_mutex_lock(&medium);
	if (!powerless)
		cache_lose_power((unsigned)seed);
	powerless = true;
	pthread_mutex_unlock(&medium);
}

static const struct action actions[] = {
	{ "errno", fail, ALL_OPS },
	{ "delay_ms", delay, ALL_OPS },
	{ "stall", stall, ALL_OPS },
	{ "short", shorten, ALL_OPS },
	{ "flip", flip, 1 << OP_WRITE },
	{ "zero", zero, 1 << OP_WRITE },
	{ "misdirect", misdirect, 1 << OP_READ | 1 << OP_WRITE },
	{ "tear", tear, 1 << OP_WRITE },
	{ "drop", drop, 1 << OP_WRITE | 1 << OP_FSYNC },
	{ "power_cut", cut_power, ALL_OPS },
};

static bool rule_fires(struct rule *rule, const char *file, const struct request *request)
{
	off_t end = request->offset + (off_t)request->size;

	if (rule->op != request->op || (rule->file && strcmp(rule->file, file) != 0))
		return false;
	if (rule->at != ANY && (rule->at < request->offset || rule->at >= end))
		return false;
	return rule->nth == ANY ? ++rule->matches >= rule->from : ++rule->matches == rule->nth;
}

static int or_errno(ssize_t result)
{
	return result < 0 ? -errno : (int)result;
}

static int store(const struct request *request)
{
	size_t size = request->dropped < request->size ? request->size - request->dropped : 0;
	int stored;

	if (has_write_cache && size)
		cache_remember(request->fd, request->write_from, size, request->offset);
	stored = or_errno(pwrite(request->fd, request->write_from, size, request->offset));
	return stored == (int)size ? (int)request->size : stored;
}

static int carry_out(const struct request *request)
{
	if (powerless)
		return -EIO;
	switch (request->op) {
	case OP_READ:
		return or_errno(
			pread(request->fd, request->read_into, request->size, request->offset));
	case OP_WRITE:
		return store(request);
	default:
		return 0; /* the backing folder is scratch: it need not be durable */
	}
}

static int serve(const char *path, const struct fuse_file_info *file, struct request request)
{
	/* One job may close a file while another has it to itself. */
	const int weight = request.op != OP_CLOSE;
	static pthread_mutex_t arrival = PTHREAD_MUTEX_INITIALIZER;
	int depth, reply;

	request.fd = file ? (int)file->fh : -1;
	/* Together, so that the depths in the log are in its order. */
	pthread_mutex_lock(&arrival);
	depth = atomic_fetch_add(&in_flight, weight) + weight;
	if (log_fd >= 0)
		dprintf(log_fd, "%s %lld %zu %d %s\n", op_names[request.op],
			(long long)request.offset, request.size, depth, path + 1);
	pthread_mutex_unlock(&arrival);
	for (struct rule *rule = rules; rule < rules + rule_count; rule++) {
		if (!rule_fires(rule, path + 1, &request))
			continue;
		request.place = rule->at == ANY ? 0 : (size_t)(rule->at - request.offset);
		rule->action->apply(&request, rule->value);
	}
	pthread_mutex_lock(&medium);
	reply = request.error ? -request.error : carry_out(&request);
	if (reply >= 0 && request.flushes)
		cache_flush(request.fd);
	pthread_mutex_unlock(&medium);
	atomic_fetch_sub(&in_flight, weight);
	return reply;
}

/* Gives 0 if the call is to be made. Unless a rule names them, these are not logged or counted. */
static int admit(const char *path)
{
	return has_path_rule ? serve(path, NULL, (struct request){ .op = OP_PATH }) : 0;
}

static int fs_read(const char *path, char *data, size_t size, off_t offset,
		   struct fuse_file_info *file)
{
	struct request request = { .op = OP_READ, .size = size, .offset = offset };

	request.read_into = data;
	return serve(path, file, request);
}

static int fs_write(const char *path, const char *data, size_t size, off_t offset,
		    struct fuse_file_info *file)
{
	struct request request = { .op = OP_WRITE, .size = size, .offset = offset };
	int reply;

	request.flushes = file->flags & O_DSYNC;
	request.write_from = malloc(size);
	if (!request.write_from)
		return -ENOMEM;
	memcpy(request.write_from, data, size);
	reply = serve(path, file, request);
	free(request.write_from);
	return reply;
}

static int fs_fsync(const char *path, int data_only, struct fuse_file_info *file)
{
	(void)data_only;
	return serve(path, file, (struct request){ .op = OP_FSYNC, .flushes = true });
}

/* close(2) waits for this reply, and not for release's. */
static int fs_flush(const char *path, struct fuse_file_info *file)
{
	return serve(path, file, (struct request){ .op = OP_CLOSE });
}

static int fs_release(const char *path, struct fuse_file_info *file)
{
	(void)path;
	return or_errno(close((int)file->fh));
}

static int fs_create(const char *path, mode_t mode, struct fuse_file_info *file)
{
	int flags = O_RDWR | (file->flags & (O_CREAT | O_EXCL | O_TRUNC));
	int fd = admit(path) ?: or_errno(openat(backing_fd, path + 1, flags, mode));

	if (fd < 0)
		return fd;
	file->fh = (uint64_t)fd;
	return 0;
}

static int fs_open(const char *path, struct fuse_file_info *file)
{
	return fs_create(path, 0, file);
}

static int fs_getattr(const char *path, struct stat *status, struct fuse_file_info *file)
{
	(void)file;
	return admit(path) ?: or_errno(fstatat(backing_fd, path + 1, status, AT_EMPTY_PATH));
}

static int fs_truncate(const char *path, off_t size, struct fuse_file_info *file)
{
	int fd = openat(backing_fd, path + 1, O_WRONLY);
	int reply;

	(void)file;
	if (fd < 0)
		return -errno;
	reply = or_errno(ftruncate(fd, size));
	close(fd);
	return reply;
}

static int fs_unlink(const char *path)
{
	return admit(path) ?: or_errno(unlinkat(backing_fd, path + 1, 0));
}

static int fs_mkdir(const char *path, mode_t mode)
{
	return admit(path) ?: or_errno(mkdirat(backing_fd, path + 1, mode));
}

static int fs_rmdir(const char *path)
{
	return admit(path) ?: or_errno(unlinkat(backing_fd, path + 1, AT_REMOVEDIR));
}

static int fs_rename(const char *from, const char *to, unsigned flags)
{
	return admit(from) ?: or_errno(renameat2(backing_fd, from + 1, backing_fd, to + 1, flags));
}

static int fs_utimens(const char *path, const struct timespec times[2], struct fuse_file_info *file)
{
	(void)file;
	return admit(path) ?: or_errno(utimensat(backing_fd, path + 1, times, 0));
}

/* The top folder cannot be listed, since the mount point may be in it. */
static int fs_readdir(const char *path, void *buffer, fuse_fill_dir_t add, off_t offset,
		      struct fuse_file_info *file, enum fuse_readdir_flags flags)
{
	struct dirent **entries = NULL;
	const int count =
		!path[1] ? -ENOSYS
			 : admit(path) ?: or_errno(scandirat(backing_fd, path + 1, &entries, NULL, NULL));

	(void)offset;
	(void)file;
	(void)flags;
	if (!entries)
		return count;
	for (int i = 0; i < count; i++) {
		add(buffer, entries[i]->d_name,
		    &(struct stat){ .st_mode = DTTOIF(entries[i]->d_type) }, 0, 0);
		free(entries[i]);
	}
	free(entries);
	return 0;
}

static void *fs_init(struct fuse_conn_info *connection, struct fuse_config *config)
{
	connection->max_background = connection->congestion_threshold = THREADS;
	config->direct_io = !cached;
	/* Tests change the backing files, and expect the mount to show it at once. */
	config->attr_timeout = 0;
	config->entry_timeout = 0;
	puts("ready");
	fflush(stdout);
	return NULL;
}

static const struct fuse_operations operations = {
	.init = fs_init,
	.getattr = fs_getattr,
	.create = fs_create,
	.open = fs_open,
	.read = fs_read,
	.write = fs_write,
	.fsync = fs_fsync,
	.flush = fs_flush,
	.release = fs_release,
	.truncate = fs_truncate,
	.unlink = fs_unlink,
	.mkdir = fs_mkdir,
	.rmdir = fs_rmdir,
	.rename = fs_rename,
	.utimens = fs_utimens,
	.readdir = fs_readdir,
};

static _Noreturn void die(const char *subject, const char *problem)
{
	fprintf(stderr, "faultfs: %s: %s\n", subject, problem);
	exit(2);
}

static enum op parse_op(const char *name)
{
	for (enum op op = 0; op < OP_COUNT; op++)
		if (!strcmp(name, op_names[op]))
			return op;
	die(name, "a rule starts with read, write, fsync, close or path");
}

static const struct action *parse_action(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(actions); i++)
		if (!strcmp(name, actions[i].name))
			return &actions[i];
	die(name, "no such action or condition");
}

static long long parse_number(const char *text)
{
	char *end;
	long long number = strtoll(text, &end, 0);

	if (end == text || *end || number < 0)
		die(text, "not a whole number");
	return number;
}

static void parse_rule(char *text)
{
	struct rule *rule;

	if (rule_count == MAX_RULES)
		die(text, "too many rules");
	rule = &rules[rule_count++];
	rule->op = parse_op(strsep(&text, ","));
	rule->at = ANY;
	rule->nth = ANY;
	while (text) {
		char *value = strsep(&text, ",");
		const char *key = strsep(&value, "=");
		long long number = value && strcmp(key, "file") != 0 ? parse_number(value) : 0;

		if (!strcmp(key, "file")) {
			rule->file = value;
		} else if (!strcmp(key, "at")) {
			rule->at = number;
		} else if (!strcmp(key, "nth")) {
			rule->nth = number;
		} else if (!strcmp(key, "from")) {
			rule->from = number;
		} else if (rule->action) {
			die(key, "a rule has one action");
		} else {
			rule->action = parse_action(key);
			rule->value = number;
		}
	}
	if (!rule->action)
		die(op_names[rule->op], "the rule has no action");
	if (!(rule->action->ops & 1U << rule->op))
		die(rule->action->name, "the action does not suit the operation");
	has_write_cache |= rule->action->apply == cut_power;
	has_path_rule |= rule->op == OP_PATH;
}

static int open_or_die(const char *path, int flags)
{
	int fd = open(path, flags | O_CLOEXEC, 0644);

	if (fd < 0)
		die(path, strerror(errno));
	return fd;
}

/* In threads of our own, since fuse_loop_mt() starts at most ten. */
static void *answer_requests(void *fuse)
{
	fuse_session_loop(fuse_get_session(fuse));
	return NULL;
}

/* Stdin, unlike a signal, also ends the mount when the test that holds it is killed. */
static _Noreturn void mount_until_end_of_input(char *program, const char *mountpoint)
{
	struct fuse_args arguments = FUSE_ARGS_INIT(1, &program);
	struct fuse *fuse = fuse_new(&arguments, &operations, sizeof(operations), NULL);
	pthread_t thread;

	if (!fuse || fuse_mount(fuse, mountpoint))
		die(mountpoint, "cannot mount");
	for (int i = 0; i < THREADS; i++) {
		if (pthread_create(&thread, NULL, answer_requests, fuse)) {
			fuse_unmount(fuse);
			die(mountpoint, "cannot start a thread");
		}
	}
	while (getchar() != EOF)
		stalls_released = true;
	/* Unmounting cuts off the threads that are still answering, and libfuse would say so. */
	close(STDERR_FILENO);
	fuse_unmount(fuse);
	_exit(0);
}

int main(int argc, char **argv)
{
	static const struct option flags[] = {
		{ "cached", no_argument, NULL, 'c' },
		{ "fault", required_argument, NULL, 'f' },
		{ "log", required_argument, NULL, 'l' },
		{ NULL, 0, NULL, 0 },
	};
	int flag;

	while ((flag = getopt_long(argc, argv, "", flags, NULL)) != -1) {
		if (flag == 'c')
			cached = true;
		else if (flag == 'f')
			parse_rule(optarg);
		else if (flag == 'l')
			log_fd = open_or_die(optarg, O_WRONLY | O_CREAT | O_TRUNC | O_APPEND);
		else
			return 2;
	}
	if (argc - optind != 2)
		die("usage", "[--cached] [--log=FILE] [--fault=RULE]... BACKING MOUNTPOINT");
	backing_fd = open_or_die(argv[optind], O_RDONLY | O_DIRECTORY);
	mount_until_end_of_input(argv[0], argv[optind + 1]);
}
