/* Sleeping on a word of shared memory, across threads and processes alike. */
#ifndef BRIO_SYS_FUTEX_H
#define BRIO_SYS_FUTEX_H

#include <limits.h>
#include <linux/futex.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "lib/clock.h"

/* Returns when woken, at the deadline, at once if the word is not as expected, or for no reason. */
static inline void futex_wait(_Atomic uint32_t *word, uint32_t expected, uint64_t deadline_ns)
{
	struct timespec deadline = to_timespec(deadline_ns);

	syscall(SYS_futex, word, FUTEX_WAIT_BITSET, expected,
		deadline_ns == NEVER ? NULL : &deadline, NULL, FUTEX_BITSET_MATCH_ANY);
}

static inline void futex_wake_one(_Atomic uint32_t *word)
{
	syscall(SYS_futex, word, FUTEX_WAKE, 1, NULL, NULL, 0);
}

static inline void futex_wake_all(_Atomic uint32_t *word)
{
	syscall(SYS_futex, word, FUTEX_WAKE, INT_MAX, NULL, NULL, 0);
}

#endif
