/* Memory for I/O buffers. */
#include "sys/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <linux/magic.h>
#include <sys/mman.h>
#include <sys/shm.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "sys/sysfs.h"

#define READ_WRITE (PROT_READ | PROT_WRITE)
#define ANONYMOUS (MAP_PRIVATE | MAP_ANONYMOUS)

static void *attach_shm(size_t bytes, int flags)
{
	int id = shmget(IPC_PRIVATE, bytes, IPC_CREAT | 0600 | flags), code;
	void *start;

	if (id < 0)
		return MAP_FAILED;
	start = shmat(id, NULL, 0);
	code = errno;
	shmctl(id, IPC_RMID, NULL);
	errno = code;
	return start;
}

/* Another job may be creating and removing a file of the same name. */
static int open_backing(const char *path)
{
	int fd = open(path, O_RDWR | O_CLOEXEC);

	if (fd >= 0 || errno != ENOENT)
		return fd;
	fd = open(path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
	if (fd >= 0)
		unlink(path);
	return fd;
}

/* A part of the file that no other job has. The lock on it lasts as long as the mapping. */
static off_t claim_part(int fd, const struct memory_request *request, size_t bytes)
{
	struct flock part = { .l_type = F_WRLCK, .l_len = (off_t)bytes };

	for (part.l_start = (off_t)(request->share * bytes); fcntl(fd, F_OFD_SETLK, &part);
	     part.l_start += part.l_len) {
		struct flock other = part;

		if (errno != EAGAIN || fcntl(fd, F_OFD_GETLK, &other) || !other.l_len)
			return -1;
	}
	return part.l_start;
}

static int map_part(const struct memory_request *request, int fd, size_t bytes, char **start,
		    struct error *err)
{
	struct statfs system;
	struct stat status;
	off_t offset;
	int code;

	/* The guard sees only a job's targets, so this must be no second way to a disk. */
	if (fstat(fd, &status) || S_ISBLK(status.st_mode))
		return fail(err, EINVAL, "a block device cannot hold the buffers");
	if (request->kind == MEMORY_MAPPED_HUGE &&
	    (fstatfs(fd, &system) || (uint32_t)system.f_type != HUGETLBFS_MAGIC))
		return fail(err, EINVAL, "mmaphuge needs a file on hugetlbfs");
	offset = claim_part(fd, request, bytes);
	if (offset < 0)
		return fail_errno(err, errno, "cannot lock a part of it");
	/* Reserved, so that a full file system is an error here and not a SIGBUS later. */
	code = posix_fallocate(fd, offset, (off_t)bytes);
	if (code && code != ENODEV)
		return fail_errno(err, code, "cannot reserve %zu bytes%s", bytes,
				  request->kind == MEMORY_MAPPED_HUGE
					  ? " (see the sysctl vm.nr_hugepages)"
					  : "");
	*start = mmap(NULL, bytes, READ_WRITE,
		      request->kind == MEMORY_MAPPED ? MAP_PRIVATE : MAP_SHARED, fd, offset);
	return *start == MAP_FAILED ? fail_errno(err, errno, "cannot map it") : 0;
}

static int map_file(const struct memory_request *request, size_t bytes, char **start,
		    struct error *err)
{
	int fd = open_backing(request->path);
	int status = fd < 0 ? fail_errno(err, errno, "cannot open it")
			    : map_part(request, fd, bytes, start, err);

	if (fd >= 0)
		close(fd);
	return status ? fail_within(err, "mem: %s: ", request->path) : 0;
}

/* Transparent huge pages need an aligned start, so the mapping is made too long and trimmed. */
static void *map_transparent(size_t bytes, size_t page_bytes)
{
	char *start = mmap(NULL, bytes + page_bytes, READ_WRITE, ANONYMOUS, -1, 0);
	size_t lead = -(uintptr_t)start % page_bytes;

	if (start == MAP_FAILED)
		return start;
	if (lead)
		munmap(start, lead);
	munmap(start + lead + bytes, page_bytes - lead);
	madvise(start + lead, bytes, MADV_HUGEPAGE);
	return start + lead;
}

static void *map_pages(enum memory_kind kind, size_t bytes, int huge_size_bits)
{
	switch (kind) {
	case MEMORY_SHM:
		return attach_shm(bytes, 0);
	case MEMORY_SHM_HUGE:
		return attach_shm(bytes, SHM_HUGETLB | huge_size_bits);
	case MEMORY_MAPPED_HUGE:
	case MEMORY_HUGE_IF_ANY:
		return mmap(NULL, bytes, READ_WRITE, ANONYMOUS | MAP_HUGETLB | huge_size_bits, -1,
			    0);
	case MEMORY_MAPPED_SHARED:
		return mmap(NULL, bytes, READ_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	default:
		return mmap(NULL, bytes, READ_WRITE, ANONYMOUS, -1, 0);
	}
}

/*
 * mmap and shmget both take the size of a huge page in the same bits, and fail with EINVAL if the
 * machine has no such size. With none given, they use its default.
 */
static void *map(const struct memory_request *request, size_t bytes)
{
	const int size_bits = (int)(log2_floor(request->huge_page_bytes | 1) << MAP_HUGE_SHIFT);
	void *start = map_pages(request->kind, bytes, size_bits);

	return start == MAP_FAILED && errno == EINVAL ? map_pages(request->kind, bytes, 0) : start;
}

int memory_get(const struct memory_request *request, size_t bytes, struct memory *memory,
	       struct error *err)
{
	const enum memory_kind kind = request->kind;
	const bool huge = kind == MEMORY_SHM_HUGE || kind == MEMORY_MAPPED_HUGE ||
			  kind == MEMORY_HUGE_IF_ANY || kind == MEMORY_TRANSPARENT;
	const size_t page_bytes = (size_t)sysconf(_SC_PAGESIZE);
	bool transparent;
	char *start = MAP_FAILED;

	bytes = round_up(bytes, huge ? request->huge_page_bytes : page_bytes);
	if (request->path && map_file(request, bytes, &start, err))
		return -1;
	if (!request->path && kind != MEMORY_TRANSPARENT)
		start = map(request, bytes);
	transparent =
		start == MAP_FAILED && (kind == MEMORY_HUGE_IF_ANY || kind == MEMORY_TRANSPARENT);
	if (transparent)
		start = map_transparent(bytes, request->huge_page_bytes);
	if (start == MAP_FAILED)
		return fail_errno(
			err, errno, "cannot get %" PRIu64 " MiB of %s", round_up(bytes, MIB) / MIB,
			huge && !transparent ? "huge pages (see the sysctl vm.nr_hugepages)"
					     : "memory");
	/* A fork must not make pages copy-on-write while direct I/O is in flight to them. */
	madvise(start, bytes, MADV_DONTFORK);
	for (volatile char *page = start; page < start + bytes; page += page_bytes)
		*page = 0;
	*memory = (struct memory){
		.start = start,
		.bytes = bytes,
		.is_shm = kind == MEMORY_SHM || kind == MEMORY_SHM_HUGE,
		.huge_bytes = transparent ? min_u64(mapping_bytes_at(start).transparent_huge, bytes)
			      : huge	  ? bytes
					  : 0,
	};
	return 0;
}

int memory_get_locked(size_t bytes, struct memory *memory, struct error *err)
{
	const size_t all_bytes = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
	int code;

	if (bytes + 128 * MIB > all_bytes)
		return fail(err, ENOMEM, "that would leave this machine less than 128 MiB");
	if (memory_get(&(struct memory_request){ 0 }, bytes, memory, err))
		return -1;
	if (!mlock(memory->start, memory->bytes))
		return 0;
	code = errno;
	memory_put(memory);
	return fail_errno(err, code, "cannot lock the memory (see ulimit -l)");
}

void memory_put(struct memory *memory)
{
	if (memory->is_shm)
		shmdt(memory->start);
	else if (memory->start)
		munmap(memory->start, memory->bytes);
	*memory = (struct memory){ 0 };
}
