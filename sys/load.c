/* Reads pressure, dirty pages, steal and the cgroups' limits from /proc and /sys/fs/cgroup. */
#include "sys/load.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "sys/sysfs.h"

#define CGROUP_ROOT "/sys/fs/cgroup"

/* The folders of a task's cgroup and its ancestors, under version 2 and this controller. */
static text_list cgroup_folders(struct pool *pool, int task, const char *controller)
{
	FILE *file = fopen(pool_printf(pool, "/proc/%d/cgroup", task), "re");
	text_list folders = { 0 };
	char line[4096];

	while (file && fgets(line, sizeof(line), file)) {
		char *path = line, *names, *folder, *slash;

		strsep(&path, ":");
		names = strsep(&path, ":");
		if (!path ||
		    (*names && !text_has_word(text_replace(pool, names, ",", " "), controller)))
			continue;
		folder = pool_printf(pool, CGROUP_ROOT "%s%s%s", *names ? "/" : "", names,
				     text_trim(path));
		/* In a container, the top folder is a cgroup with limits of its own. */
		do {
			*vec_push(pool, &folders) = pool_strdup(pool, folder);
			slash = strrchr(folder, '/');
			*slash = '\0';
		} while (slash >= folder + strlen(CGROUP_ROOT));
	}
	if (file)
		fclose(file);
	return folders;
}

/* The number after the key, times the unit. NEVER if there is none. */
static uint64_t number_after(const char *text, const char *key, uint64_t unit)
{
	const char *at = strstr(text, key);

	return at ? strtoull(at + strlen(key), NULL, 10) * unit : NEVER;
}

struct start_of_file {
	char text[2048];
};

static struct start_of_file read_start(const char *path)
{
	struct start_of_file start = { "" };
	const int fd = open(path, O_RDONLY | O_CLOEXEC);

	if (fd < 0)
		return start;
	if (read(fd, start.text, sizeof(start.text) - 1) < 0)
		*start.text = '\0';
	close(fd);
	return start;
}

static uint64_t throttled_ns(const char *path)
{
	const struct start_of_file stat = read_start(path);

	return min_u64(number_after(stat.text, "throttled_usec ", NS_PER_US),
		       number_after(stat.text, "throttled_time ", 1));
}

text_list load_cpu_cgroups(struct pool *pool)
{
	const text_list folders = cgroup_folders(pool, getpid(), "cpu");
	text_list paths = { 0 };

	vec_for_each(folder, &folders) {
		char *path = pool_printf(pool, "%s%scpu.stat", *folder,
					 (*folder)[strlen(*folder) - 1] == '/' ? "" : "/");

		if (throttled_ns(path) != NEVER)
			text_list_add(pool, &paths, path);
	}
	return paths;
}

struct load_counters load_read(const text_list *cpu_cgroups)
{
	const struct start_of_file memory = read_start("/proc/meminfo");
	const struct start_of_file pressure = read_start("/proc/pressure/io");
	struct load_counters counters = {
		.io_pressure_ns = number_after(pressure.text, "total=", NS_PER_US),
		.throttled_ns = cpu_cgroups->count ? 0 : NEVER,
		.dirty_bytes = number_after(memory.text, "\nDirty:", KIB),
		.writeback_bytes = number_after(memory.text, "\nWriteback:", KIB),
		.cpu_times = host_cpu_times(),
	};

	vec_for_each(path, cpu_cgroups)
		counters.throttled_ns = add_saturating(counters.throttled_ns, throttled_ns(*path));
	return counters;
}

/* A file without a limit is empty, or begins with "max" or "-1". */
static bool find_limit(struct pool *pool, int task, const char *controller, const char *names,
		       struct task_wait *wait)
{
	const text_list folders = cgroup_folders(pool, task, controller);
	const text_list files = text_split(pool, names, " ");
	char line[96];

	vec_for_each(folder, &folders) {
		vec_for_each(name, &files) {
			if (!sysfs_line(*folder, *name, line, sizeof(line)) || *line < '0' ||
			    *line > '9')
				continue;
			snprintf(wait->limit, sizeof(wait->limit), "%s/%s is %s",
				 text_tail(pool, *folder + strlen(CGROUP_ROOT), 56), *name, line);
			return true;
		}
	}
	return false;
}

void task_wait_read(int task, struct task_wait *wait)
{
	struct pool pool = { 0 };

	*wait = (struct task_wait){ "", "" };
	if (!sysfs_line(pool_printf(&pool, "/proc/%d", task), "wchan", wait->function,
			sizeof(wait->function)) ||
	    *wait->function == '0')
		*wait->function = '\0';
	if (!find_limit(&pool, task, "blkio",
			"io.max blkio.throttle.read_bps_device blkio.throttle.write_bps_device "
			"blkio.throttle.read_iops_device blkio.throttle.write_iops_device",
			wait))
		find_limit(&pool, task, "cpu", "cpu.max cpu.cfs_quota_us", wait);
	pool_free(&pool);
}
