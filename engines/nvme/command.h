/*
 * From an I/O to an NVMe command, and from its completion to the I/O's result. A command covers as
 * much of the I/O as it can. The result is then short, and the core comes back with the rest.
 *
 * Offsets and sizes count only data. Metadata lives in a command's scratch memory, where
 * interleaved blocks are also put together and taken apart.
 */
#ifndef BRIO_ENGINES_NVME_COMMAND_H
#define BRIO_ENGINES_NVME_COMMAND_H

#include "engines/nvme/namespace.h"

#define MOST_RANGES 256

enum nvme_opcode {
	NVME_FLUSH = 0x00,
	NVME_WRITE = 0x01,
	NVME_READ = 0x02,
	NVME_WRITE_UNCORRECTABLE = 0x04,
	NVME_COMPARE = 0x05,
	NVME_WRITE_ZEROES = 0x08,
	NVME_DATASET_MANAGEMENT = 0x09,
	NVME_VERIFY = 0x0c,
	NVME_ZONE_MANAGEMENT_SEND = 0x79,
};

/* What is kept while a command is in flight, and between the commands of one I/O. */
struct command {
	char *scratch;
	uint64_t bytes; /* of the I/O, that it covers */
	uint16_t placement_id;
	bool moves_data, returns_metadata;
	bool continues; /* an I/O that an earlier command began */
};

/* The scratch memory that any command needs, if I/Os with data are no larger than this. */
size_t command_scratch_bytes(const struct job_namespace *ns, uint64_t io_bytes);

/* Returns false, with the I/O's cause set, if no command can express it. */
bool command_encode(struct job_namespace *ns, struct io_u *io_u, struct command *command,
		    struct nvme_uring_cmd *out);

/* "outcome" is as in sys/nvme.h. Returns the I/O's result; -EINTR asks for another try. */
int64_t command_complete(struct job_namespace *ns, struct io_u *io_u, struct command *command,
			 int outcome);

/* Returns the -errno for an outcome that is not 0, and sets the I/O's cause. */
int64_t command_failure(struct io_u *io_u, int outcome);

/*
 * The bytes of the largest read or write whose command differs from any other's only in what
 * command_aim() sets, and whose success needs no more work. 0 if there is none.
 */
uint64_t command_simple_bytes(const struct job_namespace *ns, enum op_kind kind);

static ALWAYS_INLINE void command_aim(struct nvme_uring_cmd *out, uint64_t lba, uint64_t blocks)
{
	out->cdw10 = (uint32_t)lba;
	out->cdw11 = (uint32_t)(lba >> 32);
	out->cdw12 |= (uint32_t)(blocks - 1);
}

#endif
