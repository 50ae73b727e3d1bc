/* What lies behind a path: its mount, its block device, and what kind of storage that is. */
#include "sys/storage.h"

#include <fcntl.h>
#include <libgen.h>
#include <linux/magic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "sys/disks.h"
#include "sys/extents.h"
#include "sys/loops.h"
#include "sys/sysfs.h"

#define MATCH_TRIES 16

/* The kernel writes these four in octal. */
static const char *unescaped(struct pool *pool, const char *field)
{
	field = text_replace(pool, field, "\\040", " ");
	field = text_replace(pool, field, "\\011", "\t");
	field = text_replace(pool, field, "\\012", "\n");
	return pool_strdup(pool, text_replace(pool, field, "\\134", "\\"));
}

/* ID PARENT MAJOR:MINOR ROOT POINT OPTIONS [TAGS...] - TYPE SOURCE MORE_OPTIONS */
static void add_mount(struct pool *pool, char *line, mount_list *mounts)
{
	char *tail = strstr(line, " - "), *fields[9] = { 0 };

	if (!tail)
		return;
	tail += strlen(" - ");
	for (size_t i = 0; i < ARRAY_SIZE(fields); i++)
		fields[i] = strsep(i < 6 ? &line : &tail, " \n");
	if (!fields[5] || !fields[8])
		return;
	*vec_push(pool, mounts) = (struct mount){
		.id = strtoul(fields[0], NULL, 10),
		.device = parse_device_number(fields[2]),
		.point = unescaped(pool, fields[4]),
		.type = pool_strdup(pool, fields[6]),
		.source = unescaped(pool, fields[7]),
		/* The second list begins with rw or ro again. */
		.options =
			pool_printf(pool, "%s%s", fields[5], fields[8] + strcspn(fields[8], ",")),
	};
}

mount_list mounts_read(struct pool *pool)
{
	FILE *table = fopen("/proc/self/mountinfo", "re");
	mount_list mounts = { 0 };
	char *line = NULL;
	size_t room = 0;

	while (table && getline(&line, &room, table) > 0)
		add_mount(pool, line, &mounts);
	free(line);
	if (table)
		fclose(table);
	return mounts;
}

/* Looking up a path on these waits for no server. */
static bool is_local(const struct mount *mount)
{
	return text_has_word("ext2 ext3 ext4 xfs btrfs f2fs tmpfs ramfs overlay", mount->type);
}

static bool is_overlay(const struct mount *mount)
{
	return !strcmp(mount->type, "overlay");
}

/* Opens the path with O_PATH or, if it is missing, the nearest folder above it. */
static int open_nearest(const char *path)
{
	char copy[PATH_MAX], *place = copy;
	int fd;

	snprintf(copy, sizeof(copy), "%s", path);
	while ((fd = open(place, O_PATH | O_CLOEXEC)) < 0 && strcmp(place, ".") != 0 &&
	       strcmp(place, "/") != 0)
		place = dirname(place);
	return fd;
}

/* The device number of a file on btrfs or an overlay may be that of no mount, so this goes by id.
 */
static const struct mount *mount_of(const mount_list *mounts, int fd)
{
	char name[16], id[16];

	snprintf(name, sizeof(name), "%d", fd);
	if (!sysfs_field("/proc/self/fdinfo", name, "mnt_id", id, sizeof(id)))
		return NULL;
	vec_for_each(mount, mounts)
		if (mount->id == strtoul(id, NULL, 10))
			return mount;
	return NULL;
}

/* The free counts may change between the two calls, so a mismatch in them is tried again. */
static bool has_same_space(int one, int other)
{
	struct statfs a, b;

	for (int i = 0; i < MATCH_TRIES; i++) {
		if (fstatfs(one, &a) || fstatfs(other, &b) || a.f_blocks != b.f_blocks)
			return false;
		if (a.f_bfree == b.f_bfree && a.f_ffree == b.f_ffree)
			return true;
	}
	return false;
}

/* statfs on an overlay gives the figures of its upper layer. */
static const struct mount *mount_if_upper(const mount_list *mounts, const char *path, int overlay)
{
	const int fd = open(path, O_PATH | O_CLOEXEC);
	const struct mount *mount = fd < 0 ? NULL : mount_of(mounts, fd);
	const bool is_upper =
		mount && is_local(mount) && !is_overlay(mount) && has_same_space(overlay, fd);

	if (fd >= 0)
		close(fd);
	return is_upper ? mount : NULL;
}

/*
 * The upperdir in an overlay's options may be relative, or outside the container. A container has
 * other mounts of that file system, such as /etc/hosts, and they serve if no other one looks alike.
 */
static const struct mount *find_upper(const mount_list *mounts, const struct mount *own,
				      int overlay)
{
	const char *option = strstr(own->options, ",upperdir=/");
	const struct mount *found = NULL;
	char folder[PATH_MAX];

	if (option) {
		option = strchr(option, '/');
		snprintf(folder, sizeof(folder), "%.*s", (int)strcspn(option, ","), option);
		found = mount_if_upper(mounts, folder, overlay);
	}
	if (found)
		return found;
	vec_for_each(mount, mounts) {
		if (!is_local(mount) || is_overlay(mount) ||
		    (found && found->device == mount->device) ||
		    mount_if_upper(mounts, mount->point, overlay) != mount)
			continue;
		if (found)
			return NULL;
		found = mount;
	}
	return found;
}

