/* NVMe commands, protection information and data placement, with no device. */
#include "crc/backends.h"
#include "crc/guard.h"
#include "engines/nvme/command.h"
#include "t/unit/support.h"

#define ALL_CHECKS (CHECK_GUARD | CHECK_APPLICATION_TAG | CHECK_REFERENCE_TAG)
#define FAR_LBA UINT64_C(0x123456789abc)

static const struct lba_format plain = { 4096, 0, .shift = 12 },
			       separate16 = { 4096, 8, 12, false, 1, 8, 0 },
			       interleaved64 = { 4096, 64, 12, true, 1, 16, 48 };

struct rig {
	struct nvme_config config;
	struct job_namespace ns;
	struct io_u io_u;
	struct command command;
	struct nvme_uring_cmd cmd;
	char data[16 * KIB];
	_Alignas(16) char scratch[20 * KIB];
};

static struct rig *rig_of(void **state, struct lba_format format, enum op_kind kind,
			  uint64_t blocks)
{
	struct rig *r = pool_new(*state, struct rig, 1);

	r->ns = (struct job_namespace){
		.id = 7,
		.format = format,
		.limits = { 4, MOST_BLOCKS, MOST_BLOCKS, MOST_BLOCKS, NEVER, UINT32_MAX, NEVER },
		.config = &r->config,
		.protection = { ALL_CHECKS, 0x1234, 0xff00 },
	};
	r->io_u = (struct io_u){ .op = { FAR_LBA << 12, blocks << 12, .kind = (uint8_t)kind },
				 .buf = r->data };
	r->command.scratch = r->scratch;
	random_fill(r->data, sizeof(r->data), 1);
	return r;
}

static void encode(struct rig *r)
{
	assert_true(command_encode(&r->ns, &r->io_u, &r->command, &r->cmd));
}

static int64_t complete(struct rig *r, int outcome)
{
	return command_complete(&r->ns, &r->io_u, &r->command, outcome);
}

/* As the core does after a short result. */
static void go_on(struct rig *r, uint64_t blocks)
{
	assert_int_equal(complete(r, 0), blocks << 12);
	r->io_u.op.offset += blocks << 12;
	r->io_u.op.bytes -= blocks << 12;
}

static void guards_have_their_check_values(void **state)
{
	static const char zeros[4096];

	(void)state;
	assert_int_equal(guard_crc16(guard_crc16(0, "1234", 4), "56789", 5), 0xd0db);
	assert_int_equal(table_crc(&t10dif_model,
				   __builtin_bswap16(table_crc(&t10dif_model, 0, "1", 1)),
				   "23456789", 8),
			 0xd0db);
	assert_int_equal(guard_crc64(guard_crc64(0, "1", 1), "23456789", 8), 0xae8b14860a799888);
	assert_int_equal(guard_crc64(0, zeros, sizeof(zeros)), 0x6482d367eb22b64e);
}

static void tuples_are_big_endian_and_cover_earlier_metadata(void **state)
{
	const struct lba_format narrow = { 4, 13, .protection_type = 1, 8, 5 },
				wide = { 4, 21, .protection_type = 2, 16, 5 };
	const struct protection protection = { .tag = 0x1234 };
	char metadata[21] = "56789";

	(void)state;
	protection_generate(&narrow, &protection, FAR_LBA, "1234", metadata);
	assert_memory_equal(metadata + 5, "\xd0\xdb\x12\x34\x56\x78\x9a\xbc", 8);
	protection_generate(&wide, &protection, FAR_LBA, "1234", metadata);
	assert_memory_equal(metadata + 5,
			    "\xae\x8b\x14\x86\x0a\x79\x98\x88\x12\x34\x12\x34\x56\x78\x9a\xbc", 16);
}

