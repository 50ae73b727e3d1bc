/* Encodes the commands of the NVM command set, and takes in their results. */
#include "engines/nvme/command.h"

#include <endian.h>

/* In dword 12. */
#define DIRECTIVE_SHIFT 20
#define DEALLOCATE_ZEROES (1U << 25)
#define FORCE_UNIT_ACCESS (1U << 30)
/* In dword 11 of Dataset Management. */
#define ATTRIBUTE_DEALLOCATE 4
/* In dword 13 of Zone Management Send. */
#define ACTION_FINISH 2
#define ACTION_RESET 4

struct dataset_range {
	uint32_t attributes, blocks;
	uint64_t lba;
};

size_t command_scratch_bytes(const struct job_namespace *ns, uint64_t io_bytes)
{
	const struct lba_format *f = &ns->format;
	const uint64_t blocks = min_u64(io_bytes >> f->shift, ns->limits.transfer_blocks);

	return max_u64(blocks * (f->metadata_bytes + (f->is_interleaved ? f->data_bytes : 0)),
		       ns->config->num_range * sizeof(struct dataset_range));
}

uint64_t command_simple_bytes(const struct job_namespace *ns, enum op_kind kind)
{
	const struct nvme_config *c = ns->config;

	if (ns->format.metadata_bytes || ns->zone_blocks ||
	    (kind == OP_READ ? c->verify_mode : c->write_mode || c->placement.dataplacement))
		return 0;
	return ns->limits.transfer_blocks << ns->format.shift;
}

/* A controller may pass over what exceeds its limits without an error. */
static bool encode_deallocate(const struct job_namespace *ns, const struct io_u *io_u,
			      struct command *command, struct nvme_uring_cmd *out)
{
	const struct trim_range whole = { io_u->op.offset, io_u->op.bytes };
	const struct trim_range *given = io_u->range_count ? io_u->ranges : &whole;
	const unsigned given_count = io_u->range_count ?: 1, shift = ns->format.shift;
	struct dataset_range *ranges = (struct dataset_range *)(void *)command->scratch;
	uint64_t done_bytes = -io_u->op.bytes, room = ns->limits.deallocate_blocks;
	unsigned count = 0;

	for (unsigned i = 0; i < given_count; i++) {
		if ((given[i].offset | given[i].bytes) & (ns->format.data_bytes - 1))
			return false;
		done_bytes += given[i].bytes;
	}
	for (unsigned i = 0; i < given_count && count < ns->limits.ranges && room; i++) {
		const uint64_t skipped = min_u64(done_bytes, given[i].bytes);
		const uint64_t left = (given[i].bytes - skipped) >> shift;
		const uint64_t blocks = min_u64(min_u64(left, room), ns->limits.range_blocks);

		done_bytes -= skipped;
		if (!left)
			continue;
		ranges[count++] =
			(struct dataset_range){ 0, htole32((uint32_t)blocks),
						htole64((given[i].offset + skipped) >> shift) };
		command->bytes += blocks << shift;
		room = blocks < left ? 0 : room - blocks;
	}
	out->opcode = NVME_DATASET_MANAGEMENT;
	out->addr = (uintptr_t)ranges;
	out->data_len = count * (uint32_t)sizeof(*ranges);
	out->cdw10 = count - 1;
	out->cdw11 = ATTRIBUTE_DEALLOCATE;
	return true;
}

static void encode_zone_action(const struct job_namespace *ns, const struct op *op,
			       struct command *command, struct nvme_uring_cmd *out)
{
	out->opcode = NVME_ZONE_MANAGEMENT_SEND;
	command_aim(out, op->offset >> ns->format.shift, 1);
	out->cdw13 = op->kind == OP_FINISH_ZONE ? ACTION_FINISH : ACTION_RESET;
	command->bytes = min_u64(op->bytes, ns->zone_blocks << ns->format.shift);
}

static enum nvme_opcode opcode_of(const struct nvme_config *config, const struct io_u *io_u)
{
	static const enum nvme_opcode writes[] = { [WRITE_DATA] = NVME_WRITE,
						   [WRITE_UNCORRECTABLE] = NVME_WRITE_UNCORRECTABLE,
						   [WRITE_ZEROES] = NVME_WRITE_ZEROES,
						   [WRITE_VERIFY] = NVME_VERIFY };

