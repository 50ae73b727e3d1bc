/* Sets and reads the mark on a file that brio made. */
#include "sys/mark.h"

#include <endian.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "lib/random.h"

/* With its four bytes a seal fits in an ext4 inode beside a security label, and so takes no block.
 */
#define MARK_NAME "user.brio"

static bool seal_of(const char *path, uint32_t *seal)
{
	struct stat status;

	if (stat(path, &status))
		return false;
	*seal = htole32((uint32_t)derive_seed(
		derive_seed((uint64_t)status.st_size, (uint64_t)status.st_mtim.tv_sec),
		(uint64_t)status.st_mtim.tv_nsec));
	return true;
}

/* 0 if they cannot be read. Zeros prove nothing either. */
static uint64_t head_of(const char *path)
{
	const int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	uint64_t head = 0;

	if (fd < 0)
		return 0;
	posix_fadvise(fd, 0, 0, POSIX_FADV_RANDOM);
	(void)!read(fd, &head, sizeof(head));
	close(fd);
	return head;
}

enum mark mark_read(const char *path)
{
	uint64_t stored = 0;
	const ssize_t bytes = getxattr(path, MARK_NAME, &stored, sizeof(stored));
	uint32_t seal;

	if (bytes == sizeof(stored) && stored && stored == head_of(path))
		return MARK_UNSEALED;
	return bytes == sizeof(seal) && seal_of(path, &seal) &&
			       !memcmp(&seal, &stored, sizeof(seal))
		       ? MARK_SEALED
		       : MARK_NONE;
}

void mark_unsealed(const char *path)
{
	const uint64_t head = head_of(path);

	setxattr(path, MARK_NAME, &head, sizeof(head), 0);
}

void mark_seal(const char *path)
{
	uint32_t seal;

	if (seal_of(path, &seal))
		setxattr(path, MARK_NAME, &seal, sizeof(seal), 0);
}
