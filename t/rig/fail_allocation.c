/*
 * A library for LD_PRELOAD that fails allocation number FAIL_NTH, counted from 1 over all the
 * processes and threads of a run. The file FAIL_TALLY holds the count, in 8 bytes, and then how
 * many blocks the first process still had when it left by exit().
 */
#include <errno.h>
#include <fcntl.h>
#include <malloc.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

void *libc_malloc(size_t bytes) __asm__("__libc_malloc");
void *libc_calloc(size_t count, size_t size) __asm__("__libc_calloc");
void *libc_realloc(void *old, size_t bytes) __asm__("__libc_realloc");
void *libc_memalign(size_t alignment, size_t bytes) __asm__("__libc_memalign");

void libc_free(void *block) __asm__("__libc_free");

static _Atomic uint64_t *tally;
static _Atomic int64_t blocks;
static uint64_t nth;

__attribute__((constructor)) static void begin(void)
{
	const char *number = getenv("FAIL_NTH"), *path = getenv("FAIL_TALLY");
	const int fd = path ? open(path, O_RDWR | O_CREAT, 0644) : -1;

	if (!number || fd < 0 || ftruncate(fd, 2 * sizeof(*tally)))
		_exit(125);
	nth = strtoull(number, NULL, 10);
	tally = mmap(NULL, 2 * sizeof(*tally), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	close(fd);
}

static bool fails(void)
{
	if (!tally || ++*tally != nth)
		return false;
	errno = ENOMEM;
	return true;
}

__attribute__((destructor)) static void end(void)
{
	tally[1] = (uint64_t)blocks;
}

static void *counted(void *block)
{
	blocks += block != NULL;
	return block;
}

void free(void *ptr)
{
	blocks -= ptr != NULL;
	libc_free(ptr);
}

void *malloc(size_t size)
{
	return fails() ? NULL : counted(libc_malloc(size));
}

void *calloc(size_t nmemb, size_t size)
{
	return fails() ? NULL : counted(libc_calloc(nmemb, size));
}

void *realloc(void *ptr, size_t size)
{
	if (!ptr)
		return malloc(size);
	return fails() ? NULL : libc_realloc(ptr, size);
}

void *aligned_alloc(size_t alignment, size_t size)
{
	return fails() ? NULL : counted(libc_memalign(alignment, size));
}

int posix_memalign(void **memptr, size_t alignment, size_t size)
{
	*memptr = aligned_alloc(alignment, size);
	return *memptr ? 0 : ENOMEM;
}

void *mmap(void *addr, size_t len, int prot, int flags, int fd, off_t offset)
{
	if (fails())
		return MAP_FAILED;
	return (void *)syscall(SYS_mmap, addr, len, prot, flags, fd, offset); /* NOLINT */
}
