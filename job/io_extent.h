/* The bytes of a file that a job can touch, for the checks before the run. */
#ifndef BRIO_JOB_IO_EXTENT_H
#define BRIO_JOB_IO_EXTENT_H

#include "job/plan.h"

struct io_extent {
	uint64_t start, end; /* no I/O falls outside */
};

/* Of a trace, this is the reach of its writes and trims. */
struct io_extent plan_io_extent(const struct plan *plan, uint32_t file);

/* Whether the I/O leaves no gap in the reach of any file, unless the job is stopped early. */
bool plan_covers_extent(const struct plan *plan);

#endif
