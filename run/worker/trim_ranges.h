/* num_range: gathers a job's trims into I/Os of several ranges. */
#ifndef BRIO_RUN_WORKER_TRIM_RANGES_H
#define BRIO_RUN_WORKER_TRIM_RANGES_H

#include "run/worker/loop.h"

struct trim_ranges {
	struct op op; /* the first range's offset, and the bytes of all */
	unsigned count, most;
	struct trim_range *gathered, *of_io_us;
};

/* NULL for a job whose trims have one range each. */
static inline struct trim_ranges *trim_ranges_create(struct worker *w)
{
	const unsigned most = w->plan->engine_traits.trim_ranges;
	struct trim_ranges *r;

	if (most < 2)
		return NULL;
	r = pool_new(&w->pool, struct trim_ranges, 1);
	r->most = most;
	r->gathered = pool_new(&w->pool, struct trim_range, most);
	r->of_io_us = pool_new(&w->pool, struct trim_range, (size_t)most * w->plan->queue.depth);
	return r;
}

/* Returns true once r->op is to be issued. */
static inline bool trim_ranges_add(struct trim_ranges *r, const struct op *op)
{
	if (r->count)
		r->op.bytes += op->bytes;
	else
		r->op = *op;
	r->gathered[r->count++] = (struct trim_range){ op->offset, op->bytes };
	return r->count == r->most;
}

static inline void trim_ranges_hand_over(struct trim_ranges *r, struct io_u *io_u)
{
	io_u->ranges = memcpy(&r->of_io_us[(size_t)r->most * io_u->index], r->gathered,
			      r->count * sizeof(*r->gathered));
	io_u->range_count = (uint16_t)r->count;
}

#endif
