/* Reads the counters of a disk. */
#include "run/disk_util.h"

#include "lib/clock.h"

/* A disk that has been removed keeps its last counters. */
struct disk_reading read_disk(const struct disk_watch *watch)
{
	struct disk_reading reading = { .time_ns = monotonic_ns() };

	for (int i = 0; i < DISK_COUNTERS; i++)
		reading.counters[i] = watch->latest[i];
	disk_read_counters(watch->folder, reading.counters);
	disk_unwrap_counters(reading.counters, watch->latest);
	return reading;
}

void disk_spans_begin(const struct disk_spans *spans)
{
	vec_for_each(span, spans)
		span->start = read_disk(span->watch);
}

void disk_spans_end(const struct disk_spans *spans)
{
	vec_for_each(span, spans)
		span->end = read_disk(span->watch);
}
