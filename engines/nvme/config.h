/* The options of io_uring_cmd. */
#ifndef BRIO_ENGINES_NVME_CONFIG_H
#define BRIO_ENGINES_NVME_CONFIG_H

#include "engines/nvme/placement.h"
#include "engines/ring.h"

enum write_mode {
	WRITE_DATA,
	WRITE_UNCORRECTABLE,
	WRITE_ZEROES,
	WRITE_VERIFY,
};

struct nvme_config {
	struct ring_config ring;
	unsigned cmd_type, write_mode, verify_mode;
	bool readfua, writefua, deac, pi_act, fdp;
	uint64_t num_range, md_per_io_size, apptag, apptag_mask;
	const char *pi_chk;
	struct placement_options placement;

	/* From the check. */
	uint32_t checks;      /* pi_chk, as bits of dword 12 */
	uint64_t block_bytes; /* of the job's reads and writes; 0 unless they have one size */
};

extern const struct engine_option nvme_options[];

int nvme_check(void *config, struct engine_setup *setup, struct error *err);

#endif