/* btrfs has a number that is no device's. In a container its source may have no node in /dev. */
static dev_t device_under(const struct mount *mount)
{
	char folder[PATH_MAX];
	struct stat status;

	if (strcmp(mount->type, "btrfs") != 0 || *mount->source != '/')
		return major(mount->device) ? mount->device : 0;
	if (!stat(mount->source, &status) && S_ISBLK(status.st_mode))
		return status.st_rdev;
	snprintf(folder, sizeof(folder), "/sys/class/block%s", strrchr(mount->source, '/'));
	return block_device_number(folder);
}

struct storage storage_of(const mount_list *mounts, const char *path, const struct target *target)
{
	struct storage storage = { .device = major(target->device) ? target->device : 0 };
	unsigned matches = 0;
	int fd;

	if (target->kind == TARGET_BLOCK_DEVICE || !target->device)
		return storage;
	vec_for_each(mount, mounts)
		if (mount->device == target->device && !matches++)
			storage.mount = mount;
	/* Bind mounts share a device, and only the path tells them apart. */
	if (storage.mount && (!is_local(storage.mount) || (storage.device && matches == 1)))
		return storage;
	fd = open_nearest(path);
	if (fd < 0)
		return storage;
	storage.mount = mount_of(mounts, fd) ?: storage.mount;
	if (storage.mount && is_overlay(storage.mount))
		storage.upper = find_upper(mounts, storage.mount, fd);
	close(fd);
	if (storage.mount && !storage.device)
		storage.device = device_under(storage.upper ?: storage.mount);
	return storage;
}

static struct backing named(enum backing_kind kind, const char *name)
{
	struct backing backing = { .kind = kind };

	snprintf(backing.name, sizeof(backing.name), "%s", name);
	return backing;
}

static struct backing backing_of_device(struct pool *pool, dev_t device, const char *name)
{
	const char *folder = disk_folder(pool, device);

	return folder && !strncmp(strrchr(folder, '/'), "/zram", 5) ? named(BACKING_MEMORY, "zram")
								    : named(BACKING_DISK, name);
}

/* An overlay passes FIEMAP to the layer that has the file, and only one on a disk answers it. */
static bool has_extents(const char *path)
{
	const int fd = open(path, O_RDONLY | O_CLOEXEC);
	struct extent_sums sums;
	const bool has = fd >= 0 && extents_sum(fd, 0, 1, &sums);

	if (fd >= 0)
		close(fd);
	return has;
}

static bool is_volatile(struct pool *pool, const struct mount *mount)
{
	const char *options = text_replace(pool, mount->options, ",", " ");

	return text_has_word(options, "volatile") || text_has_word(options, "fsync=volatile");
}

static struct backing backing_of_mount(struct pool *pool, uint32_t type, const char *path,
				       const struct target *target)
{
	const mount_list mounts = mounts_read(pool);
	const struct storage storage = storage_of(&mounts, path, target);
	const bool is_btrfs = type == BTRFS_SUPER_MAGIC ||
			      (storage.upper && !strcmp(storage.upper->type, "btrfs"));
	struct backing backing;

	if (type == BTRFS_SUPER_MAGIC || (type == OVERLAYFS_SUPER_MAGIC && has_extents(path)))
		backing = backing_of_device(pool, storage.device, is_btrfs ? "btrfs" : "");
	else if (storage.upper && text_has_word("tmpfs ramfs", storage.upper->type))
		backing = named(BACKING_MEMORY, storage.upper->type);
	else
		backing = named(BACKING_UNKNOWN,
				storage.mount ? storage.mount->type : "this file system");
	backing.ignores_syncs = storage.mount && is_volatile(pool, storage.mount);
	return backing;
}

struct backing backing_of(int fd, const char *path, const struct target *target)
{
	struct statfs system = { 0 };
	struct pool pool = { 0 };
	struct backing backing;
	struct stat status;
	uint32_t type;

	if (fstat(fd, &status) ||
	    !(S_ISREG(status.st_mode) || S_ISBLK(status.st_mode) || S_ISDIR(status.st_mode)))
		return named(BACKING_NONE, "");
	fstatfs(fd, &system);
	type = (uint32_t)system.f_type;
	if (S_ISBLK(status.st_mode))
		backing = backing_of_device(&pool, status.st_rdev, "");
	else if (type == EXT4_SUPER_MAGIC || type == XFS_SUPER_MAGIC || type == F2FS_SUPER_MAGIC)
		backing = backing_of_device(&pool, status.st_dev, "");
	else if (type == TMPFS_MAGIC || type == RAMFS_MAGIC)
		backing = named(BACKING_MEMORY, type == TMPFS_MAGIC ? "tmpfs" : "ramfs");
	else
		backing = backing_of_mount(&pool, type, path, target);
	pool_free(&pool);
	return backing;
}
