/* Reads a task's counters from /proc. */
#include "sys/task.h"

#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "sys/helpers.h"
#include "sys/sysfs.h"

struct task_counters task_counters_read(bool is_thread)
{
	struct task_counters counters = { 0 };
	char line[128], *rest;
	struct rusage usage;

	if (!getrusage(is_thread ? RUSAGE_THREAD : RUSAGE_SELF, &usage)) {
		/* The file shows that the kernel counts, but a job under uid may not read it. */
		counters.has_io =
			!access("/proc/self/io", F_OK) && !helpers_count(HELPER_READS_HIDDEN);
		counters.storage_read_bytes = (uint64_t)usage.ru_inblock * SECTOR_BYTES +
					      helpers_count(HELPER_READ_BYTES);
	}
	counters.has_schedule = sysfs_line("/proc/thread-self", "schedstat", line, sizeof(line));
	if (counters.has_schedule) {
		counters.runnable_ns = strtoull(line, &rest, 10);
		counters.runnable_ns += strtoull(rest, NULL, 10);
	}
	if (!getrusage(RUSAGE_THREAD, &usage))
		counters.sleeps = (uint64_t)usage.ru_nvcsw;
	return counters;
}
