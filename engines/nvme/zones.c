/* Reads the states of zones with Zone Management Receive. */
#include "engines/nvme/zones.h"

#define ZONE_MANAGEMENT_RECEIVE 0x7a
#define PARTIAL_REPORT (1U << 16) /* its header counts only the zones that it holds */
#define DESCRIPTOR_BYTES 64	  /* and the header's */

enum zone_state {
	STATE_IMPLICITLY_OPEN = 0x2,
	STATE_CLOSED = 0x4,
	STATE_READ_ONLY = 0xd,
	STATE_FULL = 0xe,
	STATE_OFFLINE = 0xf,
};

static struct zone zone_of(const uint8_t *descriptor, unsigned shift)
{
	const unsigned state = descriptor[1] >> 4;
	const uint64_t capacity = nvme_field(descriptor, 8, 8) << shift;
	const uint64_t pointer = nvme_field(descriptor, 24, 8) - nvme_field(descriptor, 16, 8);

	return (struct zone){
		.capacity = capacity,
		.written = state >= STATE_READ_ONLY ? capacity : pointer << shift,
		.kind = state == STATE_OFFLINE	   ? ZONE_OFFLINE
			: state == STATE_READ_ONLY ? ZONE_READ_ONLY
						   : ZONE_SEQUENTIAL,
		.is_active = state >= STATE_IMPLICITLY_OPEN && state <= STATE_CLOSED,
	};
}

int nvme_zones_report(int fd, const struct job_namespace *ns, uint64_t start, struct zone *zones,
		      uint32_t count)
{
	uint64_t lba = start >> ns->format.shift;

	while (count) {
		uint8_t report[8 * KIB] = { 0 }; /* which any controller takes */
		const uint32_t room =
			(uint32_t)min_u64(count, sizeof(report) / DESCRIPTOR_BYTES - 1);
		const uint32_t bytes = (room + 1) * DESCRIPTOR_BYTES;
		const int outcome =
			nvme_io(fd, &(struct nvme_passthru_cmd){ .opcode = ZONE_MANAGEMENT_RECEIVE,
								 .nsid = ns->id,
								 .addr = (uintptr_t)report,
								 .data_len = bytes,
								 .cdw10 = (uint32_t)lba,
								 .cdw11 = (uint32_t)(lba >> 32),
								 .cdw12 = bytes / 4 - 1,
								 .cdw13 = PARTIAL_REPORT });
		const uint32_t got = (uint32_t)min_u64(nvme_field(report, 0, 8), room);

		if (outcome || !got)
			return outcome ? nvme_outcome_errno(outcome) : EIO;
		for (size_t i = 1; i <= got; i++)
			*zones++ = zone_of(&report[i * DESCRIPTOR_BYTES], ns->format.shift);
		lba += got * ns->zone_blocks;
		count -= got;
	}
	return 0;
}
