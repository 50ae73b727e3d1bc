/*
 * Time. Everything is in nanoseconds of CLOCK_MONOTONIC, so processes can compare their readings.
 *
 * A struct clock gives the same time from the CPU's counter, at less than half the cost. It uses
 * the counter only while the kernel does, and only while the two agree.
 */
#ifndef BRIO_LIB_CLOCK_H
#define BRIO_LIB_CLOCK_H

#include <time.h>

#include "lib/base.h"

/* One reading of both clocks. */
struct clock_pair {
	uint64_t ticks, ns;
};

/* Belongs to one thread. */
struct clock {
	uint64_t ns_per_tick; /* 32.32 fixed point; 0 when the counter is not in use */
	struct clock_pair base;
	struct clock_pair checked; /* the last comparison with the kernel's clock */
	uint64_t next_check_ns;
};

uint64_t system_clock_ns(clockid_t id);

static inline uint64_t monotonic_ns(void)
{
	return system_clock_ns(CLOCK_MONOTONIC);
}

static inline struct timespec to_timespec(uint64_t ns)
{
	return (struct timespec){ (time_t)(ns / NS_PER_SEC), (long)(ns % NS_PER_SEC) };
}

/* Call first in main: the counter's rate is learnt from the time that set-up takes anyway. */
void clock_anchor(void);

void clock_init(struct clock *clock, bool allow_counter);

/* Steers the clock towards the kernel's, with no step. Call it when next_check_ns has passed. */
void clock_check(struct clock *clock);

static ALWAYS_INLINE uint64_t clock_ticks(void)
{
#ifdef __x86_64__
	return __builtin_ia32_rdtsc();
#else
	return 0;
#endif
}

static ALWAYS_INLINE uint64_t clock_ns_at(const struct clock *clock, uint64_t ticks)
{
	return clock->base.ns +
	       (uint64_t)(((uint128)(ticks - clock->base.ticks) * clock->ns_per_tick) >> 32);
}

static ALWAYS_INLINE uint64_t clock_now(const struct clock *clock)
{
	if (likely(clock->ns_per_tick))
		return clock_ns_at(clock, clock_ticks());
	/* Never behind what the counter last said. */
	return max_u64(monotonic_ns(), clock->base.ns);
}

#endif
