/* What a path names, learnt without moving any of its data. */
#include "sys/target.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <linux/fs.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "lib/random.h"
#include "lib/text.h"

static int block_device_bytes(const char *path, uint64_t *bytes, struct error *err)
{
	int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	int code = fd < 0 || ioctl(fd, BLKGETSIZE64, bytes) ? errno : 0;

	if (fd >= 0)
		close(fd);
	return code ? fail_errno(err, code, "cannot get the size of %s", path) : 0;
}

static dev_t device_above(const char *path)
{
	char copy[PATH_MAX], *folder = copy;
	struct stat status;

	snprintf(copy, sizeof(copy), "%s", path);
	do {
		folder = dirname(folder);
		if (!stat(folder, &status))
			return status.st_dev;
	} while (strlen(folder) > 1);
	return 0;
}

static const char *name_of(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? slash + 1 : path;
}

static uint64_t identity_of(dev_t device, ino_t inode)
{
	return derive_seed(derive_seed(0, device), inode);
}

uint64_t device_identity(dev_t device)
{
	return identity_of(device, 0);
}

static void describe_missing(const char *path, struct target *target)
{
	char folder[PATH_MAX];
	struct stat status;

	if (stat(folder_of(path, folder), &status)) {
		target->device = device_above(path);
		target->identity = text_hash(path);
	} else {
		target->device = status.st_dev;
		target->identity = derive_seed(identity_of(status.st_dev, status.st_ino),
					       text_hash(name_of(path)));
	}
}

int target_probe(const char *path, struct target *target, struct error *err)
{
	struct stat status;

	*target = (struct target){ .kind = TARGET_MISSING, .is_local = true };
	if (stat(path, &status)) {
		if (errno != ENOENT)
			return fail_errno(err, errno, "cannot use %s", path);
		describe_missing(path, target);
		return 0;
	}
	target->identity = identity_of(status.st_dev, status.st_ino);
	if (S_ISREG(status.st_mode)) {
		target->kind = TARGET_FILE;
		target->bytes = (uint64_t)status.st_size;
		target->inode = status.st_ino;
		target->device = status.st_dev;
	} else if (S_ISBLK(status.st_mode)) {
		target->kind = TARGET_BLOCK_DEVICE;
		target->device = status.st_rdev;
		target->identity = device_identity(status.st_rdev);
		return block_device_bytes(path, &target->bytes, err);
	} else {
		target->kind = S_ISDIR(status.st_mode) ? TARGET_DIRECTORY : TARGET_STREAM;
	}
	return 0;
}

const char *target_key(struct pool *pool, const struct target *target)
{
	return pool_printf(pool, "//%" PRIx64, target->identity);
}

bool is_among_devices(const char *path, const struct target *target)
{
	char destination[PATH_MAX] = "";
	struct stat devices, root;

	if (!target->is_local || stat("/dev", &devices) || stat("/", &root))
		return false;
	if (target->kind == TARGET_MISSING &&
	    readlink(path, destination, sizeof(destination) - 1) > 0 && *destination == '/')
		return device_above(destination) == devices.st_dev &&
		       !strncmp(destination, "/dev/", 5);
	/* /dev/shm and the like are file systems of their own. */
	return target->device == devices.st_dev &&
	       (devices.st_dev != root.st_dev || !strncmp(path, "/dev/", 5));
}

/* These are the minor numbers of null, zero, full, random and urandom. */
bool holds_no_data(const char *path)
{
	const unsigned harmless = 1 << 3 | 1 << 5 | 1 << 7 | 1 << 8 | 1 << 9;
	struct stat status;

	return !stat(path, &status) && S_ISCHR(status.st_mode) && major(status.st_rdev) == 1 &&
	       minor(status.st_rdev) < 32 && (harmless >> minor(status.st_rdev) & 1);
}

uint64_t free_bytes_for(const char *path)
{
	char copy[PATH_MAX], *place = copy;
	struct statvfs status;

	snprintf(copy, sizeof(copy), "%s", path);
	while (statvfs(place, &status)) {
		if (!strcmp(place, ".") || !strcmp(place, "/"))
			return 0;
		place = dirname(place);
	}
	return (uint64_t)status.f_bfree * status.f_frsize;
}

/* A file that holds blocks gives them back when it is emptied. */
bool has_no_room(const char *path)
{
	const dev_t dev_full = makedev(1, 7);
	char folder[PATH_MAX];
	struct statvfs space;
	struct stat status;

	if (stat(path, &status))
		path = folder_of(path, folder);
	else if (!S_ISREG(status.st_mode) || status.st_blocks)
		return S_ISCHR(status.st_mode) && status.st_rdev == dev_full;
	return !statvfs(path, &space) && space.f_blocks &&
	       !(geteuid() ? space.f_bavail : space.f_bfree);
}

int obstacle_to_writing(const char *path, const struct target *target)
{
	char folder[PATH_MAX];

	if (access(target->kind == TARGET_MISSING ? folder_of(path, folder) : path, W_OK))
		return errno;
	return has_no_room(path) ? ENOSPC : 0;
}

const char *folder_of(const char *path, char folder[PATH_MAX])
{
	int length = (int)(name_of(path) - path);

	snprintf(folder, PATH_MAX, "%.*s", length, path);
	return length ? folder : "./";
}

bool paths_coincide(const char *a, const char *b)
{
	struct stat first, second;
	char folder[PATH_MAX];

	if (!b || strcmp(name_of(a), name_of(b)) != 0)
		return false;
	if (stat(folder_of(a, folder), &first) || stat(folder_of(b, folder), &second))
		return !strcmp(a, b);
	return first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

bool is_same_file(const char *a, const char *b)
{
	struct stat one, other;

	return !stat(a, &one) && !stat(b, &other) && S_ISREG(one.st_mode) &&
	       one.st_dev == other.st_dev && one.st_ino == other.st_ino;
}

const char *input_path(const char *name)
{
	return strcmp(name, "-") ? name : "/dev/stdin";
}

int make_parent_folders(const char *path, struct error *err)
{
	char folder[PATH_MAX];

	snprintf(folder, sizeof(folder), "%s", path);
	for (char *slash = folder; (slash = strchr(slash + 1, '/')); *slash = '/') {
		*slash = '\0';
		if (access(folder, F_OK) && mkdir(folder, 0777) && errno != EEXIST)
			return fail_errno(err, errno, "cannot create the directory %s", folder);
	}
	return 0;
}