static void each_field_of_a_tuple_is_checked(void **state)
{
	static const struct {
		unsigned byte;
		const char *fault;
	} flips[] = { { 0, "Guard" },
		      { 55, "Guard" },
		      { 56, "Application Tag" },
		      { 57, NULL },
		      { 58, "Reference Tag" } };
	struct rig *r = rig_of(state, interleaved64, OP_READ, 1);
	struct protection *p = &r->ns.protection;
	char metadata[64] = "";

	protection_generate(&interleaved64, p, FAR_LBA, r->data, metadata);
	for_each_row(flip, flips) {
		const char *fault;

		metadata[flip->byte] ^= 1;
		fault = protection_verify(&interleaved64, p, FAR_LBA, r->data, metadata);
		require(flip->fault ? fault && strstr(fault, flip->fault) : !fault, "%u",
			flip->byte);
		assert_null(protection_verify(&interleaved64, &(struct protection){ 0 }, FAR_LBA,
					      r->data, metadata));
		metadata[flip->byte] ^= 1;
	}
	memset(metadata + 56, 0xff, 2);
	assert_null(protection_verify(&interleaved64, p, 0, r->data + 1, metadata));
}

static void a_write_has_its_fields_and_is_split(void **state)
{
	struct rig *r = rig_of(state, plain, OP_WRITE, 5);

	r->config.writefua = true;
	encode(r);
	assert_memory_equal(&r->cmd,
			    (&(struct nvme_uring_cmd){ 0x01, .nsid = 7, .addr = (uintptr_t)r->data,
						       .data_len = 16384, .cdw10 = 0x56789abc,
						       .cdw11 = 0x1234, .cdw12 = 0x40000003 }),
			    sizeof(r->cmd));
	assert_int_equal(complete(r, 0), 16384);
	r->io_u.op.kind = OP_READ;
	encode(r);
	assert_int_equal(r->cmd.cdw12, 3);
	r->io_u.op.bytes = 512;
	assert_false(command_encode(&r->ns, &r->io_u, &r->command, &r->cmd));
}

static void a_buffer_that_the_kernel_refuses_is_halved(void **state)
{
	struct rig *r = rig_of(state, plain, OP_READ, 4);

	for (unsigned blocks = 4; blocks; blocks /= 2) {
		encode(r);
		assert_int_equal(r->cmd.cdw12, blocks - 1);
		assert_int_equal(complete(r, -EINVAL), blocks > 1 ? -EINTR : -EINVAL);
	}
}

static void write_zeroes_never_overflows_its_count(void **state)
{
	struct rig *r = rig_of(state, separate16, OP_WRITE, MOST_BLOCKS + 1);

	r->config = (struct nvme_config){ .write_mode = WRITE_ZEROES, .deac = true };
	encode(r);
	assert_int_equal(r->cmd.opcode, 0x08);
	assert_int_equal(r->cmd.cdw12, 0x2200ffff);
	assert_int_equal(r->cmd.data_len + r->cmd.metadata_len, 0);
	go_on(r, MOST_BLOCKS);
	encode(r);
	assert_int_equal(r->cmd.cdw12, 0x22000000);
	r->config.write_mode = WRITE_UNCORRECTABLE;
	encode(r);
	assert_int_equal(r->cmd.opcode, 0x04);
	assert_int_equal(r->cmd.cdw12, 0);
}

static void assert_range(const struct rig *r, size_t index, uint64_t lba, uint64_t blocks)
{
	assert_int_equal(nvme_field((const uint8_t *)r->scratch, 16 * index + 4, 4), blocks);
	assert_int_equal(nvme_field((const uint8_t *)r->scratch, 16 * index + 8, 8), lba);
}

static void deallocate_keeps_to_each_limit(void **state)
{
	const struct trim_range ranges[] = {
		{ 100 << 12, 1 << 12 }, { 0, 2 << 12 }, { 50 << 12, 9 << 12 }, { 7 << 12, 3 << 12 }
	};
	struct rig *r = rig_of(state, plain, OP_TRIM, 15);

	r->io_u.ranges = ranges;
	r->io_u.range_count = 4;
	r->ns.limits = (struct command_limits){ .ranges = 2, 5, 6 };
	encode(r);
	assert_int_equal(r->cmd.opcode, 0x09);
	assert_int_equal(r->cmd.cdw10, 1);
	assert_int_equal(r->cmd.cdw11, 4);
	assert_range(r, 0, 100, 1);
	assert_range(r, 1, 0, 2);
	go_on(r, 3);
	encode(r);
	assert_int_equal(r->cmd.data_len, 16);
	assert_range(r, 0, 50, 5);
	go_on(r, 5);
	encode(r);
	assert_range(r, 0, 55, 4);
	assert_range(r, 1, 7, 2);
	go_on(r, 6);
	encode(r);
	assert_range(r, 0, 9, 1);
	go_on(r, 1);
}

