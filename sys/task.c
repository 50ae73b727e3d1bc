/* Reads a task's counters from /proc. */
#include "sys/task.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "sys/sysfs.h"

static bool add_reads(const char *folder, uint64_t *bytes)
{
	char value[32];

	if (!sysfs_field(folder, "io", "read_bytes", value, sizeof(value)))
		return false;
	*bytes += strtoull(value, NULL, 10);
	return true;
}

/* The kernel names them after the thread that they work for. */
static void add_uring_reads(uint64_t *bytes)
{
	DIR *tasks = opendir("/proc/self/task");
	char name[32], folder[32 + NAME_MAX];

	if (!tasks)
		return;
	for (const struct dirent *task; (task = readdir(tasks));) {
		snprintf(folder, sizeof(folder), "/proc/self/task/%s", task->d_name);
		if (*task->d_name != '.' && sysfs_line(folder, "comm", name, sizeof(name)) &&
		    !strncmp(name, "iou-", 4) &&
		    strtol(strrchr(name, '-') + 1, NULL, 10) == gettid())
			add_reads(folder, bytes);
	}
	closedir(tasks);
}

struct task_counters task_counters_read(bool is_thread, bool has_uring)
{
	struct task_counters counters = { 0 };
	char line[128], *rest;
	struct rusage usage;

	if (is_thread && has_uring) {
		counters.has_io = add_reads("/proc/thread-self", &counters.storage_read_bytes);
		add_uring_reads(&counters.storage_read_bytes);
	} else if (!getrusage(is_thread ? RUSAGE_THREAD : RUSAGE_SELF, &usage)) {
		/* The file shows that the kernel counts, but a job under uid may not read it. */
		counters.has_io = !access("/proc/self/io", F_OK);
		counters.storage_read_bytes = (uint64_t)usage.ru_inblock * SECTOR_BYTES;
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
