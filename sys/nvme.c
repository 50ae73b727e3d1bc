/* Finds and opens NVMe namespaces, and sends them blocking commands. */
#include "sys/nvme.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "sys/disks.h"
#include "sys/loops.h"
#include "sys/sysfs.h"

#define ADMIN_IDENTIFY 0x06

static bool resolve(dev_t character_device, const char *name, char folder[PATH_MAX])
{
	char link[64];

	snprintf(link, sizeof(link), "/sys/dev/char/%u:%u/%s", major(character_device),
		 minor(character_device), name);
	return realpath(link, folder);
}

bool nvme_is_generic(dev_t character_device)
{
	char class[PATH_MAX];

	return resolve(character_device, "subsystem", class) &&
	       !strcmp(strrchr(class, '/'), "/nvme-generic");
}

/*
 * Both nodes lie in the folder of the controller or, with multipath, of the subsystem. The numbers
 * that end their names are equal, but the first ones need not be.
 */
dev_t nvme_block_device_of(dev_t character_device)
{
	struct pool pool = { 0 };
	char folder[PATH_MAX], *name;
	text_list siblings;
	dev_t device = 0;

	if (!resolve(character_device, "", folder))
		return 0;
	name = strrchr(folder, '/');
	*name++ = '\0';
	siblings = sysfs_list(&pool, folder);
	vec_for_each(sibling, &siblings) {
		const char *other = strrchr(*sibling, '/') + 1;

		if (!device && !strncmp(other, "nvme", 4) &&
		    !strcmp(strrchr(other, 'n'), strrchr(name, 'n') ?: ""))
			device = block_device_number(*sibling);
	}
	pool_free(&pool);
	return device;
}

int nvme_open(const char *path, int flags, struct nvme_namespace *namespace)
{
	const int fd = open(path, flags | O_CLOEXEC);
	const int id = fd < 0 ? -1 : ioctl(fd, NVME_IOCTL_ID);

	if (fd < 0)
		return errno;
	if (id <= 0) {
		close(fd);
		return ENOTTY;
	}
	*namespace = (struct nvme_namespace){ fd, (uint32_t)id };
	return 0;
}

/* A stacked device would pass the commands on to one of its members, so sysfs decides. */
int nvme_open_disk(dev_t device, struct nvme_namespace *namespace)
{
	struct pool pool = { 0 };
	const char *folder = disk_folder(&pool, device);
	int code = ENOTTY;

	if (folder && sysfs_number(folder, "nsid")) {
		const char *node = block_device_node(&pool, folder);

		code = node ? nvme_open(node, O_RDONLY | O_NONBLOCK, namespace) : ENOENT;
	}
	pool_free(&pool);
	return code;
}

static int outcome_of(int result)
{
	return result < 0 ? -errno : result;
}

int nvme_admin(int fd, struct nvme_passthru_cmd *command)
{
	return outcome_of(ioctl(fd, NVME_IOCTL_ADMIN_CMD, command));
}

int nvme_io(int fd, struct nvme_passthru_cmd *command)
{
	return outcome_of(ioctl(fd, NVME_IOCTL_IO_CMD, command));
}

int nvme_identify(int fd, enum nvme_identify what, enum nvme_command_set set, uint32_t namespace_id,
		  uint8_t data[NVME_IDENTIFY_BYTES])
{
	memset(data, 0, NVME_IDENTIFY_BYTES);
	return nvme_admin(fd, &(struct nvme_passthru_cmd){ .opcode = ADMIN_IDENTIFY,
							   .nsid = namespace_id,
							   .addr = (uintptr_t)data,
							   .data_len = NVME_IDENTIFY_BYTES,
							   .cdw10 = what,
							   .cdw11 = (uint32_t)set << 24 });
}
