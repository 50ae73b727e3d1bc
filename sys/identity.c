/* Hashes the facts that identify a target. */
#include "sys/identity.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "lib/random.h"
#include "lib/text.h"
#include "sys/disks.h"
#include "sys/loops.h"
#include "sys/sysfs.h"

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
	static const char *const names[] = { "wwid", "device/wwid", "serial", "device/serial",
					     "dm/uuid" };
	char line[256];

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (sysfs_line(folder, names[i], line, sizeof(line)) && *line)
			return text_hash(line);
	return text_hash(folder);
}

uint64_t lasting_identity(const char *path, const struct target *target)
{
	struct pool pool = { 0 };
	struct backing_range backing;
	const char *disk;
	uint64_t identity;

	if (target->kind != TARGET_BLOCK_DEVICE)
		return identity_of_file(path);
	backing = backing_range_of(&pool, path, target);
	disk = backing.inode ? NULL : device_folder(&pool, backing.device);
	identity = disk ? identity_of_disk(disk) : identity_of_file(backing.path ?: path);
	pool_free(&pool);
	return derive_seed(identity, backing.start);
}
