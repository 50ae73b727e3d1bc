/* A byte pattern as job files write it: 0xdeadbeef, "text", -12 and 'file', in any sequence. */
#ifndef BRIO_LIB_PATTERN_H
#define BRIO_LIB_PATTERN_H

#include "lib/error.h"
#include "lib/pool.h"

#define LONGEST_PATTERN (128 * MIB)

/* An empty pattern stands for zeros. */
struct pattern {
	const char *bytes;
	size_t length;
};

int pattern_parse(struct pool *pool, const char *text, struct pattern *pattern, struct error *err);

/* Repeats the pattern from its start over the buffer. */
void pattern_fill(const struct pattern *pattern, char *buffer, size_t bytes);

#endif
