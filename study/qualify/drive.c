/* Inspects, holds and purges the device under test, and sets its write cache. */
#include "study/qualify/drive.h"

#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <linux/fs.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "sys/disks.h"
#include "sys/geometry.h"
#include "sys/identity.h"
#include "sys/sysfs.h"
#include "sys/usage.h"

enum {
	ADMIN_SET_FEATURES = 0x09,
	ADMIN_GET_FEATURES = 0x0a,
	ADMIN_FORMAT = 0x80,
	FEATURE_WRITE_CACHE = 0x06,
	IDENTIFY_ALLOCATED_NAMESPACES = 0x10,
	FORMAT_ERASES_USER_DATA = 1 << 9,
	FORMAT_TIMEOUT_MS = 4 * 3600 * 1000,
};

/* The offsets of fields in Identify Controller and Identify Namespace, and their bits. */
enum {
	ID_SN = 4,
	ID_MN = 24,
	ID_FR = 64,
	ID_CMIC = 76,
	CMIC_SEVERAL_CONTROLLERS = 1 << 1,
	ID_OACS = 256,
	OACS_FORMAT = 1 << 1,
	OACS_NAMESPACE_MANAGEMENT = 1 << 3,
	ID_NN = 516,
	ID_FNA = 524,
	FNA_ALL_NAMESPACES = 3,
	ID_VWC = 525,
	ID_FLBAS = 26,
	ID_DPS = 29,
};

/* Whether a format could reach a namespace besides this one, attached or not. */
static bool may_have_other_namespace(int fd, uint32_t id, const uint8_t *controller)
{
	const bool lists_all = controller[ID_OACS] & OACS_NAMESPACE_MANAGEMENT;
	uint8_t ids[NVME_IDENTIFY_BYTES];

	if (!lists_all && (controller[ID_CMIC] & CMIC_SEVERAL_CONTROLLERS) &&
	    (controller[ID_FNA] & FNA_ALL_NAMESPACES))
		return true;
	if (nvme_field(controller, ID_NN, 4) == 1)
		return false;
	return nvme_identify(fd,
			     lists_all ? (enum nvme_identify)IDENTIFY_ALLOCATED_NAMESPACES
				       : NVME_IDENTIFY_ACTIVE_NAMESPACES,
			     NVME_SET_NVM, 0, ids) ||
	       nvme_field(ids, 0, 4) != id || nvme_field(ids, 4, 4);
}

/* "is_alone" is false if the controller has another namespace. */
static const char *format_obstacle(int fd, uint32_t id, uint8_t controller[NVME_IDENTIFY_BYTES],
				   bool *is_alone)
{
	*is_alone = false;
	if (nvme_identify(fd, NVME_IDENTIFY_CONTROLLER, NVME_SET_NVM, 0, controller)) {
		memset(controller, 0, NVME_IDENTIFY_BYTES);
		return "its controller does not answer Identify, which needs root";
	}
	if (may_have_other_namespace(fd, id, controller))
		return "a format could reach another namespace of its drive";
	*is_alone = true;
	return controller[ID_OACS] & OACS_FORMAT ? NULL
						 : "its controller has no Format NVM command";
}

static const char *text_field(struct pool *pool, const uint8_t *data, size_t offset, size_t bytes)
{
	return text_trim(text_make_printable(pool_strndup(
		pool, (const char *)data + offset, strnlen((const char *)data + offset, bytes))));
}

