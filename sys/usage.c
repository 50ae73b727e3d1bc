/* Finds out who is using a block device or a file. Devices are told apart by number, never by name.
 */
#include "sys/usage.h"

#include <errno.h>
#include <fcntl.h>
#include <mntent.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "sys/disks.h"
#include "sys/storage.h"
#include "sys/sysfs.h"

#define MOST_EXCLUSIVE_TRIES 10
#define EXCLUSIVE_PAUSE_US 10000

struct swap_area {
	dev_t device;
	ino_t inode; /* 0 for a block device */
};

struct search {
	const struct usage *usage;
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

static const char *find_swap(const struct search *s)
{
	vec_for_each(swap, &s->usage->swaps) {
		const char *relation = swap->inode ? NULL : relation_to(s, swap->device);

		if (relation)
			return pool_printf(s->pool, "%s in use as swap", relation);
	}
	return NULL;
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
		char name[128];

		if (!holders.count)
			continue;
		if (sysfs_line(holders.items[0], "dm/name", name, sizeof(name)))
			return pool_printf(s->pool, "it is held by the device /dev/mapper/%s",
					   name);
		return pool_printf(s->pool, "it is held by the device %s",
				   strrchr(holders.items[0], '/') + 1);
	}
	return NULL;
}

/* Another brio, such as another rank on this machine, holds the device while it makes this test. */
static int open_exclusively(const char *path)
{
	for (unsigned tries = 1;; tries++) {
		const int fd = open(path, O_RDONLY | O_EXCL | O_NONBLOCK | O_CLOEXEC);

		if (fd >= 0 || errno != EBUSY || tries == MOST_EXCLUSIVE_TRIES)
			return fd;
		usleep(EXCLUSIVE_PAUSE_US);
	}
}

/*
 * The kernel decides, by refusing an exclusive open, and the tables only give the reason. They
 * decide where this user cannot open the device, or it has no node ("path" is NULL).
 */
static const char *device_use(const struct usage *usage, const char *path, dev_t device)
{
	const struct search s = { usage, usage->pool, device, device_folder(usage->pool, device) };
	const int fd = path ? open_exclusively(path) : -1;
	const bool is_busy = path && fd < 0 && errno == EBUSY;
	const char *reason;

	if (fd >= 0) {
		close(fd);
		return NULL;
	}
	if ((reason = find_mount(&s)) || (reason = find_swap(&s)) || (reason = find_holder(&s)))
		return reason;
	return is_busy ? "it is held by another program, or mounted in another namespace" : NULL;
}

/* The use of another disk, whose first byte lies at "origin" in the backing that they share. */
static const char *alias_use(const struct usage *usage, const struct target *target,
			     const struct backing_range *backing, const char *disk, uint64_t origin)
{
	struct pool *pool = usage->pool;
	const char *folder = backing->start < origin
				     ? disk
				     : partition_holding(pool, disk, backing->start - origin,
							 backing->end - origin);
	const dev_t device = block_device_number(folder);
	const char *use = !target->inode && device == target->device
				  ? NULL
				  : device_use(usage, block_device_node(pool, folder), device);

	return use ? pool_printf(pool, "%s is the same storage, and %s", strrchr(folder, '/') + 1,
				 use)
		   : NULL;
}

/* The lines of /proc/swaps are laid out like those of fstab. */
static void read_tables(struct usage *usage)
{
	FILE *swaps = setmntent("/proc/swaps", "re");
	const struct mntent *swap;
	struct stat status;

	while (swaps && (swap = getmntent(swaps)))
		if (*swap->mnt_fsname == '/' && !stat(swap->mnt_fsname, &status))
			*vec_push(usage->pool, &usage->swaps) =
				S_ISBLK(status.st_mode)
					? (struct swap_area){ status.st_rdev, 0 }
					: (struct swap_area){ status.st_dev, status.st_ino };
	if (swaps)
		endmntent(swaps);
	usage->loops = loops_read(usage->pool);
	usage->is_read = true;
}

const char *storage_use(struct usage *usage, const char *path, const struct target *target)
{
	struct backing_range backing;
	const char *use = NULL, *disk;

	if (!target->inode && target->kind != TARGET_BLOCK_DEVICE)
		return NULL;
	if (!usage->is_read)
		read_tables(usage);
	if (!target->inode)
		use = device_use(usage, path, target->device);
	backing = backing_range_of(usage->pool, path, target);
	vec_for_each(swap, &usage->swaps)
		if (!use && swap->inode && swap->inode == backing.inode &&
		    swap->device == backing.device)
			use = backing.is_behind_loop ? "the file behind it is in use as swap"
						     : "it is in use as swap";
	if (!use && backing.is_behind_loop && !backing.inode &&
	    (disk = device_folder(usage->pool, backing.device)))
		use = alias_use(usage, target, &backing, disk, 0);
	vec_for_each(loop, &usage->loops)
		if (!use && backing_ranges_overlap(&backing, &loop->backing))
			use = alias_use(usage, target, &backing, loop->folder, loop->backing.start);
	return use;
}
