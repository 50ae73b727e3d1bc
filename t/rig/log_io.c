/*
 * A library for LD_PRELOAD that logs each read, write, trim and flush of the files under the folder
 * LOG_IO_FOLDER, with its bytes, to the new file LOG_IO_FILE. One lock over all processes puts the
 * operations in the order in which they took effect. It sees the system calls of the blocking
 * engines and of libaio.
 *
 * A thread with an I/O priority is a job, and its level names its section.
 *
 * LOG_IO_FAULT="ACTION NTH POSITION FILE" acts on the jobs' Nth write, from 1. The log keeps the
 * bytes that were meant.
 *
 *	flip		flips the bit at POSITION, modulo the write's bits
 *	noise		fills the write's part of the sector that holds that bit with noise
 *	drop		stores nothing
 *	misdirect	stores the write at offset POSITION of FILE, as far as that file reaches
 *	kill		after the write, stops all I/O and kills the first process
 *	interrupt	after the write, sends that process SIGINT
 */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/aio_abi.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#define LOG_BYTES (64 << 20)
#define SECTOR 512
#define RIG_FAILED 99
#define IOPRIO_OF_THREAD 1
/* Longer than the 20 ms between two saves of a verify state. */
#define PAUSE_BEFORE_KILL_US 40000
#define PAUSE_AFTER_SIGINT_US 5000

enum kind {
	READ,
	WRITE,
	SYNC_WRITE,
	TRIM,
	FLUSH,
};

/* t/verify_model/events.py reads these two. A record's bytes follow it. */
struct log {
	uint64_t used;
	uint32_t faulted_record; /* from 1 */
	uint32_t records, writes;
	atomic_int locked, first_process;
	uint32_t unused;
	char text[];
};

struct record {
	uint64_t offset;
	uint32_t length, kind, section, thread;
	char file[40];
};

struct operation {
	struct record record;
	int fd;		   /* the rig's own, which can both read and write */
	char *overwritten; /* set only for the write that meets the fault */
};

int io_submit(aio_context_t context, long count, struct iocb **requests);

static struct log *shared;
static const char *folder;
static struct {
	char action[16], file[40];
	unsigned long nth, position;
} fault;

static void parse_fault(char *text)
{
	snprintf(fault.action, sizeof(fault.action), "%s", strsep(&text, " "));
	if (!text)
		errx(RIG_FAILED, "LOG_IO_FAULT needs the number of a write");
	fault.nth = strtoul(text, &text, 10);
	fault.position = strtoul(text, &text, 10);
	snprintf(fault.file, sizeof(fault.file), "%s", text + strspn(text, " "));
}

