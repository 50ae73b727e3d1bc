/* Hashes the facts that identify a target. */
#include "sys/identity.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "lib/random.h"
#include "sys/disks.h"
#include "sys/loops.h"
#include "sys/sysfs.h"

#define LOCAL_FILE_SYSTEMS                                                                         \
	"ext2 ext3 ext4 xfs btrfs zfs f2fs bcachefs jfs nilfs2 vfat exfat ntfs3 fuseblk tmpfs "    \
	"ramfs devtmpfs overlay"

static const char *const disk_names[] = { "wwid", "device/wwid", "serial", "device/serial",
					  "dm/uuid" };

/* Two disks that are mounted in turn at one place differ in when their folders were made. */
static uint64_t identity_of_file(const char *path)
{
	char folder[PATH_MAX], real[PATH_MAX];
	struct statx status = { 0 };

	if (!realpath(folder_of(path, folder), real))
		return text_hash(path);
	statx(AT_FDCWD, real, 0, STATX_BTIME, &status);
	return derive_seed(derive_seed(text_hash(real), text_hash(basename(path))),
			   (uint64_t)status.stx_btime.tv_sec * NS_PER_SEC +
				   status.stx_btime.tv_nsec);
}

static uint64_t identity_of_disk(const char *folder)
{
	char line[256];

	for (size_t i = 0; i < ARRAY_SIZE(disk_names); i++)
		if (sysfs_line(folder, disk_names[i], line, sizeof(line)) && *line)
			return text_hash(line);
	return text_hash(folder);
}

uint64_t lasting_identity(const char *path, const struct target *target)
{
	struct pool pool = { 0 };
	struct backing_range backing;
	const char *disk;
	uint64_t identity;

	if (!target->is_local)
		return target->identity;
	if (target->kind != TARGET_BLOCK_DEVICE)
		return identity_of_file(path);
	backing = backing_range_of(&pool, path, target);
	disk = backing.inode ? NULL : device_folder(&pool, backing.device);
	identity = disk ? identity_of_disk(disk) : identity_of_file(backing.path ?: path);
	pool_free(&pool);
	return derive_seed(identity, backing.start);
}

/* Numbers of this kernel, which mean nothing to another. With no boot id they match none. */
static uint64_t within_kernel(uint64_t device, uint64_t file)
{
	char boot_id[64];
	const bool is_known =
		sysfs_line("/proc/sys/kernel/random", "boot_id", boot_id, sizeof(boot_id));

	return derive_seed(derive_seed(is_known ? text_hash(boot_id) : fresh_seed(), device), file);
}

/* As in server:/export or //server/share. A tunnel on loopback may lead anywhere. */
static bool names_a_server(const char *source)
{
	return (strstr(source, ":/") || !strncmp(source, "//", 2)) &&
	       !strstr(source, "localhost") && !strstr(source, "127.0.0.") &&
	       !strstr(source, "[::1]");
}

/* A client may not yet see a file that another has made, so there its folder and name serve. */
static struct storage_key key_of_file(const mount_list *mounts, const char *path,
				      const struct target *target)
{
	const struct mount *mount = storage_of(mounts, path, target).mount;
	char folder[PATH_MAX], real[PATH_MAX], real_folder[PATH_MAX];
	struct storage_key key = { .is_local = mount &&
					       text_has_word(LOCAL_FILE_SYSTEMS, mount->type) };
	struct stat status;
	uint64_t name;

	path = realpath(path, real) ?: path;
	name = text_hash(basename(path));
	if (!realpath(folder_of(path, folder), real_folder) || stat(real_folder, &status)) {
		key.possible = text_hash(path);
		key.certain = within_kernel(target->device, key.possible);
		return key;
	}
	key.possible = derive_seed(text_hash(real_folder), name);
	name = derive_seed(status.st_ino, name);
	key.certain = !key.is_local && mount && names_a_server(mount->source)
			      ? derive_seed(text_hash(mount->source), name)
			      : within_kernel(target->device, target->inode ?: name);
	return key;
}

static bool is_world_wide_name(const char *name)
{
	return !strncmp(name, "naa.", 4) || !strncmp(name, "eui.", 4) ||
	       !strncmp(name, "uuid.", 5) || !strncmp(name, "mpath-3", 7);
}

/* A serial number proves little: the disks of virtual machines often have one and the same. */
static struct storage_key key_of_disk(const char *folder, dev_t device, const char *path,
				      uint64_t bytes)
{
	bool is_unique = false;
	uint64_t names = 0;
	char line[256];

	for (size_t i = 0; folder && i < ARRAY_SIZE(disk_names); i++) {
		if (!sysfs_line(folder, disk_names[i], line, sizeof(line)) || !*line)
			continue;
		names = derive_seed(names, text_hash(line));
		is_unique |= is_world_wide_name(line);
	}
	return (struct storage_key){ is_unique ? names : within_kernel(device, 0),
				     .possible = derive_seed(names ?: text_hash(path), bytes) };
}

struct storage_key storage_key_of(const mount_list *mounts, const char *path,
				  const struct target *target)
{
	struct backing_range backing = { path, target->device, .inode = target->inode };
	struct pool pool = { 0 };
	struct storage_key key;

	if (!target->is_local)
		return (struct storage_key){ target->identity | 1, target->identity, false };
	if (target->kind == TARGET_BLOCK_DEVICE)
		backing = backing_range_of(&pool, path, target);
	if (target->kind != TARGET_BLOCK_DEVICE)
		key = key_of_file(mounts, path, target);
	else if (backing.inode)
		key = key_of_file(mounts, backing.path ?: path,
				  &(struct target){ TARGET_FILE, .is_local = true,
						    .inode = backing.inode,
						    .device = backing.device });
	else
		key = key_of_disk(device_folder(&pool, backing.device), backing.device, path,
				  target->bytes);
	pool_free(&pool);
	key.certain = derive_seed(key.certain, backing.start) | 1;
	key.possible = derive_seed(key.possible, backing.start);
	return key;
}
