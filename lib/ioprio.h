/* Linux's I/O priority: a class, a hint and a level, in 16 bits. */
#ifndef BRIO_LIB_IOPRIO_H
#define BRIO_LIB_IOPRIO_H

#include "lib/base.h"

enum {
	PRIORITY_BEST_EFFORT = 2,
	PRIORITY_LAST_CLASS = 3,
	PRIORITY_LAST_LEVEL = 7,
	PRIORITY_LAST_HINT = 1023,
};

static inline uint16_t ioprio_make(uint64_t class, uint64_t level, uint64_t hint)
{
	return (uint16_t)(class << 13 | hint << 3 | level);
}

static inline unsigned ioprio_class(uint16_t ioprio)
{
	return ioprio >> 13;
}

static inline unsigned ioprio_level(uint16_t ioprio)
{
	return ioprio & PRIORITY_LAST_LEVEL;
}

static inline unsigned ioprio_hint(uint16_t ioprio)
{
	return ioprio >> 3 & PRIORITY_LAST_HINT;
}

#endif
