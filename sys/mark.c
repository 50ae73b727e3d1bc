/* Sets and reads the mark on a file that brio made. */
#include "sys/mark.h"

#include <endian.h>
#include <sys/stat.h>
#include <sys/xattr.h>

#include "lib/random.h"

/* With its four bytes it fits in an ext4 inode beside a security label, and so takes no block. */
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

enum mark mark_read(const char *path)
{
	uint32_t stored, seal;
	const ssize_t bytes = getxattr(path, MARK_NAME, &stored, sizeof(stored));

	if (!bytes)
		return MARK_UNSEALED;
	return bytes == sizeof(stored) && seal_of(path, &seal) && seal == stored ? MARK_SEALED
										 : MARK_NONE;
}

void mark_unsealed(int fd)
{
	fsetxattr(fd, MARK_NAME, "", 0, 0);
}

void mark_seal(const char *path)
{
	uint32_t seal;

	if (seal_of(path, &seal))
		setxattr(path, MARK_NAME, &seal, sizeof(seal), 0);
}
