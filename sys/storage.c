/* What lies behind an open file. */
#include "sys/storage.h"

#include <linux/fiemap.h>
#include <linux/fs.h>
#include <linux/magic.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "sys/disks.h"

#ifndef SYS_cachestat
#define SYS_cachestat 451
#endif

#define EXTENTS_AT_ONCE 256
#define MOST_EXTENT_CALLS 1024

static bool is_zram(dev_t device)
{
	struct pool pool = { 0 };
	const char *folder = disk_folder(&pool, device);
	bool is = folder && !strncmp(strrchr(folder, '/'), "/zram", 5);

	pool_free(&pool);
	return is;
}

enum backing backing_of(int fd, const char **name)
{
	struct statfs system;
	struct stat status;

	*name = "zram";
	if (fstat(fd, &status) || fstatfs(fd, &system) ||
	    !(S_ISREG(status.st_mode) || S_ISBLK(status.st_mode)))
		return BACKING_UNKNOWN;
	if (is_zram(S_ISBLK(status.st_mode) ? status.st_rdev : status.st_dev))
		return BACKING_MEMORY;
	if (S_ISBLK(status.st_mode))
		return BACKING_DISK;
	switch ((uint32_t)system.f_type) {
	case TMPFS_MAGIC:
	case RAMFS_MAGIC:
		*name = system.f_type == TMPFS_MAGIC ? "tmpfs" : "ramfs";
		return BACKING_MEMORY;
	case EXT4_SUPER_MAGIC:
	case XFS_SUPER_MAGIC:
	case BTRFS_SUPER_MAGIC:
	case F2FS_SUPER_MAGIC:
		return BACKING_DISK;
	default:
		return BACKING_UNKNOWN;
	}
}

static uint64_t written_part(const struct fiemap_extent *extent, uint64_t start, uint64_t end)
{
	if ((extent->fe_flags & FIEMAP_EXTENT_UNWRITTEN) &&
	    !(extent->fe_flags & FIEMAP_EXTENT_DELALLOC))
		return 0;
	return sub_saturating(min_u64(extent->fe_logical + extent->fe_length, end),
			      max_u64(extent->fe_logical, start));
}

/* Past a great many extents, the rest is taken to be written: a doubt raises no finding. */
bool count_written_bytes(int fd, uint64_t start, uint64_t bytes, uint64_t *written)
{
	union {
		struct fiemap map;
		char room[sizeof(struct fiemap) + EXTENTS_AT_ONCE * sizeof(struct fiemap_extent)];
	} query;
	const uint64_t end = start + bytes;

	*written = 0;
	for (int calls = 0; start < end && calls < MOST_EXTENT_CALLS; calls++) {
		const struct fiemap_extent *extent = query.map.fm_extents;

		memset(&query, 0, sizeof(query));
		query.map.fm_start = start;
		query.map.fm_length = end - start;
		query.map.fm_extent_count = EXTENTS_AT_ONCE;
		if (ioctl(fd, FS_IOC_FIEMAP, &query.map))
			return false;
		for (unsigned i = 0; i < query.map.fm_mapped_extents; i++)
			*written += written_part(extent++, start, end);
		if (query.map.fm_mapped_extents < EXTENTS_AT_ONCE)
			return true;
		start = extent[-1].fe_logical + extent[-1].fe_length;
	}
	*written += sub_saturating(end, start);
	return true;
}

bool count_dirty_bytes(int fd, uint64_t start, uint64_t bytes, uint64_t *dirty)
{
	const uint64_t range[2] = { start, bytes };
	struct {
		uint64_t cached, dirty, under_writeback, evicted, recently_evicted;
	} pages = { 0 };

	if (syscall(SYS_cachestat, fd, range, &pages, 0))
		return false;
	*dirty = min_u64((pages.dirty + pages.under_writeback) * (uint64_t)sysconf(_SC_PAGESIZE),
			 bytes);
	return true;
}