	if (io_u->op.kind == OP_READ)
		return io_u->compares ? NVME_COMPARE : NVME_READ;
	return io_u->op.kind == OP_WRITE ? writes[config->write_mode] : NVME_WRITE_ZEROES;
}

/* A controller need not read across the end of a zone. */
static uint64_t most_blocks(const struct job_namespace *ns, enum nvme_opcode opcode, uint64_t lba)
{
	const struct command_limits *limits = &ns->limits;
	const uint64_t blocks = opcode == NVME_WRITE_ZEROES	     ? limits->zeroes_blocks
				: opcode == NVME_VERIFY		     ? limits->verify_blocks
				: opcode == NVME_WRITE_UNCORRECTABLE ? limits->uncorrectable_blocks
								     : limits->transfer_blocks;

	return ns->zone_blocks ? min_u64(blocks, ns->zone_blocks - lba % ns->zone_blocks) : blocks;
}

/* Compare and Verify may not have PRACT. Write Zeroes may check nothing, and sends no tuples. */
static void encode_protection(const struct job_namespace *ns, uint64_t lba,
			      struct nvme_uring_cmd *out)
{
	const uint64_t reference =
		ns->format.protection_type == 3 ? 0 : reference_tag_of(&ns->format, lba);

	out->cdw12 |=
		out->opcode == NVME_WRITE_ZEROES ? CONTROLLER_PROTECTS : ns->protection.checks;
	if (ns->config->pi_act && (out->opcode == NVME_READ || out->opcode == NVME_WRITE))
		out->cdw12 |= CONTROLLER_PROTECTS;
	out->cdw3 = (uint32_t)(reference >> 32);
	out->cdw14 = (uint32_t)reference;
	out->cdw15 = (uint32_t)ns->protection.tag_mask << 16 | ns->protection.tag;
}

static char *metadata_of(const struct lba_format *f, const struct command *command, uint64_t block)
{
	return command->scratch + block * f->metadata_bytes +
	       (f->is_interleaved ? (block + 1) * f->data_bytes : 0);
}

static void encode_buffers(const struct job_namespace *ns, const struct io_u *io_u,
			   struct command *command, struct nvme_uring_cmd *out)
{
	const struct lba_format *f = &ns->format;
	const bool controller_protects = out->cdw12 & CONTROLLER_PROTECTS;
	const uint64_t blocks = command->bytes >> f->shift, lba = io_u->op.offset >> f->shift;

	out->addr = (uintptr_t)io_u->buf;
	out->data_len = (uint32_t)command->bytes;
	if (!metadata_moves(f, controller_protects))
		return;
	if (f->is_interleaved) {
		out->addr = (uintptr_t)command->scratch;
		out->data_len += (uint32_t)blocks * f->metadata_bytes;
	} else {
		out->metadata = (uintptr_t)command->scratch;
		out->metadata_len = (uint32_t)blocks * f->metadata_bytes;
	}
	command->returns_metadata = out->opcode == NVME_READ;
	for (uint64_t i = 0; i < blocks; i++) {
		const char *data = (const char *)io_u->buf + i * f->data_bytes;
		char *metadata = memset(metadata_of(f, command, i), 0, f->metadata_bytes);

		/* For a read this passes on verify's poison, which shows one that moves nothing. */
		if (f->is_interleaved && (!command->returns_metadata || io_u->op.by_verify))
			memcpy(metadata - f->data_bytes, data, f->data_bytes);
		if (f->protection_type && !controller_protects && !command->returns_metadata)
			protection_generate(f, &ns->protection, lba + i, data, metadata);
	}
}

static void encode_blocks(struct job_namespace *ns, const struct io_u *io_u,
			  struct command *command, struct nvme_uring_cmd *out)
{
	const struct nvme_config *c = ns->config;
	const enum nvme_opcode opcode = opcode_of(c, io_u);
	const uint64_t lba = io_u->op.offset >> ns->format.shift;
	const uint64_t blocks =
		min_u64(io_u->op.bytes >> ns->format.shift, most_blocks(ns, opcode, lba));

