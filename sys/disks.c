/* Finds disks in sysfs and reads their counters. */
#include "sys/disks.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "sys/sysfs.h"

static char *real_folder(struct pool *pool, const char *link)
{
	char folder[PATH_MAX];

	return realpath(link, folder) ? pool_strdup(pool, folder) : NULL;
}

static const char *whole_disk(struct pool *pool, const char *link)
{
	char *folder = link ? real_folder(pool, link) : NULL;

	if (folder && !access(pool_printf(pool, "%s/partition", folder), F_OK))
		*strrchr(folder, '/') = '\0';
	return folder;
}

const char *device_folder(struct pool *pool, dev_t device)
{
	return real_folder(pool,
			   pool_printf(pool, "/sys/dev/block/%u:%u", major(device), minor(device)));
}

const char *disk_folder(struct pool *pool, dev_t device)
{
	return whole_disk(pool, device_folder(pool, device));
}

static size_t add_disk(disk_list *list, struct pool *pool, const char *folder)
{
	for (size_t i = 0; i < list->count; i++)
		if (!strcmp(list->items[i].folder, folder))
			return i;
	*vec_push(pool, list) = (struct disk){ .name = strrchr(folder, '/') + 1, .folder = folder };
	return list->count - 1;
}

/* Several partitions of one disk are one member. */
static void add_member(struct disk *stacked, struct pool *pool, size_t member)
{
	vec_for_each(known, &stacked->members)
		if (*known == member)
			return;
	*vec_push(pool, &stacked->members) = member;
}

bool device_list_add(device_list *list, struct pool *pool, dev_t device)
{
	vec_for_each(known, list)
		if (*known == device)
			return false;
	*vec_push(pool, list) = device;
	return true;
}

size_t disk_list_add(disk_list *list, struct pool *pool, dev_t device)
{
	const char *folder = disk_folder(pool, device);
	text_list members;
	size_t place;

	if (!folder)
		return NO_DISK;
	place = add_disk(list, pool, folder);
	members = sysfs_list(pool, pool_printf(pool, "%s/slaves", folder));
	vec_for_each(link, &members) {
		const char *whole = whole_disk(pool, *link);
		const size_t member = whole ? add_disk(list, pool, whole) : NO_DISK;

		if (member != NO_DISK)
			add_member(&list->items[place], pool, member);
	}
	return place;
}

bool disk_read_counters(const char *folder, uint64_t counters[DISK_COUNTERS])
{
	char line[512], *at = line;

	if (!sysfs_line(folder, "stat", line, sizeof(line)))
		return false;
	for (int i = 0; i < DISK_COUNTERS; i++)
		counters[i] = strtoull(at, &at, 10);
	return true;
}

void disk_unwrap_counters(uint64_t counters[DISK_COUNTERS], const _Atomic uint64_t *near)
{
	static const enum disk_counter wrapping[] = { DISK_READ_MS, DISK_WRITE_MS, DISK_BUSY_MS,
						      DISK_QUEUE_MS };

	for (size_t i = 0; i < ARRAY_SIZE(wrapping); i++) {
		const uint64_t base = near[wrapping[i]];

		counters[wrapping[i]] =
			base + (uint64_t)(int64_t)(int32_t)(counters[wrapping[i]] - base);
	}
}
