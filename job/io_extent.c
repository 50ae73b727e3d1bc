/* Cuts a job's region down by its budget and its last part block. */
#include "job/io_extent.h"

#include "workload/trace.h"

static struct io_extent written_by_trace(const struct trace_file *file)
{
	const struct extent *writes = &file->extents[DDIR_WRITE],
			    *trims = &file->extents[DDIR_TRIM];

	return (struct io_extent){ min_u64(writes->end ? writes->start : NEVER,
					   trims->end ? trims->start : NEVER),
				   max_u64(writes->end, trims->end) };
}

static uint64_t budget_bytes(const struct workload *w)
{
	return w->endless
		       ? NEVER
		       : min_u64(w->total_bytes, mul_div(w->total_ios, workload_smallest_io(w), 1));
}

static bool is_irregular(const struct workload *w)
{
	return workload_smallest_io(w) != workload_largest_io(w) || w->skip_bytes ||
	       w->zone_bytes || w->stride.window_bytes || w->file_order == FILES_SKEWED ||
	       (w->random && !w->cover_once);
}

/* Its budget then says how far it gets. */
static bool goes_straight(const struct plan *plan)
{
	return !plan->workload.random && plan->workload.file_count <= 1 && !plan->ramp_ns;
}

struct io_extent plan_io_extent(const struct plan *plan, uint32_t file)
{
	const struct workload *w = &plan->workload;
	const struct region *region = &w->regions[file];
	const uint64_t block = workload_smallest_io(w);
	uint64_t bytes = round_down(region->bytes, block);

	if (w->trace)
		return written_by_trace(w->trace->files.items[file]);
	if (is_irregular(w))
		bytes = region->bytes;
	else if (goes_straight(plan))
		bytes = round_up(min_u64(budget_bytes(w), bytes), block);
	return (struct io_extent){ region->start, region->start + bytes };
}

bool plan_covers_extent(const struct plan *plan)
{
	const struct workload *w = &plan->workload;
	bool visits_all = !w->random || w->run_length == 1;

	if (w->trace || is_irregular(w) || workload_is_mixed(w))
		return false;
	for_each_ddir(d)
		visits_all &= !w->random || w->random_percent[d] == 100;
	return goes_straight(plan) || (visits_all && budget_bytes(w) >= workload_region_bytes(w));
}
