/* The readings of its disks that a job takes as its measuring begins and ends. */
#ifndef BRIO_RUN_DISK_UTIL_H
#define BRIO_RUN_DISK_UTIL_H

#include "sys/disks.h"

struct disk_reading {
	uint64_t time_ns;
	uint64_t counters[DISK_COUNTERS]; /* unwrapped */
};

/* In shared memory, as the spans are. The supervisor keeps it recent. */
struct disk_watch {
	size_t index; /* among the run's disks */
	const char *folder;
	_Atomic uint64_t latest[DISK_COUNTERS];
};

struct disk_span {
	const struct disk_watch *watch;
	struct disk_reading start, end;
};

struct disk_spans {
	struct disk_span *items;
	size_t count;
};

struct disk_reading read_disk(const struct disk_watch *watch);
void disk_spans_begin(const struct disk_spans *spans);
void disk_spans_end(const struct disk_spans *spans);

#endif
