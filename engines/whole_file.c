/* Makes the operations of file_ops with plain blocking calls. Threads may share it. */
#include "engines/whole_file.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

/* A write never follows a link, which someone else could have put in the tree. */
int transfer_open_flags(const struct io_u *io_u)
{
	static const int flags[FILE_OP_COUNT] = {
		[FILE_CREATE] = O_WRONLY | O_CREAT | O_EXCL,
		[FILE_OVERWRITE] = O_WRONLY | O_NOFOLLOW,
		[FILE_APPEND] = O_WRONLY | O_NOFOLLOW | O_APPEND,
	};

	return flags[io_u->op.file_op] | io_u->call->access->open_flags | O_CLOEXEC;
}

int transfer_begin(struct transfer *t, const struct io_u *io_u, int fd)
{
	const struct file_call *call = io_u->call;
	const bool is_direct = call->access->open_flags & O_DIRECT;
	const int64_t start = is_direct && io_u->op.file_op == FILE_APPEND
				      ? or_errno(lseek(fd, 0, SEEK_END))
				      : (int64_t)call->start;

	*t = (struct transfer){ fd,
				is_direct,
				!io_u->op.bytes && !call->reads_to_end,
				(uint64_t)start,
				(uint64_t)start,
				(uint64_t)start + io_u->op.bytes,
				0 };
	return note_call(io_u, "lseek", start);
}

/* Direct I/O cannot write a part of a block, so such a head or tail goes through the page cache. */
static int align_piece(struct transfer *t, const struct io_u *io_u)
{
	const uint64_t block = io_u->call->access->alignment, head = -t->offset & (block - 1);
	const bool is_aligned = !head && t->piece_bytes >= block;
	const int flags = transfer_open_flags(io_u);

	t->piece_bytes = is_aligned ? t->piece_bytes & ~(block - 1)
				    : min_u64(t->piece_bytes, head ? head : block);
	if (is_aligned == t->is_direct)
		return 0;
	t->is_direct = is_aligned;
	return note_call(io_u, "fcntl",
			 or_errno(fcntl(t->fd, F_SETFL, is_aligned ? flags : flags & ~O_DIRECT)));
}

int transfer_prepare(struct transfer *t, const struct io_u *io_u)
{
	struct file_call *call = io_u->call;
	int status = 0;

	t->piece_bytes = call->access->piece_bytes;
	if (!transfer_writes(io_u))
		return 0;
	t->piece_bytes = min_u64(t->piece_bytes, t->end - t->offset);
	if (call->access->open_flags & O_DIRECT)
		status = align_piece(t, io_u);
	call->fill(call, io_u->buf, t->offset, t->piece_bytes);
	return status;
}

int transfer_advance(struct transfer *t, const struct io_u *io_u, int64_t result)
{
	struct file_call *call = io_u->call;
	const bool writes = transfer_writes(io_u);

	if (result == -EINTR)
		return 0;
	if (result < 0 || (writes && !result))
		return note_call(io_u, writes ? "write" : "read", result ? result : -EIO);
	if (!writes && call->check)
		call->check(call, io_u->buf, t->offset, (uint64_t)result);
	t->offset += (uint64_t)result;
	/* A direct read cannot go on from within a block, and stops there only at the end. */
	t->is_over = (t->offset >= t->end && !call->reads_to_end) || !result ||
		     (!writes && t->is_direct && (t->offset & (call->access->alignment - 1)));
	return t->is_over && t->offset < t->end && call->needs_all ? -ENODATA : 0;
}

static int move_data(struct transfer *t, const struct io_u *io_u)
{
	int status = 0;

	while (!t->is_over && !status && !(status = transfer_prepare(t, io_u)))
		status = transfer_advance(
			t, io_u,
			or_errno(transfer_writes(io_u) ? pwrite(t->fd, io_u->buf, t->piece_bytes,
								(off_t)t->offset)
						       : pread(t->fd, io_u->buf, t->piece_bytes,
							       (off_t)t->offset)));
	if (!status && transfer_writes(io_u) && io_u->call->access->flushes)
		status = note_call(io_u, "fsync", or_errno(fsync(t->fd)));
	return status;
}

static NOINLINE int64_t transfer_file(struct io_u *io_u)
{
	const int fd = TEMP_FAILURE_RETRY(
		open(io_u->call->path, transfer_open_flags(io_u), WHOLE_FILE_MODE));
	struct transfer t;
	int status, closed;

	if (fd < 0)
		return note_call(io_u, "open", -errno);
	status = transfer_begin(&t, io_u, fd);
	status = status ? status : move_data(&t, io_u);
	closed = note_call(io_u, "close", or_errno(close(fd)));
	io_u->op.bytes = t.offset - t.start;
	return status ? status : closed ? closed : (int64_t)io_u->op.bytes;
}

static NOINLINE int list(const char *path)
{
	const int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	char entries[32 * KIB]; /* as much as readdir() asks for */
	int64_t got;

	if (fd < 0)
		return -errno;
	do
		got = or_errno(getdents64(fd, entries, sizeof(entries)));
	while (got > 0);
	close(fd);
	return (int)got;
}

static int64_t execute(void *queue, struct io_u *io_u)
{
	const char *path = io_u->call->path;
	struct stat status;

	(void)queue;
	/* The shortest operation is spared the jump through a table. */
	if (io_u->op.file_op == FILE_STAT)
		return or_errno(fstatat(AT_FDCWD, path, &status, 0));
	switch (io_u->op.file_op) {
	case FILE_SETATTR:
		return or_errno(utimensat(AT_FDCWD, path, NULL, AT_SYMLINK_NOFOLLOW));
	case FILE_RENAME:
		return or_errno(rename(path, io_u->call->new_path));
	case FILE_LIST:
		return list(path);
	case FILE_DELETE:
		return or_errno(unlink(path));
	case FILE_MKDIR:
		return or_errno(mkdir(path, WHOLE_FOLDER_MODE));
	case FILE_RMDIR:
		return or_errno(rmdir(path));
	default:
		return transfer_file(io_u);
	}
}

const struct ioengine whole_file_engine = {
	.name = "psync",
	.flags = ENGINE_NO_FILES | ENGINE_WHOLE_FILES,
	.ops = OPS_READ_WRITE,
	.file_ops = ~0U,
	.execute = execute,
};
