/* The memory that the supervisor and the workers share. */
#include "run/arena.h"

#include <errno.h>
#include <sys/eventfd.h>
#include <sys/mman.h>

#include "sys/futex.h"

/* Only ThreadSanitizer's runtime has it. */
extern void AnnotateBenignRaceSized(const char *file, int line, const volatile void *start,
				    size_t bytes, const char *why) __attribute__((weak));

static void declare_shared_counters(const struct slot *slot)
{
	if (AnnotateBenignRaceSized)
		AnnotateBenignRaceSized(__FILE__, __LINE__, &slot->counters,
					offsetof(struct slot, logs) -
						offsetof(struct slot, counters),
					"counters with one writer");
}

int arena_create(struct arena **arena, size_t slot_count, size_t lock_count, struct error *err)
{
	size_t bytes = sizeof(struct arena) + slot_count * sizeof(struct slot) +
		       lock_count * sizeof(struct file_lock);
	int wake_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK), code;

	if (wake_fd < 0)
		return fail_errno(err, errno, "cannot create an eventfd");
	*arena = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
		      MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	if (*arena == MAP_FAILED) {
		code = errno;
		close(wake_fd);
		return fail_errno(err, code, "cannot allocate shared memory for the jobs");
	}
	for (size_t i = 0; i < slot_count; i++)
		declare_shared_counters(&(*arena)->slots[i]);
	(*arena)->bytes = bytes;
	(*arena)->wake_fd = wake_fd;
	(*arena)->locks = (struct file_lock *)((*arena)->slots + slot_count);
	return 0;
}

void arena_destroy(struct arena *arena)
{
	close(arena->wake_fd);
	munmap(arena, arena->bytes);
}

void slot_set_state(struct arena *arena, struct slot *slot, enum job_state state)
{
	int wake_fd = arena->wake_fd;

	slot->state = state;
	eventfd_write(wake_fd, 1);
}

void slot_fail(struct slot *slot, const struct error *err)
{
	if (!slot->failed)
		slot->error = *err;
	slot->failed = true;
}

void slot_stop(struct slot *slot)
{
	if (atomic_exchange(&slot->stop, 1))
		return;
	slot->due_ns = 0;
	futex_wake_all(&slot->stop);
}
