/* Finds out who is using a block device. Devices are told apart by number, never by name. */
#include "sys/usage.h"

#include <errno.h>
#include <fcntl.h>
#include <mntent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "sys/disks.h"
#include "sys/mounts.h"
#include "sys/sysfs.h"

struct search {
	struct pool *pool;
	dev_t device;
	const char *folder; /* in sysfs, where its partitions are below it */
};

static bool is_below(const char *path, const char *folder)
{
	return !strncmp(path, folder, strlen(folder)) && path[strlen(folder)] == '/';
}

/* How a sentence about the other device begins, or NULL if the two share no sector. */
static const char *relation_to(const struct search *s, dev_t other)
{
	const char *folder =
		other == s->device || !s->folder ? NULL : device_folder(s->pool, other);

	if (folder && is_below(folder, s->folder))
		return pool_printf(s->pool, "its partition %s is", strrchr(folder, '/') + 1);
	if (folder && is_below(s->folder, folder))
		return pool_printf(s->pool, "its disk %s is", strrchr(folder, '/') + 1);
	return other == s->device ? "it is" : NULL;
}

static const char *relation_to_node(const struct search *s, const char *path)
{
	struct stat status;

	return *path == '/' && !stat(path, &status) && S_ISBLK(status.st_mode)
		       ? relation_to(s, status.st_rdev)
		       : NULL;
}

static const char *find_mount(const struct search *s)
{
	const mount_list mounts = mounts_read(s->pool);

	vec_for_each(mount, &mounts) {
		/* btrfs has a number that is no device's, and /dev/root is a name that is none's.
		 */
		const char *relation =
			relation_to_node(s, mount->source) ?: relation_to(s, mount->device);

		if (relation)
			return pool_printf(s->pool, "%s mounted at %s", relation, mount->point);
	}
	return NULL;
}

/* Its lines are laid out like those of fstab. */
static const char *find_swap(const struct search *s)
{
	FILE *swaps = setmntent("/proc/swaps", "re");
	const char *relation = NULL;
	const struct mntent *swap;

	while (swaps && !relation && (swap = getmntent(swaps)))
		relation = relation_to_node(s, swap->mnt_fsname);
	if (swaps)
		endmntent(swaps);
	return relation ? pool_printf(s->pool, "%s in use as swap", relation) : NULL;
}

/* Of the device, or of one of its partitions. */
static const char *find_holder(const struct search *s)
{
	text_list places = s->folder ? sysfs_list(s->pool, s->folder) : (text_list){ 0 };

	if (s->folder)
		*vec_push(s->pool, &places) = pool_strdup(s->pool, s->folder);
	vec_for_each(place, &places) {
		const text_list holders =
			sysfs_list(s->pool, pool_printf(s->pool, "%s/holders", *place));

		if (holders.count)
			return pool_printf(s->pool, "it is held by the device %s",
					   strrchr(holders.items[0], '/') + 1);
	}
	return NULL;
}

const char *device_use(struct pool *pool, const char *path, dev_t device)
{
	const struct search s = { pool, device, device_folder(pool, device) };
	int fd = open(path, O_RDONLY | O_EXCL | O_NONBLOCK | O_CLOEXEC);
	const char *reason;

	if (fd >= 0)
		close(fd);
	if (fd >= 0 || errno != EBUSY)
		return NULL;
	if ((reason = find_mount(&s)) || (reason = find_swap(&s)) || (reason = find_holder(&s)))
		return reason;
	return "it is held by another program, or mounted in another namespace";
}