/* The write cache is the controller's, so it is set only if nothing else lies behind that. */
static void inspect_nvme(struct pool *pool, struct test_drive *drive)
{
	struct nvme_passthru_cmd get = { .opcode = ADMIN_GET_FEATURES,
					 .cdw10 = FEATURE_WRITE_CACHE };
	uint8_t controller[NVME_IDENTIFY_BYTES];
	struct nvme_namespace namespace;
	bool is_alone;

	drive->is_nvme = true;
	if (nvme_open_disk(drive->target.device, &namespace)) {
		drive->no_format = "it cannot be opened for NVMe commands";
		return;
	}
	drive->namespace_id = namespace.id;
	drive->no_format = format_obstacle(namespace.fd, namespace.id, controller, &is_alone);
	drive->facts.serial = text_field(pool, controller, ID_SN, ID_MN - ID_SN);
	drive->facts.firmware = text_field(pool, controller, ID_FR, 8);
	/* sysfs does not follow Set Features. */
	if (controller[ID_VWC] & 1) {
		const bool is_known = !nvme_admin(namespace.fd, &get);

		drive->facts.write_cache = !is_known ? "unknown" : get.result & 1 ? "on" : "off";
		drive->can_set_write_cache = is_known && is_alone && !drive->is_partition;
	}
	close(namespace.fd);
}

static int inspect_device(struct pool *pool, struct test_drive *drive, struct error *err)
{
	const char *disk = disk_folder(pool, drive->target.device);
	struct geometry geometry;
	char zoned[32];

	if (!disk || !geometry_read(pool, drive->target.device, &geometry))
		return fail(err, ENOENT, "qualify needs /sys to tell what %s is", drive->path);
	if (sysfs_line(disk, "queue/zoned", zoned, sizeof(zoned)) && strcmp(zoned, "none") != 0)
		return fail(err, EINVAL,
			    "%s is a zoned device, which cannot take the method's random writes",
			    drive->path);
	if (sysfs_number(device_folder(pool, drive->target.device), "ro"))
		return fail(err, EROFS, "%s is read-only, and qualify writes", drive->path);
	drive->is_partition = sysfs_number(device_folder(pool, drive->target.device), "partition");
	drive->facts.model = geometry.model;
	drive->facts.write_cache = !strcmp(geometry.write_cache, "write back")	    ? "on"
				   : !strcmp(geometry.write_cache, "write through") ? "off"
										    : "unknown";
	drive->no_format = "it is not an NVMe namespace";
	drive->no_discard =
		sysfs_number(disk, "queue/discard_max_bytes") ? NULL : "it does not take discards";
	/* By its name, since a mapped device passes commands on to the whole disk below it. */
	if (!strncmp(basename(disk), "nvme", strlen("nvme")))
		inspect_nvme(pool, drive);
	if (drive->is_partition)
		drive->no_format = "it is a partition, and a format erases the whole namespace";
	return 0;
}

int test_drive_inspect(struct pool *pool, const char *path, struct test_drive *drive,
		       struct error *err)
{
	char real[PATH_MAX];

	*drive = (struct test_drive){
		.path = path, .no_format = "it is a file", .no_discard = "it is a file", .fd = -1
	};
	if (target_probe(path, &drive->target, err))
		return -1;
	if (drive->target.kind == TARGET_MISSING)
		return fail(err, ENOENT, "%s does not exist", path);
	if (drive->target.kind != TARGET_BLOCK_DEVICE && drive->target.kind != TARGET_FILE)
		return fail(err, EINVAL,
			    "%s is neither a block device, such as /dev/nvme0n1, nor a file", path);
	if (!realpath(path, real))
		return fail_errno(err, errno, "cannot use %s", path);
	drive->real_path = pool_strdup(pool, real);
	drive->facts = (struct qualified_device){
		.path = path,
		.identity =
			pool_printf(pool, "%016" PRIx64, lasting_identity(path, &drive->target)),
		.model = "",
		.serial = "",
		.firmware = "",
		.write_cache = "unknown",
		.capacity_bytes = drive->target.bytes,
		.sector_bytes = max_u64(direct_io_alignment(pool, &drive->target).offset, 512),
	};
	return drive->target.kind == TARGET_FILE ? 0 : inspect_device(pool, drive, err);
}

int test_drive_check_idle(struct pool *pool, const struct test_drive *drive, struct error *err)
{
	const char *use = storage_use(&(struct usage){ .pool = pool }, drive->path, &drive->target);

	return use ? fail(err, EBUSY, "refusing to qualify %s: %s", drive->path, use) : 0;
}

