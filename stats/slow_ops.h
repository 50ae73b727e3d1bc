/* Short lists of a job's slowest operations, and of its longest pauses. */
#ifndef BRIO_STATS_SLOW_OPS_H
#define BRIO_STATS_SLOW_OPS_H

#include "lib/base.h"

#define MOST_SLOW_OPS 10
/* A busy but healthy machine often holds a process up for a tenth of a second. */
#define LEAST_PAUSE_NS (200 * NS_PER_MS)
/* The kind of a pause in which the job was not running. Every other kind is an enum op_kind. */
#define NOT_RUNNING UINT8_MAX

struct slow_op {
	uint64_t start_ns, length_ns;
	uint64_t offset, bytes;
	uint32_t file;
	uint8_t kind, file_op, entry_kind; /* as in struct op */
};

/* The longest first. A zeroed list is empty. */
struct slow_ops {
	unsigned count;
	struct slow_op items[MOST_SLOW_OPS];
};

/* Only a longer operation can enter the list. */
static inline uint64_t slow_ops_floor_ns(const struct slow_ops *list)
{
	return list->items[MOST_SLOW_OPS - 1].length_ns;
}

static inline bool slow_ops_overlap(const struct slow_op *a, const struct slow_op *b)
{
	return a->start_ns < b->start_ns + b->length_ns && b->start_ns < a->start_ns + a->length_ns;
}

void slow_ops_add(struct slow_ops *list, const struct slow_op *op);
/* Operations that overlap waited through the same pause, so only the longest of them stays. */
void slow_ops_add_pause(struct slow_ops *list, const struct slow_op *op);

#endif
