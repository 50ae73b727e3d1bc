/* Local files and block devices: the target of every engine that names no other. */
#include <dirent.h>
#include <fcntl.h>
#include <linux/fs.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "engines/common.h"
#include "sys/cache.h"
#include "sys/geometry.h"
#include "sys/nvme.h"
#include "sys/zones.h"

static int errno_of(int status)
{
	return status ? errno : 0;
}

static int posix_probe(const void *config, const char *path, struct target *target,
		       struct error *err)
{
	struct stat status;

	(void)config;
	if (target_probe(path, target, err))
		return -1;
	if (target->kind == TARGET_STREAM && !stat(path, &status) && S_ISCHR(status.st_mode) &&
	    nvme_is_generic(status.st_rdev))
		return fail(
			err, EINVAL,
			"%s takes only NVMe commands; use ioengine=io_uring_cmd, or name the block device",
			path);
	if (target_exists(target))
		target->alignment = stated_alignment(path);
	if (target->kind == TARGET_BLOCK_DEVICE)
		target->zoning = zoning_of(target->device);
	return 0;
}

/* Returns 0 or an errno. Only the modes that name a call insist on it. */
static int reserve(int fd, const struct growth *growth)
{
	const off_t from = (off_t)growth->from, to = (off_t)growth->to;
	int keep_size =
		growth->is_filled || growth->reservation == RESERVE_KEEP ? FALLOC_FL_KEEP_SIZE : 0;

	if (growth->reservation == RESERVE_NONE)
		return 0;
	if (growth->reservation == RESERVE_TRUNCATE)
		return growth->is_filled || !ftruncate(fd, to) ? 0 : errno;
	if (growth->reservation == RESERVE_POSIX && !growth->is_filled)
		return posix_fallocate(fd, from, to - from);
	if (!fallocate(fd, keep_size, from, to - from))
		return 0;
	return growth->reservation == RESERVE_NATIVE || errno == EOPNOTSUPP ? 0 : errno;
}

static int posix_create(const void *config, const char *path, const struct growth *growth,
			struct error *err)
{
	const struct open_request request = { O_WRONLY | O_CREAT, .inherited_fd = -1 };
	int fd, code;

	if (growth->from == growth->to)
		return make_parent_folders(path, err);
	fd = posix_target.open(config, path, &request, err);
	if (fd < 0)
		return -1;
	code = reserve(fd, growth);
	close(fd);
	return code ? fail_errno(err, code, "cannot reserve space for %s", path) : 0;
}

static int posix_remove(const void *config, const char *path)
{
	(void)config;
	return errno_of(unlink(path));
}

static int posix_list(const void *config, const char *path, const char *prefix,
		      void (*found)(void *context, const char *name, bool is_folder), void *context,
		      struct error *err)
{
	DIR *folder = opendir(path);
	const struct dirent *entry;
	struct stat status;
	int code;

	(void)config;
	(void)prefix;
	if (!folder)
		return fail_errno(err, errno, "cannot list %s", path);
	while (errno = 0, (entry = readdir(folder))) {
		unsigned type = entry->d_type;

		if (type == DT_UNKNOWN &&
		    !fstatat(dirfd(folder), entry->d_name, &status, AT_SYMLINK_NOFOLLOW))
			type = IFTODT(status.st_mode);
		if (type == DT_REG || (type == DT_DIR && strcmp(entry->d_name, ".") != 0 &&
				       strcmp(entry->d_name, "..") != 0))
			found(context, entry->d_name, type == DT_DIR);
	}
	code = errno;
	closedir(folder);
	return code ? fail_errno(err, code, "cannot list %s", path) : 0;
}

static const char *open_hint(int code, int flags)
{
	if (code == EINVAL && (flags & O_DIRECT))
		return " with direct=1, which this file system may not support";
	if (code == EMFILE)
		return " (openfiles sets how many a job holds at once)";
	return "";
}

static int posix_open(const void *config, const char *path, const struct open_request *request,
		      struct error *err)
{
	const int flags = request->flags | O_CLOEXEC;
	int fd = request->inherited_fd >= 0 ? fcntl(request->inherited_fd, F_DUPFD_CLOEXEC, 0)
					    : open(path, flags, 0644);

	(void)config;
	if (fd < 0 && errno == ENOENT && (flags & O_CREAT)) {
		if (make_parent_folders(path, err))
			return -1;
		fd = open(path, flags, 0644);
	}
	if (fd < 0)
		return fail_errno(err, errno, "cannot open %s%s", path, open_hint(errno, flags));
	if (!request->write_hint || !fcntl(fd, F_SET_RW_HINT, &request->write_hint))
		return fd;
	error_format_errno(err, errno, "cannot set write_hint on %s", path);
	close(fd);
	return -1;
}

