/* Cuts growing counters into windows on a fixed grid. */
#include "stats/windows.h"

static uint64_t sliver_ns(const struct grid *grid)
{
	return grid->step_ns / 10;
}

uint64_t grid_due_ns(const struct grid *grid, uint64_t deadline_ns)
{
	uint64_t point_ns = (grid->points + 1) * grid->step_ns;

	if (!grid->step_ns)
		return NEVER;
	return point_ns + (point_ns == deadline_ns ? sliver_ns(grid) : 0);
}

struct span grid_cut(struct grid *grid, uint64_t now_ns, bool is_last)
{
	const uint64_t end_ns = max_u64(now_ns, grid->cut_ns), points = end_ns / grid->step_ns;
	const bool has_rest = end_ns % grid->step_ns >= sliver_ns(grid);
	struct span span = {
		.length_ns = end_ns - grid->cut_ns,
		.windows = points - grid->points,
		.first_end_ns = (grid->points + 1) * grid->step_ns,
		.last_end_ns = points * grid->step_ns,
	};

	if (is_last && (has_rest || !span.windows)) {
		span.is_sliver = points && !span.windows && span.length_ns < sliver_ns(grid);
		span.windows++;
		span.last_end_ns = end_ns;
	}
	if (span.windows) {
		grid->points = points;
		grid->cut_ns = end_ns;
	}
	return span;
}

uint64_t count_take(uint64_t *seen, uint64_t now)
{
	uint64_t added = now - *seen;

	*seen = now;
	return added;
}

/* A sum that was read ahead of its count is left for the next window. */
struct latency latency_take(struct latency *seen, const struct latency *now)
{
	struct latency added = { .count = count_take(&seen->count, now->count) };

	if (added.count)
		added.sum_ns = count_take(&seen->sum_ns, now->sum_ns);
	return added;
}

uint64_t histogram_take(struct histogram *seen, const struct histogram *now,
			struct histogram *added)
{
	uint64_t count = 0;

	for (unsigned i = 0; i < HISTOGRAM_BUCKETS; i++) {
		added->buckets[i] = count_take(&seen->buckets[i], now->buckets[i]);
		count += added->buckets[i];
	}
	return count;
}
