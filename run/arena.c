/* The memory that the supervisor and the workers share. */
#include "run/arena.h"

#include <errno.h>
#include <sys/eventfd.h>
#include <sys/mman.h>

#include "sys/futex.h"

/* Only ThreadSanitizer's runtime has it. */
extern void AnnotateBenignRaceSized(const char *file, int line, const volatile void *start,
				    size_t bytes, const char *why) __attribute__((weak));

int arena_create(struct arena **arena, size_t slot_count, size_t lock_count, struct error *err)
{
	const size_t news_words = slot_count / 64 + 1;
	size_t bytes = sizeof(struct arena) + slot_count * sizeof(struct slot) +
		       (news_words + slot_count) * sizeof(uint64_t) +
		       lock_count * sizeof(struct file_lock);
	int wake_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);

	if (wake_fd < 0)
		return fail_errno(err, errno, "cannot create an eventfd");
	*arena = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
		      MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	if (*arena == MAP_FAILED) {
		error_format_errno(err, errno, "cannot allocate shared memory for the jobs");
		close(wake_fd);
		return -1;
	}
	for (size_t i = 0; AnnotateBenignRaceSized && i < slot_count; i++)
		AnnotateBenignRaceSized(__FILE__, __LINE__, &(*arena)->slots[i].counters,
					offsetof(struct slot, logs) -
						offsetof(struct slot, counters),
					"counters with one writer");
	(*arena)->bytes = bytes;
	(*arena)->wake_fd = wake_fd;
	(*arena)->slot_count = slot_count;
	(*arena)->news = (_Atomic uint64_t *)((*arena)->slots + slot_count);
	(*arena)->ramp_bytes = (*arena)->news + news_words;
	(*arena)->locks = (struct file_lock *)((*arena)->ramp_bytes + slot_count);
	return 0;
}

void arena_destroy(struct arena *arena)
{
	close(arena->wake_fd);
	munmap(arena, arena->bytes);
}

void slot_post_news(struct arena *arena, struct slot *slot)
{
	const size_t index = (size_t)(slot - arena->slots);

	arena->news[index / 64] |= UINT64_C(1) << index % 64;
	eventfd_write(arena->wake_fd, 1);
}

size_t arena_take_news(struct arena *arena, size_t from)
{
	for (; from < arena->slot_count; from = round_up(from + 1, 64)) {
		const uint64_t later = arena->news[from / 64] >> from % 64;

		if (later) {
			from += (size_t)__builtin_ctzll(later);
			arena->news[from / 64] &= ~(UINT64_C(1) << from % 64);
			return from;
		}
	}
	return arena->slot_count;
}

void slot_set_state(struct arena *arena, struct slot *slot, enum job_state state)
{
	slot->state = state;
	flow_set_present(slot->flow_member,
			 state == JOB_READY || state == JOB_RAMPING || state == JOB_RUNNING);
	/* Checked last, since the supervisor may set either flag at any time. */
	if (slot->failed || slot->stop)
		flow_set_present(slot->flow_member, false);
	slot_post_news(arena, slot);
}

void slot_fail(struct slot *slot, const struct error *err)
{
	if (!slot->failed)
		slot->error = *err;
	slot->failed = true;
	flow_set_present(slot->flow_member, false);
}

void slot_stop(struct slot *slot)
{
	if (atomic_exchange(&slot->stop, 1))
		return;
	flow_set_present(slot->flow_member, false);
	slot->due_ns = 0;
	futex_wake_all(&slot->stop);
}
