/* Cuts a job's region down by its budget and its last part block. */
#include "job/reach.h"

static struct reach written_by_trace(const struct trace_file *file)
{
	const struct extent *writes = &file->extents[DDIR_WRITE],
			    *trims = &file->extents[DDIR_TRIM];

	return (struct reach){ min_u64(writes->end ? writes->start : NEVER,
				       trims->end ? trims->start : NEVER),
			       max_u64(writes->end, trims->end), false };
}

struct reach plan_reach(const struct plan *plan, uint32_t file)
{
	const struct workload *w = &plan->workload;
	const struct region *region = &w->regions[file];
	const uint64_t block = workload_smallest_io(w);
	const uint64_t budget =
		w->endless ? NEVER : min_u64(w->total_bytes, mul_div(w->total_ios, block, 1));
	uint64_t bytes = round_down(region->bytes, block);

	if (w->trace)
		return written_by_trace(w->trace->files.items[file]);
	if (block != workload_largest_io(w) || w->skip_bytes || w->stride.window_bytes ||
	    w->file_order == FILES_SKEWED || (w->random && !w->cover_once))
		return (struct reach){ region->start, region->start + region->bytes, false };
	if (w->random || w->file_count > 1 || plan->ramp_ns) {
		bool visits_all = !w->random || w->run_length == 1;

		for_each_ddir(d)
			visits_all &= !w->random || w->random_percent[d] == 100;
		return (struct reach){ region->start, region->start + bytes,
				       visits_all && !workload_is_mixed(w) &&
					       budget >= workload_region_bytes(w) };
	}
	bytes = round_up(min_u64(budget, bytes), block);
	return (struct reach){ region->start, region->start + bytes, !workload_is_mixed(w) };
}