int test_drive_hold(struct pool *pool, struct test_drive *drive, struct error *err)
{
	const bool is_file = drive->target.kind == TARGET_FILE;
	struct test_drive now;

	if (test_drive_inspect(pool, drive->path, &now, err) ||
	    test_drive_check_idle(pool, &now, err))
		return -1;
	if (now.target.identity != drive->target.identity ||
	    strcmp(now.facts.identity, drive->facts.identity) != 0)
		return fail(err, ESTALE, "%s is no longer the device of the plan", drive->path);
	drive->fd = open(drive->path, O_RDWR | O_CLOEXEC | (is_file ? 0 : O_EXCL));
	if (drive->fd < 0)
		return fail_errno(err, errno, "cannot open %s", drive->path);
	if (is_file && flock(drive->fd, LOCK_EX | LOCK_NB) && errno == EWOULDBLOCK)
		return fail(err, EBUSY, "refusing to qualify %s: another program has locked it",
			    drive->path);
	return 0;
}

void test_drive_release(struct test_drive *drive)
{
	if (drive->fd >= 0)
		close(drive->fd);
	drive->fd = -1;
}

/* The LBA format, the metadata settings and the protection stay as they are. */
static int format(const struct test_drive *drive, struct error *err)
{
	uint8_t data[NVME_IDENTIFY_BYTES];
	bool is_alone;
	/* Hours have passed since the plan, and a namespace may have been added. */
	const char *obstacle = format_obstacle(drive->fd, drive->namespace_id, data, &is_alone);
	int outcome;

	if (obstacle)
		return fail(err, EPERM, "refusing to format %s: %s", drive->path, obstacle);
	outcome = nvme_identify(drive->fd, NVME_IDENTIFY_NAMESPACE, NVME_SET_NVM,
				drive->namespace_id, data);
	if (!outcome) {
		const uint32_t flbas = data[ID_FLBAS], dps = data[ID_DPS];
		struct nvme_passthru_cmd command = {
			.opcode = ADMIN_FORMAT,
			.nsid = drive->namespace_id,
			.cdw10 = (flbas & 0x1f) | (dps & 0xf) << 5 | FORMAT_ERASES_USER_DATA |
				 (flbas >> 5 & 3) << 12,
			.timeout_ms = FORMAT_TIMEOUT_MS,
		};

		outcome = nvme_admin(drive->fd, &command);
	}
	return outcome ? fail(err, nvme_outcome_errno(outcome), "cannot format %s: %s", drive->path,
			      nvme_outcome_name(outcome))
		       : 0;
}

int test_drive_purge(const struct test_drive *drive, enum purge_method method, struct error *err)
{
	uint64_t range[2] = { 0, drive->target.bytes };

	if (method == PURGE_NONE)
		return 0;
	/* Cached pages must neither be written after the purge nor outlive it. */
	if (ioctl(drive->fd, BLKFLSBUF, 0) && method == PURGE_FORMAT)
		return fail_errno(err, errno, "cannot drop the cached pages of %s", drive->path);
	if (method == PURGE_FORMAT)
		return format(drive, err);
	return ioctl(drive->fd, BLKDISCARD, range)
		       ? fail_errno(err, errno, "cannot discard %s", drive->path)
		       : 0;
}

int test_drive_set_write_cache(const struct test_drive *drive, const char *state, struct error *err)
{
	struct nvme_passthru_cmd set = { .opcode = ADMIN_SET_FEATURES,
					 .cdw10 = FEATURE_WRITE_CACHE,
					 .cdw11 = !strcmp(state, "on") };
	const int outcome = nvme_admin(drive->fd, &set);

	return outcome ? fail(err, nvme_outcome_errno(outcome),
			      "cannot turn the write cache of %s %s: %s", drive->path, state,
			      nvme_outcome_name(outcome))
		       : 0;
}