static void metadata_moves_unless_the_controller_makes_all_of_it(void **state)
{
	struct rig *r = rig_of(state, separate16, OP_WRITE, 2);

	encode(r);
	assert_int_equal(r->cmd.metadata_len, 16);
	assert_int_equal(r->cmd.cdw12, 0x1c000001);
	assert_int_equal(r->cmd.cdw3, 0);
	assert_int_equal(r->cmd.cdw14, 0x56789abc);
	assert_int_equal(r->cmd.cdw15, 0xff001234);
	r->config.pi_act = true;
	encode(r);
	assert_int_equal(r->cmd.metadata_len, 0);
	assert_int_equal(r->cmd.cdw12, 0x3c000001);
}

static void interleaved_blocks_are_put_together_and_taken_apart(void **state)
{
	struct rig *r = rig_of(state, interleaved64, OP_WRITE, 2);
	char *read = pool_new(*state, char, 8192);

	encode(r);
	assert_int_equal(r->cmd.data_len, 2 * 4160);
	assert_int_equal(r->cmd.cdw3, 0x1234);
	assert_memory_equal(r->scratch + 4160, r->data + 4096, 4096);
	for (unsigned damage = 0; damage < 2; damage++) {
		const char *medium;

		r->io_u.op.kind = OP_WRITE;
		r->io_u.buf = r->data;
		encode(r);
		medium = pool_copy(*state, r->scratch, r->cmd.data_len);
		r->io_u.op.kind = OP_READ;
		r->io_u.buf = read;
		encode(r);
		memcpy(r->scratch, medium, r->cmd.data_len);
		r->scratch[5000] = (char)(r->scratch[5000] ^ damage);
		assert_int_equal(complete(r, 0), damage ? -EILSEQ : 8192);
		assert_int_equal(!memcmp(read, r->data, 8192), !damage);
	}
}

static void all_parts_of_a_write_have_one_stream(void **state)
{
	struct rig *r = rig_of(state, plain, OP_WRITE, 5);
	struct placement_options *options = &r->config.placement;
	struct error err;

	*options = (struct placement_options){ DIRECTIVE_STREAMS, .plids = "9, 2-3" };
	assert_false(placement_check(options, &(struct engine_setup){ .pool = *state }, &err));
	r->ns.placement = (struct placement){ options, options->choices.items, .count = 3 };
	encode(r);
	assert_int_equal(r->cmd.cdw12, 0x100003);
	go_on(r, 4);
	for (unsigned i = 0; i < 4; i++) {
		encode(r);
		assert_int_equal(r->cmd.cdw13 >> 16, ((unsigned[]){ 9, 2, 3, 9 })[i]);
		assert_int_equal(complete(r, 0), 4096);
	}
}

static void statuses_have_the_specifications_words(void **state)
{
	struct rig *r = rig_of(state, plain, OP_READ, 1);

	encode(r);
	assert_int_equal(complete(r, 0x4283), -EILSEQ);
	assert_string_equal(r->io_u.cause,
			    "NVMe status 0x283: End-to-end Application Tag Check Error");
	assert_int_equal(complete(r, 0x7c1), -EIO);
	assert_string_equal(r->io_u.cause, "NVMe status 0x7c1");
	assert_int_equal(complete(r, -EINTR), -EIO);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		pooled_test(guards_have_their_check_values),
		pooled_test(tuples_are_big_endian_and_cover_earlier_metadata),
		pooled_test(each_field_of_a_tuple_is_checked),
		pooled_test(a_write_has_its_fields_and_is_split),
		pooled_test(a_buffer_that_the_kernel_refuses_is_halved),
		pooled_test(write_zeroes_never_overflows_its_count),
		pooled_test(deallocate_keeps_to_each_limit),
		pooled_test(metadata_moves_unless_the_controller_makes_all_of_it),
		pooled_test(interleaved_blocks_are_put_together_and_taken_apart),
		pooled_test(all_parts_of_a_write_have_one_stream),
		pooled_test(statuses_have_the_specifications_words),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
