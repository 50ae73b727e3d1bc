/*
 * A library for LD_PRELOAD that fails allocation number FAIL_NTH, counted from 1 over all the
 * processes and threads of a run.  The file FAIL_TALLY holds three counts of 8 bytes: the
 * allocations, how many of its own blocks the first process still had when it left by exit(), and
 * how many its forks had of those that they allocated, when they left by _exit().
 */
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <malloc.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#define MOST_BLOCKS 512

enum {
	ALLOCATIONS,
	LEAKS,
	LEAKS_OF_FORKS,
	TALLIES
};

void *libc_malloc(size_t bytes) __asm__("__libc_malloc");
void *libc_calloc(size_t count, size_t size) __asm__("__libc_calloc");
void *libc_realloc(void *old, size_t bytes) __asm__("__libc_realloc");
void *libc_memalign(size_t alignment, size_t bytes) __asm__("__libc_memalign");

void libc_free(void *block) __asm__("__libc_free");

static _Atomic uint64_t *tally;
static void *_Atomic blocks[MOST_BLOCKS];
static uintptr_t program_start, program_bytes;
static uint64_t nth;
static bool is_fork;

/* The first object is the program. */
static int find_program(struct dl_phdr_info *info, size_t size, void *unused)
{
	(void)size, (void)unused;
	for (const ElfW(Phdr) *part = info->dlpi_phdr; part < info->dlpi_phdr + info->dlpi_phnum;
	     part++) {
		if (part->p_type == PT_LOAD && (part->p_flags & PF_X)) {
			program_start = info->dlpi_addr + part->p_vaddr;
			program_bytes = part->p_memsz;
		}
	}
	return 1;
}

static void begin_fork(void)
{
	is_fork = true;
	for (size_t i = 0; i < MOST_BLOCKS; i++)
		blocks[i] = NULL;
}

__attribute__((constructor)) static void begin(void)
{
	const char *number = getenv("FAIL_NTH"), *path = getenv("FAIL_TALLY");
	const int fd = path ? open(path, O_RDWR | O_CREAT, 0644) : -1;

	if (!number || fd < 0 || ftruncate(fd, TALLIES * sizeof(*tally)))
		_exit(125);
	dl_iterate_phdr(find_program, NULL);
	pthread_atfork(NULL, NULL, begin_fork);
	nth = strtoull(number, NULL, 10);
	tally = mmap(NULL, TALLIES * sizeof(*tally), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	close(fd);
}

static bool fails(void)
{
	if (!tally || ++tally[ALLOCATIONS] != nth)
		return false;
	errno = ENOMEM;
	return true;
}

__attribute__((destructor)) static void end(void)
{
	for (size_t i = 0; i < MOST_BLOCKS; i++)
		tally[is_fork ? LEAKS_OF_FORKS : LEAKS] += blocks[i] != NULL;
}

void _exit(int status)
{
	if (is_fork)
		end();
	for (;;)
		syscall(SYS_exit_group, status);
}

static void replace_block(void *old, void *new)
{
	for (size_t i = 0; i < MOST_BLOCKS; i++) {
		void *expected = old;

		if (blocks[i] == old && atomic_compare_exchange_strong(&blocks[i], &expected, new))
			return;
	}
}

/* Libraries keep some blocks for good, so only the program's own are noted. */
static void *note(void *block, const void *caller)
{
	if (block && (uintptr_t)caller - program_start < program_bytes)
		replace_block(NULL, block);
	return block;
}

#define counted(block) note(block, __builtin_return_address(0))

void free(void *ptr)
{
	if (ptr)
		replace_block(ptr, NULL);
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
	void *block = fails() ? NULL : libc_realloc(ptr, size);

	if (ptr && block)
		replace_block(ptr, NULL);
	return counted(block);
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
