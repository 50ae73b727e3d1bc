/* Reads a block device's zones, and resets and finishes them. */
#include "sys/zones.h"

#include <errno.h>
#include <linux/blkzoned.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/utsname.h>

#include "sys/disks.h"
#include "sys/sysfs.h"

#define ZONES_PER_REPORT 512

/* Before Linux 6.10, only mq-deadline held a zone's later writes back. */
static bool keeps_order(const char *disk)
{
	struct utsname system = { 0 };
	char schedulers[128];

	uname(&system);
	return strverscmp(system.release, "6.10") >= 0 ||
	       (sysfs_line(disk, "queue/scheduler", schedulers, sizeof(schedulers)) &&
		strstr(schedulers, "[mq-deadline]"));
}

struct zoning zoning_of(dev_t device)
{
	struct pool pool = { 0 };
	const char *disk = device_folder(&pool, device);
	struct zoning zoning = { 0 };
	char model[32];

	if (disk && sysfs_line(disk, "queue/zoned", model, sizeof(model)) &&
	    strcmp(model, "none") != 0)
		zoning = (struct zoning){ sysfs_number(disk, "queue/chunk_sectors") * SECTOR_BYTES,
					  (uint32_t)sysfs_number(disk, "queue/max_open_zones"),
					  (uint32_t)sysfs_number(disk, "queue/max_active_zones"),
					  !strcmp(model, "host-aware"), keeps_order(disk) };
	pool_free(&pool);
	return zoning;
}

static struct zone zone_of(const struct blk_zone *z, bool has_capacity)
{
	const uint64_t capacity = (has_capacity ? z->capacity : z->len) * SECTOR_BYTES;

	if (z->cond == BLK_ZONE_COND_OFFLINE)
		return (struct zone){ capacity, 0, ZONE_OFFLINE, false };
	if (z->cond == BLK_ZONE_COND_READONLY)
		return (struct zone){ capacity, capacity, ZONE_READ_ONLY, false };
	if (z->type == BLK_ZONE_TYPE_CONVENTIONAL)
		return (struct zone){ capacity, capacity, ZONE_CONVENTIONAL, false };
	if (z->cond == BLK_ZONE_COND_FULL)
		return (struct zone){ capacity, capacity, ZONE_SEQUENTIAL, false };
	return (struct zone){ capacity, (z->wp - z->start) * SECTOR_BYTES, ZONE_SEQUENTIAL,
			      z->cond != BLK_ZONE_COND_EMPTY };
}

int zones_report(int fd, uint64_t start, struct zone *zones, uint32_t count)
{
	union {
		struct blk_zone_report head;
		char room[sizeof(struct blk_zone_report) +
			  ZONES_PER_REPORT * sizeof(struct blk_zone)];
	} report = { .head.sector = start / SECTOR_BYTES };

	for (uint32_t done = 0; done < count;) {
		report.head.nr_zones = (uint32_t)min_u64(count - done, ZONES_PER_REPORT);
		if (ioctl(fd, BLKREPORTZONE, &report))
			return errno;
		if (!report.head.nr_zones)
			return ENODATA;
		for (uint32_t i = 0; i < report.head.nr_zones; i++) {
			const struct blk_zone *z = &report.head.zones[i];

			zones[done++] = zone_of(z, report.head.flags & BLK_ZONE_REP_CAPACITY);
			report.head.sector = z->start + z->len;
		}
	}
	return 0;
}

static int manage(int fd, unsigned long request, uint64_t start, uint64_t bytes)
{
	const struct blk_zone_range range = { start / SECTOR_BYTES, bytes / SECTOR_BYTES };

	return ioctl(fd, request, &range) ? errno : 0;
}

int zone_reset(int fd, uint64_t start, uint64_t bytes)
{
	return manage(fd, BLKRESETZONE, start, bytes);
}

int zone_finish(int fd, uint64_t start, uint64_t bytes)
{
	return manage(fd, BLKFINISHZONE, start, bytes);
}
