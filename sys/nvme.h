/* NVMe namespaces: their two device nodes, blocking commands, and Identify. */
#ifndef BRIO_SYS_NVME_H
#define BRIO_SYS_NVME_H

#include <linux/nvme_ioctl.h>
#include <sys/types.h>

#include "lib/base.h"

#define NVME_IDENTIFY_BYTES 4096
#define NVME_ALL_NAMESPACES 0xffffffffU

/* What Identify is asked for (CNS). */
enum nvme_identify {
	NVME_IDENTIFY_NAMESPACE = 0,
	NVME_IDENTIFY_CONTROLLER = 1,
	NVME_IDENTIFY_ACTIVE_NAMESPACES = 2,
	NVME_IDENTIFY_SET_NAMESPACE = 5, /* the part that is particular to a command set */
	NVME_IDENTIFY_SET_CONTROLLER = 6,
};

enum nvme_command_set {
	NVME_SET_NVM = 0,
	NVME_SET_ZONED = 2,
};

struct nvme_namespace {
	int fd;
	uint32_t id;
};

/* Whether the character device of this number is a namespace's, as /dev/ng0n1 is. */
bool nvme_is_generic(dev_t character_device);
/* The block device of the same namespace, or 0 if the kernel shows none. */
dev_t nvme_block_device_of(dev_t character_device);

/*
 * Opens the namespace that is or holds a block device, such as target.device, for reading. That is
 * enough for root to send any command. Returns 0 or an errno, which is ENOTTY if it is no NVMe
 * device. The caller closes the descriptor.
 */
int nvme_open_disk(dev_t device, struct nvme_namespace *namespace);
/* The same by a node: /dev/nvme0n1, or /dev/ng0n1. */
int nvme_open(const char *path, int flags, struct nvme_namespace *namespace);

/*
 * Each of these waits for its command, and returns an outcome: 0, -errno, or an NVMe status, which
 * is positive. The first two leave dword 0 of the completion in command->result.
 */
int nvme_admin(int fd, struct nvme_passthru_cmd *command);
int nvme_io(int fd, struct nvme_passthru_cmd *command);
int nvme_identify(int fd, enum nvme_identify what, enum nvme_command_set set, uint32_t namespace_id,
		  uint8_t data[NVME_IDENTIFY_BYTES]);

/* For an outcome that is not 0: the specification's words or the system's, and the nearest errno.
 */
const char *nvme_outcome_name(int outcome);
int nvme_outcome_errno(int outcome);

/* A little-endian field of up to 8 bytes. */
static inline uint64_t nvme_field(const uint8_t *data, size_t offset, size_t bytes)
{
	uint64_t value = 0;

	while (bytes--)
		value = value << 8 | data[offset + bytes];
	return value;
}

#endif
