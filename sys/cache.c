/* A file's or block device's pages in the page cache. */
#include "sys/cache.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/fiemap.h>
#include <linux/fs.h>
#include <linux/magic.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "lib/random.h"
#include "sys/sysfs.h"

#ifndef SYS_cachestat
#define SYS_cachestat 451
#endif
#ifndef MADV_POPULATE_READ
#define MADV_POPULATE_READ 22
#endif

#define SAMPLED_PAGES 128

static uint32_t file_system_of(int fd)
{
	struct statfs system;

	return fstatfs(fd, &system) ? 0 : (uint32_t)system.f_type;
}

static int write_range(int fd, uint64_t start, uint64_t bytes)
{
	const unsigned write_and_wait =
		SYNC_FILE_RANGE_WAIT_BEFORE | SYNC_FILE_RANGE_WRITE | SYNC_FILE_RANGE_WAIT_AFTER;

	if (!sync_file_range(fd, (off_t)start, (off_t)bytes, write_and_wait))
		return 0;
	return errno == ESPIPE ? 0 : errno;
}

/*
 * The pages belong to the file in the layer below, which sync_file_range does not reach. FIEMAP
 * does. fdatasync would also flush the device's cache, and a mount with "volatile" ignores it.
 */
static int write_overlay_file(int fd)
{
	struct fiemap query = { .fm_length = 1, .fm_flags = FIEMAP_FLAG_SYNC };

	if (!ioctl(fd, FS_IOC_FIEMAP, &query))
		return 0;
	if (errno != EOPNOTSUPP && errno != ENOTTY)
		return errno;
	return fdatasync(fd) && errno != EINVAL ? errno : 0;
}

static int write_dirty_pages(int fd, uint64_t start, uint64_t bytes)
{
	switch (file_system_of(fd)) {
	case OVERLAYFS_SUPER_MAGIC:
		return write_overlay_file(fd);
	case BTRFS_SUPER_MAGIC:
		/* The first call can return while pages are still being compressed. */
		return write_range(fd, start, bytes) ?: write_range(fd, start, bytes);
	default:
		return write_range(fd, start, bytes);
	}
}

int cache_evict(int fd, uint64_t start, uint64_t bytes, bool write_back)
{
	const int code = write_back ? write_dirty_pages(fd, start, bytes) : 0;

	posix_fadvise(fd, (off_t)start, (off_t)bytes, POSIX_FADV_DONTNEED);
	return code;
}

/* Maps those of a sample of pages that are in the cache, and so reads none from the disk. */
static double sample_dirty_share(char *map, uint64_t pages, uint64_t page_bytes)
{
	const uint64_t samples = min_u64(pages, SAMPLED_PAGES);
	struct mapping_bytes bytes;
	uint64_t cached = 0;

	madvise(map, pages * page_bytes, MADV_RANDOM);
	for (uint64_t i = 0; i < samples; i++) {
		const uint64_t page = i * pages / samples + scale_below(mix64(i), pages / samples);
		unsigned char state;

		if (mincore(map + page * page_bytes, page_bytes, &state))
			return -1;
		if ((state & 1) && madvise(map + page * page_bytes, page_bytes, MADV_POPULATE_READ))
			return -1;
		cached += state & 1;
	}
	if (!cached)
		return 0;
	bytes = mapping_bytes_at(map);
	if (!bytes.present)
		return -1;
	return (double)bytes.dirty / (double)bytes.present * (double)cached / (double)samples;
}

/* mincore calls every page cached unless the caller may write the file. */
static bool estimate_dirty(int fd, uint64_t start, uint64_t bytes, uint64_t *dirty)
{
	const uint64_t page_bytes = (uint64_t)sysconf(_SC_PAGESIZE);
	const off_t size = lseek(fd, 0, SEEK_END);
	double share;
	void *map;

	if (size < 0 || faccessat(fd, "", W_OK, AT_EMPTY_PATH | AT_EACCESS))
		return false;
	bytes = min_u64(start + bytes, (uint64_t)size);
	start = round_down(start, page_bytes);
	bytes = round_up(sub_saturating(bytes, start), page_bytes);
	*dirty = 0;
	if (!bytes)
		return true;
	map = mmap(NULL, bytes, PROT_READ, MAP_SHARED, fd, (off_t)start);
	if (map == MAP_FAILED)
		return false;
	share = sample_dirty_share(map, bytes / page_bytes, page_bytes);
	munmap(map, bytes);
	if (share >= 0)
		*dirty = (uint64_t)(share * (double)bytes);
	return share >= 0;
}

/* cachestat came with Linux 6.5, and on an overlay it finds no pages. */
bool cache_count_dirty(int fd, uint64_t start, uint64_t bytes, uint64_t *dirty)
{
	const uint64_t range[2] = { start, bytes };
	struct {
		uint64_t cached, dirty, under_writeback, evicted, recently_evicted;
	} pages = { 0 };

	if (file_system_of(fd) != OVERLAYFS_SUPER_MAGIC &&
	    !syscall(SYS_cachestat, fd, range, &pages, 0))
		*dirty = (pages.dirty + pages.under_writeback) * (uint64_t)sysconf(_SC_PAGESIZE);
	else if (!estimate_dirty(fd, start, bytes, dirty))
		return false;
	*dirty = min_u64(*dirty, bytes);
	return true;
}
