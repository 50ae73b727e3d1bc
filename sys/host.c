/* Facts about this machine: its CPUs, and how much memory it and its limits allow. */
#include "sys/host.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/sysinfo.h>

#include "sys/sysfs.h"

/* The program, its libraries and its stacks. */
#define PROGRAM_BYTES (32 * MIB)
#define STEAL_COLUMN 7

struct cpu_times host_cpu_times(void)
{
	struct cpu_times times = { 0 };
	char line[256], *at = line + strlen("cpu");

	if (!sysfs_line("/proc", "stat", line, sizeof(line)))
		return times;
	for (int column = 0; column <= STEAL_COLUMN; column++) {
		times.stolen = strtoull(at, &at, 10);
		times.total += times.stolen;
	}
	return times;
}

const char *host_cpu_model(struct pool *pool)
{
	char model[256];

	return sysfs_field("/proc", "cpuinfo", "model name", model, sizeof(model))
		       ? pool_strdup(pool, model)
		       : "";
}

/* The least limit of a group and those above it. The group's name is cut up. */
static uint64_t group_limit(const char *root, char *group, const char *file)
{
	char folder[PATH_MAX], line[32];
	uint64_t least = NEVER;

	for (char *end = group + strlen(group); end; end = strrchr(group, '/')) {
		*end = '\0';
		snprintf(folder, sizeof(folder), "%s%s", root, group);
		if (sysfs_line(folder, file, line, sizeof(line)) && strcmp(line, "max") != 0)
			least = min_u64(least, strtoull(line, NULL, 10));
	}
	return least;
}

static uint64_t cgroup_limit(void)
{
	FILE *groups = fopen("/proc/self/cgroup", "re");
	char line[PATH_MAX / 2], *found;
	uint64_t least = NEVER;

	while (groups && fgets(line, sizeof(line), groups)) {
		line[strcspn(line, "\n")] = '\0';
		if (!strncmp(line, "0::", 3))
			least = min_u64(least,
					group_limit("/sys/fs/cgroup", line + 3, "memory.max"));
		else if ((found = strstr(line, ":memory:")))
			least = min_u64(least, group_limit("/sys/fs/cgroup/memory",
							   found + strlen(":memory:"),
							   "memory.limit_in_bytes"));
	}
	if (groups)
		fclose(groups);
	return least;
}

struct memory_ceiling host_resident_ceiling(void)
{
	const uint64_t group_bytes = cgroup_limit();
	struct sysinfo info;
	uint64_t ram_bytes, swap_bytes;

	if (sysinfo(&info))
		return (struct memory_ceiling){ group_bytes, "the cgroup allows" };
	ram_bytes = (uint64_t)info.totalram * info.mem_unit;
	swap_bytes = (uint64_t)info.totalswap * info.mem_unit;
	return (struct memory_ceiling){ min_u64(ram_bytes, group_bytes) + swap_bytes,
					group_bytes < ram_bytes ? "the cgroup allows"
								: "this machine has" };
}

struct memory_ceiling host_address_ceiling(void)
{
	struct rlimit limit = { RLIM_INFINITY, RLIM_INFINITY };

	getrlimit(RLIMIT_AS, &limit);
	return (struct memory_ceiling){ limit.rlim_cur, "ulimit -v allows" };
}

struct memory_ceiling host_memory_ceiling(void)
{
	const struct memory_ceiling resident = host_resident_ceiling(),
				    address = host_address_ceiling();

	return address.bytes < resident.bytes ? address : resident;
}

int memory_check(uint64_t bytes, struct memory_ceiling ceiling, struct error *err)
{
	bytes = add_saturating(bytes, PROGRAM_BYTES);
	if (bytes <= ceiling.bytes)
		return 0;
	return fail(err, ENOMEM,
		    "would need about %" PRIu64 " MiB of memory, more than the %" PRIu64
		    " MiB that %s",
		    bytes / MIB + 1, ceiling.bytes / MIB, ceiling.source);
}
