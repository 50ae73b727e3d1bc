/* Facts about this machine, from /proc. */
#include "sys/host.h"

#include <stdlib.h>
#include <string.h>

#include "sys/sysfs.h"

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
