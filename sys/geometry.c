/* What a block device says of itself in sysfs, and what direct I/O needs on a path. */
#include "sys/geometry.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

#include "sys/disks.h"
#include "sys/sysfs.h"

static const char *text_of(struct pool *pool, const char *folder, const char *name)
{
	char line[256];

	return sysfs_line(folder, name, line, sizeof(line)) ? text_trim(pool_strdup(pool, line))
							    : "";
}

/* The one in use is in brackets. */
static const char *chosen_in(struct pool *pool, const char *list)
{
	const char *open = strchr(list, '[');

	return open ? pool_strndup(pool, open + 1, strcspn(open + 1, "]")) : list;
}

bool geometry_read(struct pool *pool, dev_t device, struct geometry *geometry)
{
	const char *own = device_folder(pool, device), *disk = disk_folder(pool, device);

	if (!own || !disk)
		return false;
	*geometry = (struct geometry){
		.name = strrchr(own, '/') + 1,
		.bytes = sysfs_number(own, "size") * SECTOR_BYTES,
		.logical_block = sysfs_number(disk, "queue/logical_block_size"),
		.physical_block = sysfs_number(disk, "queue/physical_block_size"),
		.largest_request = sysfs_number(disk, "queue/max_sectors_kb") * KIB,
		.most_segments = sysfs_number(disk, "queue/max_segments"),
		.optimal_io = sysfs_number(disk, "queue/optimal_io_size"),
		.discard_granularity = sysfs_number(disk, "queue/discard_granularity"),
		.write_cache = text_of(pool, disk, "queue/write_cache"),
		.scheduler = chosen_in(pool, text_of(pool, disk, "queue/scheduler")),
		.model = text_of(pool, disk, "device/model"),
		.rotational = sysfs_number(disk, "queue/rotational"),
	};
	geometry->memory_alignment = sysfs_number(disk, "queue/dma_alignment") + 1;
	if (geometry->memory_alignment == 1)
		geometry->memory_alignment = geometry->logical_block;
	return true;
}

/* The kernel's values, since the headers of the build may be older than it. */
#define DIRECT_ALIGNMENT 0x2000U       /* STATX_DIOALIGN, Linux 6.1 */
#define DIRECT_READ_ALIGNMENT 0x20000U /* STATX_DIO_READ_ALIGN, Linux 6.14 */

union direct_status {
	struct statx basic;
	struct {
		char before[0x98];
		uint32_t memory_alignment, offset_alignment;
		char between[0x14];
		uint32_t read_offset_alignment;
	};
};

struct alignment stated_alignment(const char *path)
{
	union direct_status status;
	uint32_t unit;

	if (statx(AT_FDCWD, path, AT_STATX_DONT_SYNC, DIRECT_ALIGNMENT | DIRECT_READ_ALIGNMENT,
		  &status.basic) ||
	    !(status.basic.stx_mask & DIRECT_ALIGNMENT))
		return (struct alignment){ 0 };
	unit = status.offset_alignment ?: 1;
	return (struct alignment){ unit, status.read_offset_alignment ?: unit,
				   status.memory_alignment ?: 1 };
}

struct alignment direct_io_alignment(struct pool *pool, const struct target *target)
{
	struct geometry geometry;
	uint32_t unit;

	if (target->alignment.offset)
		return target->alignment;
	if (target->kind == TARGET_STREAM || !geometry_read(pool, target->device, &geometry))
		return (struct alignment){ 1, 1, 1 };
	unit = (uint32_t)geometry.logical_block ?: 1;
	return (struct alignment){ unit, unit, (uint32_t)geometry.memory_alignment ?: 1 };
}

enum direct_support direct_support_of(int fd)
{
	union direct_status status;

	if (statx(fd, "", AT_EMPTY_PATH | AT_STATX_DONT_SYNC, STATX_TYPE | DIRECT_ALIGNMENT,
		  &status.basic))
		return DIRECT_UNSTATED;
	if (S_ISBLK(status.basic.stx_mode) || status.offset_alignment)
		return DIRECT_HONOURED;
	return status.basic.stx_mask & DIRECT_ALIGNMENT ? DIRECT_IGNORED : DIRECT_UNSTATED;
}
