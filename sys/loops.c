/* Follows partitions and loop devices down to the file or disk that holds their bytes. */
#include "sys/loops.h"

#include <fcntl.h>
#include <linux/loop.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "sys/disks.h"
#include "sys/sysfs.h"

/* The kernel allows no cycle, but a backing file's name may since have come to mean another. */
#define MOST_LOOP_LEVELS 32

dev_t block_device_number(const char *folder)
{
	char line[32];

	return sysfs_line(folder, "dev", line, sizeof(line)) ? parse_device_number(line) : 0;
}

const char *block_device_node(struct pool *pool, const char *folder)
{
	const char *path =
		text_replace(pool, pool_printf(pool, "/dev%s", strrchr(folder, '/')), "!", "/");
	struct stat status;

	return !stat(path, &status) && S_ISBLK(status.st_mode) &&
			       status.st_rdev == block_device_number(folder)
		       ? path
		       : NULL;
}

const char *partition_holding(struct pool *pool, const char *disk, uint64_t start, uint64_t end)
{
	const text_list entries = sysfs_list(pool, disk);

	vec_for_each(entry, &entries) {
		const uint64_t first = sysfs_number(*entry, "start") * SECTOR_BYTES;

		if (sysfs_number(*entry, "partition") && first <= start &&
		    end <= first + sysfs_number(*entry, "size") * SECTOR_BYTES)
			return *entry;
	}
	return disk;
}

/* A file that has lost its name, or has it in another mount namespace, is known to the device. */
static bool ask_loop_device(const char *node, struct backing_range *range)
{
	const int fd = node ? open(node, O_RDONLY | O_NONBLOCK | O_CLOEXEC) : -1;
	struct loop_info64 info = { 0 };
	const bool knows = fd >= 0 && !ioctl(fd, LOOP_GET_STATUS64, &info);

	if (fd >= 0)
		close(fd);
	if (knows) {
		range->path = NULL;
		range->device = info.lo_rdevice ? info.lo_rdevice : info.lo_device;
		range->inode = info.lo_rdevice ? 0 : info.lo_inode;
	}
	return knows;
}

static void shift(struct backing_range *range, uint64_t bytes)
{
	range->start += bytes;
	range->end += bytes;
}

/* Returns false if the disk is no loop device. A dead server must not be asked about the file. */
static bool leave_loop(struct pool *pool, const char *disk, struct backing_range *range)
{
	char path[PATH_MAX];
	struct statx status;

	if (!sysfs_line(disk, "loop/backing_file", path, sizeof(path)))
		return false;
	if (!statx(AT_FDCWD, path, AT_STATX_DONT_SYNC, STATX_TYPE | STATX_INO, &status)) {
		const bool is_device = S_ISBLK(status.stx_mode);

		range->path = pool_strdup(pool, path);
		range->device = is_device ? makedev(status.stx_rdev_major, status.stx_rdev_minor)
					  : makedev(status.stx_dev_major, status.stx_dev_minor);
		range->inode = is_device ? 0 : status.stx_ino;
	} else if (!ask_loop_device(block_device_node(pool, disk), range)) {
		return false;
	}
	shift(range, sysfs_number(disk, "loop/offset"));
	range->is_behind_loop = true;
	return true;
}

static struct backing_range descend(struct pool *pool, struct backing_range range)
{
	for (int level = 0; level < MOST_LOOP_LEVELS && !range.inode; level++) {
		const char *folder = device_folder(pool, range.device);
		const char *disk = disk_folder(pool, range.device);

		if (!folder || !disk)
			break;
		if (strcmp(folder, disk) != 0) {
			shift(&range, sysfs_number(folder, "start") * SECTOR_BYTES);
			range.device = block_device_number(disk);
			range.path = block_device_node(pool, disk);
		}
		if (!leave_loop(pool, disk, &range))
			break;
	}
	return range;
}

struct backing_range backing_range_of(struct pool *pool, const char *path,
				      const struct target *target)
{
	return descend(pool,
		       (struct backing_range){ path, target->device, target->inode,
					       .end = target->inode ? NEVER : target->bytes });
}

loop_list loops_read(struct pool *pool)
{
	const text_list disks = sysfs_list(pool, "/sys/block");
	loop_list loops = { 0 };

	vec_for_each(disk, &disks) {
		struct backing_range whole = { 0 };

		if (access(pool_printf(pool, "%s/loop", *disk), F_OK))
			continue;
		whole.device = block_device_number(*disk);
		whole.end = sysfs_number(*disk, "size") * SECTOR_BYTES;
		*vec_push(pool, &loops) = (struct loop_device){ *disk, descend(pool, whole) };
	}
	return loops;
}