static __attribute__((constructor)) void open_log(void)
{
	const char *path = getenv("LOG_IO_FILE"), *rule = getenv("LOG_IO_FAULT");
	char text[128];
	int fd, none = 0;

	folder = getenv("LOG_IO_FOLDER");
	if (!path || !folder)
		errx(RIG_FAILED, "set LOG_IO_FILE and LOG_IO_FOLDER");
	fd = open(path, O_RDWR | O_CREAT, 0644);
	if (fd < 0 || ftruncate(fd, LOG_BYTES))
		err(RIG_FAILED, "%s", path);
	shared = mmap(NULL, LOG_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (shared == MAP_FAILED)
		err(RIG_FAILED, "%s", path);
	close(fd);
	atomic_compare_exchange_strong(&shared->first_process, &none, getpid());
	if (rule) {
		snprintf(text, sizeof(text), "%s", rule);
		parse_fault(text);
	}
}

/* Bytes past the end of the file are left as they are. */
static void load(int fd, char *bytes, size_t length, uint64_t offset)
{
	if (syscall(SYS_pread64, fd, bytes, length, offset) < 0)
		err(RIG_FAILED, "log_io: read");
}

static void store(int fd, const char *bytes, size_t length, uint64_t offset)
{
	if (syscall(SYS_pwrite64, fd, bytes, length, offset) != (long)length)
		err(RIG_FAILED, "log_io: write");
}

/* Takes the lock if the file is one to log. An offset of -1 stands for the file's position. */
static bool begin(struct operation *op, enum kind kind, int fd, off_t offset, size_t length)
{
	char link[32], path[PATH_MAX];
	ssize_t end;
	long priority;

	if (!shared)
		return false;
	snprintf(link, sizeof(link), "/proc/self/fd/%d", fd);
	end = readlink(link, path, sizeof(path) - 1);
	path[end < 0 ? 0 : end] = '\0';
	if (strncmp(path, folder, strlen(folder)) || path[strlen(folder)] != '/')
		return false;
	*op = (struct operation){ .fd = open(link, O_RDWR | O_CLOEXEC) };
	if (op->fd < 0 && errno == EISDIR)
		return false;
	if (op->fd < 0)
		err(RIG_FAILED, "%s", path);

	priority = syscall(SYS_ioprio_get, IOPRIO_OF_THREAD, 0);
	op->record = (struct record){
		.offset = offset < 0 ? lseek(fd, 0, SEEK_CUR) : offset,
		.kind = kind == WRITE && fcntl(fd, F_GETFL) & O_DSYNC ? SYNC_WRITE : kind,
		.section = priority >> 13 ? priority & 7 : 0,
		.thread = gettid(),
	};
	snprintf(op->record.file, sizeof(op->record.file), "%.39s", path + strlen(folder) + 1);

	while (atomic_exchange(&shared->locked, 1))
		usleep(50);
	if (kind == WRITE && op->record.section && ++shared->writes == fault.nth) {
		op->overwritten = calloc(1, length);
		if (!op->overwritten)
			err(RIG_FAILED, "log_io");
		load(op->fd, op->overwritten, length, op->record.offset);
	}
	return true;
}

static void store_elsewhere(const char *bytes, size_t length)
{
	char path[PATH_MAX];
	struct stat status;
	int fd;

	snprintf(path, sizeof(path), "%s/%s", folder, fault.file);
	fd = open(path, O_WRONLY | O_CLOEXEC);
	if (fd < 0)
		return;
	if (!fstat(fd, &status) && (size_t)status.st_size > fault.position) {
		const size_t room = status.st_size - fault.position;

		store(fd, bytes, length < room ? length : room, fault.position);
	}
	close(fd);
}

static bool action_is(const char *name)
{
	return !strcmp(fault.action, name);
}

/* The write has been made, and this changes what it left. */
static void inject(const struct operation *op, const char *bytes)
{
	const uint64_t offset = op->record.offset, length = op->record.length;
	const uint64_t at = offset + fault.position / 8 % length;

	if (action_is("flip")) {
		const char flipped = bytes[at - offset] ^ 1 << fault.position % 8;

		store(op->fd, &flipped, 1, at);
	} else if (action_is("noise")) {
		const uint64_t sector = at - at % SECTOR, start = sector < offset ? offset : sector;
		unsigned seed = fault.position;
		char noise[SECTOR];
		size_t count = 0;

		while (start + count < sector + SECTOR && start + count < offset + length)
			noise[count++] = rand_r(&seed);
		store(op->fd, noise, count, start);
	} else if (action_is("drop")) {
		store(op->fd, op->overwritten, length, offset);
	} else if (action_is("misdirect")) {
		store(op->fd, op->overwritten, length, offset);
		store_elsewhere(bytes, length);
	} else if (action_is("interrupt")) {
		kill(shared->first_process, SIGINT);
		usleep(PAUSE_AFTER_SIGINT_US);
	} else if (action_is("kill")) {
		usleep(PAUSE_BEFORE_KILL_US);
		kill(shared->first_process, SIGKILL);
		for (;;)
			pause();
	} else {
		errx(RIG_FAILED, "LOG_IO_FAULT: no action is named %s", fault.action);
	}
}

/* Logs the bytes that the file now holds, unless the operation failed, and frees the lock. */
static void finish(struct operation *op, ssize_t moved)
{
	const int error = errno;

	if (moved > 0 || (!moved && op->record.kind == FLUSH)) {
		char *bytes = shared->text + shared->used + sizeof(op->record);

		if (bytes + moved > (char *)shared + LOG_BYTES)
			errx(RIG_FAILED, "log_io: the log is full");
		op->record.length = moved;
		memcpy(shared->text + shared->used, &op->record, sizeof(op->record));
		load(op->fd, bytes, moved, op->record.offset);
		shared->used += sizeof(op->record) + moved;
		shared->records++;
		if (op->overwritten && op->record.length) {
			shared->faulted_record = shared->records;
			inject(op, bytes);
		}
	}
	shared->locked = 0;
	free(op->overwritten);
	close(op->fd);
	errno = error;
}

/* Each vector is logged as an operation of its own, since vsync joins a job's I/Os into one call.
 */
static ssize_t transfer(enum kind kind, int fd, const struct iovec *vectors, int count,
			off_t offset, int flags)
{
	const long call = kind == READ ? SYS_preadv2 : SYS_pwritev2;
	ssize_t total = 0;

	for (const struct iovec *vector = vectors; vector < vectors + count; vector++) {
		const off_t at = offset < 0 ? -1 : offset + total;
		struct operation op;
		ssize_t moved;

		if (!begin(&op, kind, fd, at, vector->iov_len))
			return syscall(call, fd, vectors, count, offset, 0L, flags);
		moved = syscall(call, fd, vector, 1, at, 0L, flags);
		finish(&op, moved);
		if (moved < 0)
			return total ? total : -1;
		total += moved;
		if ((size_t)moved < vector->iov_len)
			break;
	}
	return total;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's names */
ssize_t pread64(int fd, void *bytes, size_t length, off64_t offset)
{
	return transfer(READ, fd, &(struct iovec){ bytes, length }, 1, offset, 0);
}

ssize_t pwrite64(int fd, const void *bytes, size_t length, off64_t offset)
{
	return transfer(WRITE, fd, &(struct iovec){ (void *)bytes, length }, 1, offset, 0);
}

ssize_t read(int fd, void *bytes, size_t length)
{
	return pread64(fd, bytes, length, -1);
}

ssize_t write(int fd, const void *bytes, size_t length)
{
	return pwrite64(fd, bytes, length, -1);
}

ssize_t readv(int fd, const struct iovec *vectors, int count)
{
	return transfer(READ, fd, vectors, count, -1, 0);
}

ssize_t writev(int fd, const struct iovec *vectors, int count)
{
	return transfer(WRITE, fd, vectors, count, -1, 0);
}

ssize_t preadv64(int fd, const struct iovec *vectors, int count, off64_t offset)
{
	return transfer(READ, fd, vectors, count, offset, 0);
}

ssize_t pwritev64(int fd, const struct iovec *vectors, int count, off64_t offset)
{
	return transfer(WRITE, fd, vectors, count, offset, 0);
}

/* The flush is left out: the folder is scratch, and the log says what would be durable. */
int fsync(int fd)
{
	struct operation op;

	if (begin(&op, FLUSH, fd, 0, 0))
		finish(&op, 0);
	return 0;
}

int fdatasync(int fd)
{
	return fsync(fd);
}

int fallocate64(int fd, int mode, off64_t offset, off64_t length)
{
	struct operation op;
	const bool logged = mode & (FALLOC_FL_PUNCH_HOLE | FALLOC_FL_ZERO_RANGE) &&
			    begin(&op, TRIM, fd, offset, length);
	const int status = syscall(SYS_fallocate, fd, mode, offset, length);

	if (logged)
		finish(&op, status ? -1 : length);
	return status;
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

/* Buffered I/O is done by the time that the kernel's io_submit returns. */
int io_submit(aio_context_t context, long count, struct iocb **requests)
{
	for (int i = 0; i < count; i++) {
		const struct iocb *request = requests[i];
		const enum kind kind = request->aio_lio_opcode == IOCB_CMD_PREAD    ? READ
				       : request->aio_lio_opcode == IOCB_CMD_PWRITE ? WRITE
										    : FLUSH;
		const size_t length = kind == FLUSH ? 0 : request->aio_nbytes;
		struct operation op;
		const bool logged =
			begin(&op, kind, request->aio_fildes, request->aio_offset, length);
		const bool taken = syscall(SYS_io_submit, context, 1, requests + i) == 1;

		if (logged)
			finish(&op, taken ? (ssize_t)length : -1);
		if (!taken)
			return i ? i : -errno;
	}
	return count;
}
