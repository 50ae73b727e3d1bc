/* Cuts growing counters into windows on a fixed grid. */
#ifndef BRIO_STATS_WINDOWS_H
#define BRIO_STATS_WINDOWS_H

#include "stats/latency.h"

/* Times count from the start of measuring. Zeroed but for its step, it is ready. */
struct grid {
	uint64_t step_ns; /* 0 if it is not in use */
	uint64_t points;  /* passed so far */
	uint64_t cut_ns;  /* when the counters were last read */
};

/* The time between two readings. It holds several windows only if a reading came late. */
struct span {
	uint64_t length_ns;
	uint64_t windows; /* 0 if none has ended */
	uint64_t first_end_ns, last_end_ns;
	bool is_sliver; /* the rest after the last whole window, too short to have a rate */
};

/*
 * When the next reading is due. A window that ends with the job's deadline stays open a little
 * longer, for the I/O that is then in flight.
 */
uint64_t grid_due_ns(const struct grid *grid, uint64_t deadline_ns);

/* The last cut, at the job's end, also closes a window that is not whole. */
struct span grid_cut(struct grid *grid, uint64_t now_ns, bool is_last);

static inline uint64_t span_end_ns(const struct span *span, const struct grid *grid,
				   uint64_t window)
{
	return min_u64(span->first_end_ns + window * grid->step_ns, span->last_end_ns);
}

/* Each gives what was added since "seen", and brings that up to date. */
uint64_t count_take(uint64_t *seen, uint64_t now);
/* Only the count and the sum. */
struct latency latency_take(struct latency *seen, const struct latency *now);
/* Returns how many values that is. */
uint64_t histogram_take(struct histogram *seen, const struct histogram *now,
			struct histogram *added);

#endif
