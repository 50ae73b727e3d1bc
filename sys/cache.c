/* A file's or block device's pages in the page cache. */
#include "sys/cache.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

static int write_range(int fd, uint64_t start, uint64_t bytes)
{
	const unsigned write_and_wait =
		SYNC_FILE_RANGE_WAIT_BEFORE | SYNC_FILE_RANGE_WRITE | SYNC_FILE_RANGE_WAIT_AFTER;

	if (!sync_file_range(fd, (off_t)start, (off_t)bytes, write_and_wait))
		return 0;
	return errno == ESPIPE ? 0 : errno;
}

/*
 * The pages belong to the file in the layer below, which sync_file_range does not reach. A mount
 * with "volatile" ignores fdatasync too, but a mapping is of the file below, so msync reaches it.
 * msync needs a descriptor that can both read and write.
 */
static int write_overlay_file(int fd)
{
	struct stat status;
	void *map = MAP_FAILED;
	int code;

	if ((fcntl(fd, F_GETFL) & O_ACCMODE) == O_RDWR && !fstat(fd, &status))
		map = mmap(NULL, (size_t)status.st_size, PROT_NONE, MAP_SHARED, fd, 0);
	if (map == MAP_FAILED)
		return fdatasync(fd) && errno != EINVAL ? errno : 0;
	code = msync(map, (size_t)status.st_size, MS_SYNC) ? errno : 0;
	munmap(map, (size_t)status.st_size);
	return code;
}

static int write_dirty_pages(int fd, uint64_t start, uint64_t bytes)
{
	struct statfs system = { 0 };

	fstatfs(fd, &system);
	switch ((uint32_t)system.f_type) {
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
