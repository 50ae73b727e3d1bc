/* Reads a namespace's format and limits from Identify. */
#include "engines/nvme/namespace.h"

#include <inttypes.h>

/* Sizes in Identify are powers of two of the controller's smallest page, which is at least this. */
#define PAGE_BYTES UINT64_C(4096)
#define IDENTIFY_DESCRIPTORS 3
#define DESCRIPTOR_OF_COMMAND_SET 4
#define NO_COMMAND_SET (-1)

struct identity {
	struct nvme_namespace device;
	uint8_t controller[NVME_IDENTIFY_BYTES], namespace[NVME_IDENTIFY_BYTES];
	unsigned format_index;
	int command_set;
};

static int identify(const struct identity *id, enum nvme_identify what, enum nvme_command_set set,
		    uint8_t data[NVME_IDENTIFY_BYTES], struct error *err)
{
	const int outcome =
		nvme_identify(id->device.fd, what, set,
			      what == NVME_IDENTIFY_CONTROLLER ? 0 : id->device.id, data);

	if (!outcome)
		return 0;
	return fail(err, nvme_outcome_errno(outcome), "Identify failed: %s%s",
		    nvme_outcome_name(outcome),
		    outcome == -EACCES ? " (before Linux 6.2, passthrough needs root)" : "");
}

/* A controller logs each command that it refuses, so an old one is not asked for what is new. */
static int command_set_of(const struct identity *id)
{
	uint8_t list[NVME_IDENTIFY_BYTES];
	const uint64_t version = nvme_field(id->controller, 80, 4);

	if (version < 0x10300)
		return NO_COMMAND_SET;
	/* Only root may ask for the list, but anyone whether the namespace is zoned. */
	switch (nvme_identify(id->device.fd, (enum nvme_identify)IDENTIFY_DESCRIPTORS, NVME_SET_NVM,
			      id->device.id, list)) {
	case 0:
		break;
	case -EACCES:
		return nvme_identify(id->device.fd, NVME_IDENTIFY_SET_NAMESPACE, NVME_SET_ZONED,
				     id->device.id, list)
			       ? NVME_SET_NVM
			       : NVME_SET_ZONED;
	default:
		return NO_COMMAND_SET;
	}
	for (size_t at = 0; at + 4 < sizeof(list) && list[at + 1]; at += 4 + list[at + 1])
		if (list[at] == DESCRIPTOR_OF_COMMAND_SET)
			return list[at + 4];
	return NO_COMMAND_SET;
}

static int read_protection(struct lba_format *format, const struct identity *id, struct error *err)
{
	const bool has_extended_formats = nvme_field(id->controller, 96, 4) >> 15 & 1;
	const bool tuple_is_first = id->namespace[29] & 8;
	uint8_t data[NVME_IDENTIFY_BYTES] = { 0 };
	uint64_t extended;

	if (has_extended_formats &&
	    identify(id, NVME_IDENTIFY_SET_NAMESPACE, NVME_SET_NVM, data, err))
		return -1;
	extended = nvme_field(data, 12 + 4 * id->format_index, 4);
	if (extended & 0xff)
		return fail(
			err, ENOTSUP,
			"its format has a storage tag or a guard that is not of 16 or 64 bits, which brio does not support");
	format->tuple_bytes = extended & 0x100 ? 16 : 8;
	if (format->tuple_bytes > format->metadata_bytes)
		return fail(err, EINVAL, "Identify gives less metadata than its protection needs");
	format->tuple_offset = tuple_is_first ? 0 : format->metadata_bytes - format->tuple_bytes;
	return 0;
}

static int read_format(struct lba_format *format, const struct identity *id, struct error *err)
{
	const uint8_t *entry = &id->namespace[128 + 4 * id->format_index];

	if (entry[2] < 9 || entry[2] > 20)
		return fail(err, ENODEV, "Identify gives it no usable block size");
	*format = (struct lba_format){ .data_bytes = 1U << entry[2],
				       .metadata_bytes = (uint32_t)nvme_field(entry, 0, 2),
				       .shift = entry[2],
				       .protection_type = id->namespace[29] & 7 };
	format->is_interleaved = format->metadata_bytes && (id->namespace[26] & 0x10);
	return format->protection_type ? read_protection(format, id, err) : 0;
}

