/* A namespace as one job uses it: what Identify says, held against the job's options. */
#ifndef BRIO_ENGINES_NVME_NAMESPACE_H
#define BRIO_ENGINES_NVME_NAMESPACE_H

#include "engines/nvme/config.h"
#include "engines/nvme/protection.h"

/* A command's count of blocks has 16 bits. */
#define MOST_BLOCKS 65536

/* The most that one command may cover. */
struct command_limits {
	uint64_t transfer_blocks; /* of those that move data */
	uint64_t zeroes_blocks, verify_blocks, uncorrectable_blocks;
	uint64_t ranges, range_blocks, deallocate_blocks;
};

struct job_namespace {
	uint32_t id;
	uint64_t blocks;
	struct lba_format format;
	struct command_limits limits;
	uint64_t zone_blocks;		 /* 0 unless it is zoned */
	uint32_t most_open, most_active; /* zones; 0 for no limit */

	const struct nvme_config *config;
	struct protection protection;
	struct placement placement;
};

/* Refuses options that the namespace cannot honour. */
int namespace_identify(struct job_namespace *ns, const struct nvme_config *config,
		       struct nvme_namespace device, struct pool *pool, struct error *err);

/* A controller that makes the tuples keeps them to itself, if they are all the metadata. */
static inline bool metadata_moves(const struct lba_format *format, bool controller_protects)
{
	return format->metadata_bytes > (controller_protects ? format->tuple_bytes : 0);
}

/* Refuses an md_per_io_size that is too small for an I/O of this size. */
int namespace_check_metadata_size(const struct job_namespace *ns, uint64_t io_bytes,
				  struct error *err);

#endif