	out->opcode = opcode;
	command->bytes = blocks << ns->format.shift;
	command_aim(out, lba, blocks);
	if (opcode != NVME_VERIFY && io_u->op.kind == OP_WRITE && c->placement.dataplacement) {
		if (!command->continues)
			command->placement_id = placement_choose(&ns->placement, io_u->op.offset);
		out->cdw12 |= c->placement.dataplacement << DIRECTIVE_SHIFT;
		out->cdw13 = (uint32_t)command->placement_id << 16;
	}
	if (opcode == NVME_WRITE_UNCORRECTABLE)
		return;
	if (io_u->op.kind == OP_READ ? c->readfua : c->writefua)
		out->cdw12 |= FORCE_UNIT_ACCESS;
	if (opcode == NVME_WRITE_ZEROES && c->deac)
		out->cdw12 |= DEALLOCATE_ZEROES;
	if (ns->format.protection_type)
		encode_protection(ns, lba, out);
	command->moves_data = opcode != NVME_WRITE_ZEROES && opcode != NVME_VERIFY;
	if (command->moves_data)
		encode_buffers(ns, io_u, command, out);
}

bool command_encode(struct job_namespace *ns, struct io_u *io_u, struct command *command,
		    struct nvme_uring_cmd *out)
{
	const struct op *op = &io_u->op;
	bool is_whole = op->bytes && !((op->offset | op->bytes) & (ns->format.data_bytes - 1));

	*out = (struct nvme_uring_cmd){ .opcode = NVME_FLUSH, .nsid = ns->id };
	command->bytes = 0;
	command->moves_data = command->returns_metadata = false;
	if (op_is(op->kind, OPS_FLUSH))
		return true;
	if (op_is(op->kind, OPS_ZONE) ||
	    (op->kind == OP_TRIM && io_u->trim_by == TRIM_BY_ZONE_RESET)) {
		encode_zone_action(ns, op, command, out);
		return true;
	}
	if (!op_is(op->kind, OPS_DATA)) {
		io_u->cause = "NVMe has no such command";
		return false;
	}
	if (is_whole && op->kind == OP_TRIM && io_u->trim_by == TRIM_BY_DISCARD)
		is_whole = encode_deallocate(ns, io_u, command, out);
	else if (is_whole)
		encode_blocks(ns, io_u, command, out);
	if (!is_whole)
		io_u->cause = "a command takes whole logical blocks";
	return is_whole;
}

static const char *take_blocks(const struct job_namespace *ns, const struct io_u *io_u,
			       const struct command *command)
{
	const struct lba_format *f = &ns->format;
	const uint64_t lba = io_u->op.offset >> f->shift;
	const char *fault = NULL;

	for (uint64_t i = 0; !fault && i < command->bytes >> f->shift; i++) {
		char *data = (char *)io_u->buf + i * f->data_bytes;
		const char *metadata = metadata_of(f, command, i);

		if (f->is_interleaved)
			memcpy(data, metadata - f->data_bytes, f->data_bytes);
		if (ns->protection.checks && !ns->config->pi_act)
			fault = protection_verify(f, &ns->protection, lba + i, data, metadata);
	}
	return fault;
}

int64_t command_failure(struct io_u *io_u, int outcome)
{
	if (outcome == -EINTR) {
		io_u->cause = "the kernel cancelled the command, after a timeout or a reset";
		return -EIO;
	}
	io_u->cause = outcome > 0 ? nvme_outcome_name(outcome) : NULL;
	return -nvme_outcome_errno(outcome);
}

int64_t command_complete(struct job_namespace *ns, struct io_u *io_u, struct command *command,
			 int outcome)
{
	const uint64_t blocks = command->bytes >> ns->format.shift;

	/*
	 * The kernel has limits of its own, and one is on the number of pieces that a buffer has in
	 * physical memory. Only a try shows how much it takes. The drive has seen nothing of it.
	 */
	if (outcome == -EINVAL && command->moves_data && blocks > 1) {
		ns->limits.transfer_blocks =
			min_u64(ns->limits.transfer_blocks, UINT64_C(1) << log2_floor(blocks - 1));
		command->continues = true;
		return -EINTR;
	}
	command->continues = false;
	if (outcome)
		return command_failure(io_u, outcome);
	io_u->cause = command->returns_metadata ? take_blocks(ns, io_u, command) : NULL;
	if (io_u->cause)
		return -EILSEQ;
	command->continues = command->bytes < io_u->op.bytes;
	return (int64_t)command->bytes;
}