static int posix_close(int fd)
{
	return errno_of(close(fd));
}

static int trim(const struct io_u *io_u)
{
	const uint64_t range[2] = { io_u->op.offset, io_u->op.bytes };
	int mode = FALLOC_FL_KEEP_SIZE |
		   (io_u->trim_by == TRIM_BY_PUNCHING_HOLE ? FALLOC_FL_PUNCH_HOLE
							   : FALLOC_FL_ZERO_RANGE);

	if (io_u->trim_by >= TRIM_BY_PUNCHING_HOLE)
		return fallocate(io_u->fd, mode, (off_t)range[0], (off_t)range[1]);
	return ioctl(io_u->fd, io_u->trim_by == TRIM_BY_DISCARD ? BLKDISCARD : BLKZEROOUT, range);
}

static int64_t manage_zone(const struct io_u *io_u)
{
	const struct op *op = &io_u->op;
	const int code = (op->kind == OP_FINISH_ZONE ? zone_finish
						     : zone_reset)(io_u->fd, op->offset, op->bytes);

	return code ? -code : (int64_t)op->bytes;
}

int64_t execute_plain(void *queue, struct io_u *io_u)
{
	const struct op *op = &io_u->op;

	(void)queue;
	switch (op->kind) {
	case OP_READ:
		return or_errno(pread(io_u->fd, io_u->buf, op->bytes, (off_t)op->offset));
	case OP_WRITE:
		return or_errno(pwrite(io_u->fd, io_u->buf, op->bytes, (off_t)op->offset));
	case OP_TRIM:
		return io_u->trim_by == TRIM_BY_ZONE_RESET ? manage_zone(io_u)
							   : result_of(io_u, trim(io_u));
	case OP_RESET_ZONE:
	case OP_FINISH_ZONE:
		return manage_zone(io_u);
	case OP_FSYNC:
		return or_errno(fsync(io_u->fd));
	case OP_FDATASYNC:
		return or_errno(fdatasync(io_u->fd));
	case OP_SYNC_RANGE:
		return result_of(io_u, sync_file_range(io_u->fd, (off_t)op->offset,
						       (off_t)op->bytes, io_u->range_sync_flags));
	default:
		return -EOPNOTSUPP;
	}
}

static int posix_truncate(int fd, uint64_t bytes)
{
	return errno_of(ftruncate(fd, (off_t)bytes));
}

static int posix_sync(int fd, bool whole_file_system)
{
	return errno_of(whole_file_system ? syncfs(fd) : fsync(fd));
}

static int posix_drop_cache(int fd, uint64_t start, uint64_t bytes, enum cache_drop how)
{
	if (how == DROP_FOR_DIRECT && direct_support_of(fd) == DIRECT_HONOURED)
		return 0;
	return cache_evict(fd, start, bytes, how != DROP_CLEAN);
}

static void posix_advise(int fd, uint64_t start, uint64_t bytes, int advice)
{
	posix_fadvise(fd, (off_t)start, (off_t)bytes, advice);
}

/*
 * A buffered write may be preempted with a sector half copied. A read does not wait for that page's
 * lock, but mapping the page does.
 */
static void posix_await_writes(int fd, uint64_t offset, uint64_t bytes)
{
	const uint64_t start = round_down(offset, (uint64_t)sysconf(_SC_PAGESIZE));
	const size_t length = offset + bytes - start;
	void *pages = mmap(NULL, length, PROT_READ, MAP_SHARED | MAP_POPULATE, fd, (off_t)start);

	if (pages != MAP_FAILED)
		munmap(pages, length);
}

const struct target_ops posix_target = {
	.probe = posix_probe,
	.create = posix_create,
	.remove = posix_remove,
	.list = posix_list,
	.open = posix_open,
	.close = posix_close,
	.execute = execute_plain,
	.truncate = posix_truncate,
	.sync = posix_sync,
	.drop_cache = posix_drop_cache,
	.advise = posix_advise,
	.await_writes = posix_await_writes,
	.report_zones = zones_report,
};

static int folder_create(const void *config, const char *path, const struct growth *growth,
			 struct error *err)
{
	(void)config;
	if (make_parent_folders(path, err))
		return -1;
	if (growth->from != growth->to && mkdir(path, 0700) && errno != EEXIST)
		return fail_errno(err, errno, "cannot create the directory %s", path);
	return 0;
}

static int folder_remove(const void *config, const char *path)
{
	(void)config;
	return errno_of(rmdir(path));
}

const struct target_ops posix_folder_target = {
	.probe = posix_probe,
	.create = folder_create,
	.remove = folder_remove,
	.open = posix_open,
	.close = posix_close,
	.execute = execute_plain,
	.truncate = posix_truncate,
	.sync = posix_sync,
};
