/* Memory for I/O buffers. */
#include "sys/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/shm.h>
#include <unistd.h>

#define READ_WRITE (PROT_READ | PROT_WRITE)
#define ANONYMOUS (MAP_PRIVATE | MAP_ANONYMOUS)

/* mmap and shmget both take the size of a huge page in these bits. */
static int huge_size_flag(const struct memory_request *request)
{
	return (int)(log2_floor(request->huge_page_bytes) << MAP_HUGE_SHIFT);
}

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

static void *map_file(const struct memory_request *request, size_t bytes)
{
	int fd = open(request->path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600), code;
	off_t offset = fd < 0 ? (off_t)(request->share * bytes) : 0;
	void *start = MAP_FAILED;

	if (fd >= 0)
		unlink(request->path);
	else if (errno == EEXIST)
		fd = open(request->path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
	if (fd < 0)
		return MAP_FAILED;
	/* Reserved, so that a full file system is an error here and not a SIGBUS later. */
	errno = posix_fallocate(fd, offset, (off_t)bytes);
	if (!errno || errno == ENODEV)
		start = mmap(NULL, bytes, READ_WRITE,
			     request->kind == MEMORY_MAPPED ? MAP_PRIVATE : MAP_SHARED, fd, offset);
	code = errno;
	close(fd);
	errno = code;
	return start;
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

static uint64_t transparent_huge_bytes(const void *start)
{
	static const char label[] = "AnonHugePages:";
	FILE *maps = fopen("/proc/self/smaps", "re");
	bool inside = false;
	char line[512], *end;
	uint64_t bytes = 0;

	while (maps && fgets(line, sizeof(line), maps)) {
		uintptr_t low = strtoul(line, &end, 16);

		if (*end == '-')
			inside = low <= (uintptr_t)start &&
				 (uintptr_t)start < strtoul(end + 1, NULL, 16);
		else if (inside && !strncmp(line, label, strlen(label)))
			bytes = strtoull(line + strlen(label), NULL, 10) * KIB;
	}
	if (maps)
		fclose(maps);
	return bytes;
}

static void *map(const struct memory_request *request, size_t bytes)
{
	if (request->path)
		return map_file(request, bytes);
	switch (request->kind) {
	case MEMORY_SHM:
		return attach_shm(bytes, 0);
	case MEMORY_SHM_HUGE:
		return attach_shm(bytes, SHM_HUGETLB | huge_size_flag(request));
	case MEMORY_MAPPED_HUGE:
	case MEMORY_HUGE_IF_ANY:
		return mmap(NULL, bytes, READ_WRITE,
			    ANONYMOUS | MAP_HUGETLB | huge_size_flag(request), -1, 0);
	case MEMORY_MAPPED_SHARED:
		return mmap(NULL, bytes, READ_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	default:
		return mmap(NULL, bytes, READ_WRITE, ANONYMOUS, -1, 0);
	}
}

int memory_get(const struct memory_request *request, size_t bytes, struct memory *memory,
	       struct error *err)
{
	const enum memory_kind kind = request->kind;
	const bool huge =
		kind == MEMORY_SHM_HUGE || kind == MEMORY_MAPPED_HUGE || kind == MEMORY_HUGE_IF_ANY;
	const size_t page_bytes = (size_t)sysconf(_SC_PAGESIZE);
	bool transparent;
	char *start;

	bytes = round_up(bytes, huge ? request->huge_page_bytes : page_bytes);
	start = map(request, bytes);
	transparent = start == MAP_FAILED && kind == MEMORY_HUGE_IF_ANY;
	if (transparent)
		start = map_transparent(bytes, request->huge_page_bytes);
	if (start == MAP_FAILED)
		return fail_errno(err, errno, "cannot get %" PRIu64 " MiB of %s%s",
				  round_up(bytes, MIB) / MIB,
				  huge && !transparent
					  ? "huge pages (see the sysctl vm.nr_hugepages)"
					  : "memory",
				  request->path ? " backed by the file that mem= names" : "");
	/* A fork must not make pages copy-on-write while direct I/O is in flight to them. */
	madvise(start, bytes, MADV_DONTFORK);
	for (volatile char *page = start; page < start + bytes; page += page_bytes)
		*page = 0;
	*memory = (struct memory){
		.start = start,
		.bytes = bytes,
		.is_shm = kind == MEMORY_SHM || kind == MEMORY_SHM_HUGE,
		.huge_bytes = transparent ? min_u64(transparent_huge_bytes(start), bytes)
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
