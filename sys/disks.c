/* Finds disks in sysfs and reads their counters. */
#include "sys/disks.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "sys/sysfs.h"

static const char *whole_disk(struct pool *pool, const char *link)
{
	char folder[PATH_MAX];

	if (!realpath(link, folder))
		return NULL;
	if (!access(pool_printf(pool, "%s/partition", folder), F_OK))
		*strrchr(folder, '/') = '\0';
	return pool_strdup(pool, folder);
}

const char *device_folder(struct pool *pool, dev_t device)
{
	char folder[PATH_MAX];

	return realpath(pool_printf(pool, "/sys/dev/block/%u:%u", major(device), minor(device)),
			folder)
		       ? pool_strdup(pool, folder)
		       : NULL;
}

const char *disk_folder(struct pool *pool, dev_t device)
{
	const char *folder = device_folder(pool, device);

	return folder ? whole_disk(pool, folder) : NULL;
}

static void add_disk(struct disk_list *list, struct pool *pool, const char *folder, bool is_member)
{
	*vec_push(pool, &list->disks) = (struct disk){
		.name = strrchr(folder, '/') + 1,
		.folder = folder,
		.is_member = is_member,
	};
}

static void add_members(struct disk_list *list, struct pool *pool, const char *folder)
{
	size_t holder = list->disks.count - 1;
	const text_list members = sysfs_list(pool, pool_printf(pool, "%s/slaves", folder));

	vec_for_each(path, &members) {
		const char *member = whole_disk(pool, *path);

		if (member) {
			add_disk(list, pool, member, true);
			list->disks.items[holder].member_count++;
		}
	}
}

bool device_list_add(device_list *list, struct pool *pool, dev_t device)
{
	vec_for_each(known, list)
		if (*known == device)
			return false;
	*vec_push(pool, list) = device;
	return true;
}

void disk_list_add(struct disk_list *list, struct pool *pool, dev_t device)
{
	const char *folder =
		device_list_add(&list->devices, pool, device) ? disk_folder(pool, device) : NULL;

	if (!folder)
		return;
	vec_for_each(disk, &list->disks)
		if (!strcmp(disk->folder, folder))
			return;
	add_disk(list, pool, folder, false);
	add_members(list, pool, folder);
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
