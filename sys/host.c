/* Facts about this machine, from /proc. */
#include "sys/host.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sysmacros.h>

#include "lib/text.h"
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

/* The kernel writes these four in octal. */
static const char *unescaped(struct pool *pool, const char *field)
{
	field = text_replace(pool, field, "\\040", " ");
	field = text_replace(pool, field, "\\011", "\t");
	field = text_replace(pool, field, "\\012", "\n");
	return pool_strdup(pool, text_replace(pool, field, "\\134", "\\"));
}

/* ID PARENT MAJOR:MINOR ROOT POINT OPTIONS [TAGS...] - TYPE SOURCE MORE_OPTIONS */
static bool read_mount(struct pool *pool, char *line, const char *number, struct mount *mount)
{
	char *tail = strstr(line, " - "), *fields[9] = { 0 };

	if (!tail)
		return false;
	tail += strlen(" - ");
	for (size_t i = 0; i < ARRAY_SIZE(fields); i++)
		fields[i] = strsep(i < 6 ? &line : &tail, " \n");
	if (!fields[5] || !fields[8] || strcmp(fields[2], number) != 0)
		return false;
	*mount = (struct mount){
		.point = unescaped(pool, fields[4]),
		.type = pool_strdup(pool, fields[6]),
		.source = unescaped(pool, fields[7]),
		/* The second list begins with rw or ro again. */
		.options =
			pool_printf(pool, "%s%s", fields[5], fields[8] + strcspn(fields[8], ",")),
	};
	return true;
}

bool host_find_mount(struct pool *pool, dev_t device, struct mount *mount)
{
	const char *number = pool_printf(pool, "%u:%u", major(device), minor(device));
	FILE *mounts = fopen("/proc/self/mountinfo", "re");
	bool found = false;
	char *line = NULL;
	size_t room = 0;

	while (mounts && !found && getline(&line, &room, mounts) > 0)
		found = read_mount(pool, line, number, mount);
	free(line);
	if (mounts)
		fclose(mounts);
	return found;
}