/* An exponent of 0 is no limit. */
static uint64_t blocks_within(unsigned exponent, uint64_t block_bytes)
{
	const uint64_t bytes = exponent && exponent < 18 ? PAGE_BYTES << exponent : GIB;

	return max_u64(min_u64(bytes / block_bytes, MOST_BLOCKS), 1);
}

static struct command_limits limits_of(const struct lba_format *format, const struct identity *id)
{
	uint8_t nvm[NVME_IDENTIFY_BYTES] = { 0 };

	if (id->command_set != NO_COMMAND_SET)
		nvme_identify(id->device.fd, NVME_IDENTIFY_SET_CONTROLLER, NVME_SET_NVM, 0, nvm);
	return (struct command_limits){
		.transfer_blocks = blocks_within(
			id->controller[77],
			format->data_bytes + (format->is_interleaved ? format->metadata_bytes : 0)),
		.verify_blocks = blocks_within(nvm[0], format->data_bytes),
		.zeroes_blocks = blocks_within(nvm[1], format->data_bytes),
		.uncorrectable_blocks = blocks_within(nvm[2], format->data_bytes),
		.ranges = nvm[3] ?: NEVER,
		.range_blocks = nvme_field(nvm, 4, 4) ?: UINT32_MAX,
		.deallocate_blocks = nvme_field(nvm, 8, 8) ?: NEVER,
	};
}

/* The limits count from zero, so all ones, which is no limit, becomes 0. */
static int read_zones(struct job_namespace *ns, const struct identity *id, struct error *err)
{
	uint8_t data[NVME_IDENTIFY_BYTES];

	if (identify(id, NVME_IDENTIFY_SET_NAMESPACE, NVME_SET_ZONED, data, err))
		return -1;
	ns->most_active = (uint32_t)(nvme_field(data, 4, 4) + 1);
	ns->most_open = (uint32_t)(nvme_field(data, 8, 4) + 1);
	ns->zone_blocks = nvme_field(data, 2816 + 16 * id->format_index, 8);
	return 0;
}

int namespace_check_metadata_size(const struct job_namespace *ns, uint64_t io_bytes,
				  struct error *err)
{
	const struct lba_format *format = &ns->format;
	const uint64_t given = ns->config->md_per_io_size,
		       needed = (io_bytes >> format->shift) * format->metadata_bytes;

	if (!given || given >= needed || format->is_interleaved ||
	    !metadata_moves(format, ns->config->pi_act))
		return 0;
	return fail(err, EINVAL,
		    "md_per_io_size=%" PRIu64 " is less than the %" PRIu64
		    " bytes of metadata in an I/O of %" PRIu64 "; leave it out",
		    given, needed, io_bytes);
}

int namespace_identify(struct job_namespace *ns, const struct nvme_config *config,
		       struct nvme_namespace device, struct pool *pool, struct error *err)
{
	struct identity id = { .device = device };

	if (identify(&id, NVME_IDENTIFY_CONTROLLER, NVME_SET_NVM, id.controller, err) ||
	    identify(&id, NVME_IDENTIFY_NAMESPACE, NVME_SET_NVM, id.namespace, err))
		return -1;
	id.format_index = (id.namespace[26] & 0xfU) | (id.namespace[26] & 0x60U) >> 1;
	id.command_set = command_set_of(&id);
	if (id.command_set > NVME_SET_NVM && id.command_set != NVME_SET_ZONED)
		return fail(err, ENOTSUP, "its command set is neither NVM nor zoned");
	*ns = (struct job_namespace){
		.id = device.id,
		.blocks = nvme_field(id.namespace, 0, 8),
		.config = config,
		.protection = { config->checks, (uint16_t)config->apptag,
				(uint16_t)config->apptag_mask },
	};
	if (read_format(&ns->format, &id, err) ||
	    (id.command_set == NVME_SET_ZONED && read_zones(ns, &id, err)))
		return -1;
	ns->limits = limits_of(&ns->format, &id);
	if (config->checks && !ns->format.protection_type)
		return fail(
			err, EINVAL,
			"pi_chk needs a namespace that is formatted with protection information");
	if (ns->format.protection_type == 3)
		ns->protection.checks &= ~(uint32_t)CHECK_REFERENCE_TAG;
	return namespace_check_metadata_size(ns, config->block_bytes, err)
		       ? -1
		       : placement_create(&ns->placement, &config->placement, device, pool, err);
}
