/* Judging a read: what may stand, and the verdict and evidence for what may not. */
#include "t/unit/blocks.h"

#include "integrity/tear.h"

#define PLACE MIB
#define INDEX 10

/* Write INDEX, as it should be read back. */
struct scene {
	struct block_format format;
	struct expectation expected;
	char data[WRITE_BYTES];
};

/* Puts a span of another write in place of the same span of the expected one. */
static void lay(struct scene *s, struct write_id id, uint64_t from, uint64_t to)
{
	char other[WRITE_BYTES];

	stamp_afresh(&s->format, id, other, WRITE_BYTES);
	memcpy(s->data + from, other + from, to - from);
}

static struct scene scene_with(struct block_format format)
{
	struct scene s = {
		.format = format,
		.expected = { KNOWN_RUN, write_at(PLACE, INDEX), PLACE, .first_job = 1,
			      .last_job = 3 },
	};

	lay(&s, s.expected.write, 0, WRITE_BYTES);
	return s;
}

static struct scene scene_of(struct write_id found)
{
	struct scene s = scene_with(tagged_format(CHECKSUM_CRC32C));

	lay(&s, found, 0, WRITE_BYTES);
	return s;
}

static struct scene healthy_scene(void)
{
	return scene_of(write_at(PLACE, INDEX));
}

static struct write_id of_run(uint64_t nonce)
{
	struct write_id id = write_at(PLACE, INDEX);

	id.nonce = nonce;
	return id;
}

static struct judgement judge(const struct scene *s)
{
	char scratch[WRITE_BYTES];
	struct judgement judgement;

	verify_judge(&s->format, &s->expected, s->data, WRITE_BYTES, scratch, &judgement);
	return judgement;
}

static struct judgement require_good(const struct scene *s)
{
	struct judgement judgement = judge(s);

	require(judgement.kind == JUDGED_GOOD, "%s", judgement.failure.evidence);
	assert_int_equal(judgement.judged_bytes, WRITE_BYTES);
	return judgement;
}

static struct verify_failure require_verdict(const struct scene *s, enum verdict verdict,
					     const char *words)
{
	struct judgement judgement = judge(s);
	const struct verify_failure *failure = &judgement.failure;

	require(judgement.kind == JUDGED_BAD, "no %s: %s", verdict_name(verdict), words);
	require(failure->verdict == verdict && strstr(failure->evidence, words), "%s: %s",
		verdict_name(failure->verdict), failure->evidence);
	return *failure;
}

static void the_write_or_a_later_one_may_stand(void **state)
{
	struct scene s = healthy_scene();

	(void)state;
	assert_int_equal(require_good(&s).unsequenced_bytes, 0);
	lay(&s, write_at(PLACE, INDEX + 1), CELL_BYTES, 2 * CELL_BYTES);
	assert_int_equal(require_good(&s).unsequenced_bytes, 0);
}

static void any_flipped_bit_is_corrupt_and_is_located(void **state)
{
	const struct block_format formats[] = { tagged_format(CHECKSUM_META),
						tagged_format(CHECKSUM_CRC32C),
						pattern_format(NULL, 0) };

	(void)state;
	for_each_row(format, formats) {
		struct scene s = scene_with(*format);

		for (uint64_t at = CELL_BYTES; at < 2 * CELL_BYTES; at++) {
			struct verify_failure failure;

			s.data[at] ^= (char)(1 << at % 8);
			failure = require_verdict(&s, VERDICT_CORRUPT, "1 byte differs");
			assert_int_equal(failure.first_bad_offset, PLACE + at);
			assert_int_equal(failure.bad_bytes, 1);
			s.data[at] ^= (char)(1 << at % 8);
		}
	}
}

static void zeros_within_a_write_are_corrupt(void **state)
{
	struct scene s = healthy_scene();

	(void)state;
	memset(s.data + 1024, 0, 512);
	require_verdict(&s, VERDICT_CORRUPT, "512 bytes from offset 1049600 hold only zeros");
}

static void an_earlier_write_is_stale(void **state)
{
	struct scene s = scene_of(write_at(PLACE, INDEX - 1));
	struct verify_failure failure =
		require_verdict(&s, VERDICT_STALE, "holds write 9; write 10 was expected");

	(void)state;
	assert_int_equal(failure.offset, PLACE);
	assert_int_equal(failure.bytes, WRITE_BYTES);
	assert_int_equal(failure.expected_write, INDEX);
	assert_int_equal(failure.found_write, INDEX - 1);
	assert_int_equal(failure.belongs_at, NEVER);
	s.expected.ignore_index = true;
	assert_int_equal(require_good(&s).unsequenced_bytes, WRITE_BYTES);
}

static void an_earlier_run_is_stale(void **state)
{
	struct scene s = scene_of(of_run(NONCE - 1));

	(void)state;
	require_verdict(&s, VERDICT_STALE, "of an earlier run (2023-11-14 22:13:20 UTC)");
	s.expected.ignore_nonce = true;
	assert_int_equal(require_good(&s).unsequenced_bytes, WRITE_BYTES);
}

static void a_later_run_may_follow_only_a_saved_one(void **state)
{
	struct scene s = scene_of(of_run(NONCE + 1));

	(void)state;
	require_verdict(&s, VERDICT_STALE, "of a run");
	s.expected.is_past = true;
	assert_int_equal(require_good(&s).unsequenced_bytes, WRITE_BYTES);
	assert_int_equal(judge(&s).later_nonce, NONCE + 1);
}

static void other_jobs_are_placed_by_their_stage(void **state)
{
	struct write_id id = write_at(PLACE, INDEX);
	struct scene s;

	(void)state;
	id.job = 0;
	s = scene_of(id);
	require_verdict(&s, VERDICT_STALE, "of job number 1");
	id.job = 3;
	s = scene_of(id);
	require_verdict(&s, VERDICT_MISDIRECTED, "of job number 4");
	s.expected.relations = (const uint8_t[]){ [3] = MAY_FOLLOW };
	require_good(&s);
	id.job = 4;
	s = scene_of(id);
	require_verdict(&s, VERDICT_MISDIRECTED, "of job number 5");
	s.expected.is_past = true;
	require_good(&s);
}

static void nothing_of_ours_is_lost(void **state)
{
	struct scene s = healthy_scene();

	(void)state;
	memset(s.data, 0, WRITE_BYTES);
	assert_int_equal(require_verdict(&s, VERDICT_LOST, "only zeros").bad_bytes, WRITE_BYTES);
	verify_poison(s.data, WRITE_BYTES);
	require_verdict(&s, VERDICT_LOST, "bytes that no verify job wrote");
}

/* The buffer held this write from the same offset, or from another. */
static void no_word_that_a_read_leaves_of_a_remnant_can_pass(void **state)
{
	static const uint64_t offsets[] = { PLACE, PLACE + CELL_BYTES, PLACE - CELL_BYTES, 0 };

	(void)state;
	for_each_row(offset, offsets) {
		const struct remnant remnant = { *offset, WRITE_BYTES, CELL_BYTES };
		const struct scene right = healthy_scene();
		struct scene s = scene_of(write_at(*offset, INDEX));

		verify_poison_over(&remnant, s.data, PLACE, WRITE_BYTES);
		require_verdict(&s, VERDICT_LOST, "bytes that no verify job wrote");
		for (uint64_t at = 0; at < WRITE_BYTES; at += 4)
			require(memcmp(s.data + at, right.data + at, 4), "byte %" PRIu64, at);
	}
}

static void only_good_random_cells_make_a_remnant(void **state)
{
	struct block_format shaped = tagged_format(CHECKSUM_CRC32C);
	struct scene s = healthy_scene();

	(void)state;
	assert_int_equal(require_good(&s).random_bytes, WRITE_BYTES);
	s.data[CELL_BYTES + 300] ^= 1;
	assert_int_equal(judge(&s).random_bytes, WRITE_BYTES - CELL_BYTES);
	s = scene_with(pattern_format(shaped.checksum, 0));
	assert_int_equal(require_good(&s).random_bytes, 0);
	shaped.content = CONTENT_SHAPED;
	s = scene_with(shaped);
	assert_int_equal(require_good(&s).random_bytes, 0);
}

static void a_write_cut_at_any_sector_is_torn(void **state)
{
	(void)state;
	for (uint64_t cut = SECTOR_BYTES; cut < WRITE_BYTES; cut += SECTOR_BYTES) {
		struct scene s = healthy_scene();

		lay(&s, write_at(PLACE, INDEX - 1), cut, WRITE_BYTES);
		assert_int_equal(require_verdict(&s, VERDICT_TORN, "hold write 9").first_bad_offset,
				 PLACE + cut);
		lay(&s, of_run(NONCE - 1), cut, WRITE_BYTES);
		assert_int_equal(require_verdict(&s, VERDICT_TORN, "an earlier run").bad_bytes,
				 WRITE_BYTES - cut);
		memset(s.data + cut, 0, WRITE_BYTES - cut);
		assert_int_equal(require_verdict(&s, VERDICT_TORN, "only zeros").first_bad_offset,
				 PLACE + cut);
	}
}

static bool is_named_tear(void *context, const struct block_format *format,
			  const struct reading *reading)
{
	bool is_explained[CELL_BYTES / SECTOR_BYTES + 2];
	struct tear tear;

	(void)context;
	tear_begin(&tear, format, reading, is_explained);
	return !tear.is_hopeless && !tear.unexplained;
}

static void after_a_crash_only_a_later_write_may_be_torn(void **state)
{
	struct scene s = healthy_scene();

	(void)state;
	s.expected.knowledge = KNOWN_STATE;
	lay(&s, write_at(PLACE, INDEX + 1), 0, 1024);
	require_verdict(&s, VERDICT_TORN, "breaks at");
	s.expected.is_legal_tear = is_named_tear;
	require_good(&s);
	for (size_t at = 0; at < CELL_BYTES; at++) {
		s.data[at] ^= 1;
		require(judge(&s).kind == JUDGED_BAD, "a flip at %zu", at);
		s.data[at] ^= 1;
	}
	lay(&s, write_at(PLACE, INDEX - 1), 0, 1024);
	require_verdict(&s, VERDICT_TORN, "hold write 9");
}

/* A write that starts a cell earlier leaves the pattern in another phase, under another checksum.
 */
static void a_tear_excuses_no_damage_to_a_patterns_checksum(void **state)
{
	static const uint64_t header_offsets[] = { 0, 1000, 1024 - HEADER_BYTES };

	(void)state;
	for_each_row(at, header_offsets) {
		struct scene s = scene_with(pattern_format(checksum_of_type(CHECKSUM_CRC32C), *at));
		char other[WRITE_BYTES];

		s.expected.knowledge = KNOWN_STATE;
		s.expected.is_legal_tear = is_named_tear;
		stamp_afresh(&s.format, write_at(PLACE - CELL_BYTES, INDEX + 1), other,
			     WRITE_BYTES);
		memcpy(s.data, other + CELL_BYTES, 2 * KIB);
		require_good(&s);
		s.data[*at + HEADER_BYTES + 2] ^= 1;
		require(judge(&s).kind == JUDGED_BAD, "a header at %" PRIu64, *at);
		assert_int_equal(judge(&s).failure.verdict, VERDICT_CORRUPT);
	}
}

static void a_write_for_another_place_is_misdirected(void **state)
{
	struct scene s = healthy_scene();
	struct write_id id = write_at(PLACE, INDEX + 1);

	(void)state;
	lay(&s, write_at(2 * PLACE, INDEX + 1), 1024, 1536);
	assert_int_equal(require_verdict(&s, VERDICT_MISDIRECTED, "holds write 11").belongs_at,
			 2 * PLACE + 1024);
	id.stream++;
	s = scene_of(id);
	require_verdict(&s, VERDICT_MISDIRECTED, "another of this job's files");
}

static void a_header_alone_dates_and_places_a_pattern(void **state)
{
	struct scene s = scene_with(pattern_format(checksum_of_type(CHECKSUM_META), 1000));

	(void)state;
	require_good(&s);
	lay(&s, write_at(PLACE, INDEX - 1), CELL_BYTES, WRITE_BYTES);
	require_verdict(&s, VERDICT_TORN, "breaks at offset 1052672");
	lay(&s, write_at(PLACE, INDEX - 1), 0, WRITE_BYTES);
	require_verdict(&s, VERDICT_STALE, "write 9");
	lay(&s, write_at(0, INDEX), 0, WRITE_BYTES);
	require_verdict(&s, VERDICT_MISDIRECTED, "belongs at offset 0");
	memset(s.data, 0, WRITE_BYTES);
	require_verdict(&s, VERDICT_LOST, "only zeros");
}

static void with_no_write_known_each_cell_stands_alone(void **state)
{
	struct scene s = scene_of(of_run(NONCE - 1));
	struct verify_failure failure;

	(void)state;
	s.expected.knowledge = KNOWN_ADDRESS;
	s.expected.write.nonce = 0;
	assert_int_equal(require_good(&s).unsequenced_bytes, WRITE_BYTES);
	memset(s.data + CELL_BYTES, 0, CELL_BYTES);
	failure = require_verdict(&s, VERDICT_LOST, "only zeros");
	assert_int_equal(failure.offset, PLACE + CELL_BYTES);
	assert_int_equal(failure.bytes, CELL_BYTES);
	assert_int_equal(failure.expected_write, NEVER);
	assert_int_equal(judge(&s).judged_bytes, 2 * CELL_BYTES);
}

static void with_only_the_run_known_an_earlier_one_is_stale(void **state)
{
	struct scene old = scene_of(of_run(NONCE - 1)), fresh = healthy_scene();

	(void)state;
	old.expected.knowledge = fresh.expected.knowledge = KNOWN_ADDRESS;
	require_verdict(&old, VERDICT_STALE, "an earlier run");
	require_good(&fresh);
}

static void cells_that_do_not_fit_the_read_are_unreadable_and_not_bad(void **state)
{
	struct scene s = healthy_scene();

	(void)state;
	s.format.cell_bytes = 3 * CELL_BYTES;
	stamp_afresh(&s.format, s.expected.write, s.data, 3 * CELL_BYTES);
	s.format.cell_bytes = CELL_BYTES;
	s.expected.knowledge = KNOWN_ADDRESS;
	assert_int_equal(judge(&s).kind, JUDGED_UNREADABLE);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_write_or_a_later_one_may_stand),
		cmocka_unit_test(any_flipped_bit_is_corrupt_and_is_located),
		cmocka_unit_test(zeros_within_a_write_are_corrupt),
		cmocka_unit_test(an_earlier_write_is_stale),
		cmocka_unit_test(an_earlier_run_is_stale),
		cmocka_unit_test(a_later_run_may_follow_only_a_saved_one),
		cmocka_unit_test(other_jobs_are_placed_by_their_stage),
		cmocka_unit_test(nothing_of_ours_is_lost),
		cmocka_unit_test(no_word_that_a_read_leaves_of_a_remnant_can_pass),
		cmocka_unit_test(only_good_random_cells_make_a_remnant),
		cmocka_unit_test(a_write_cut_at_any_sector_is_torn),
		cmocka_unit_test(after_a_crash_only_a_later_write_may_be_torn),
		cmocka_unit_test(a_tear_excuses_no_damage_to_a_patterns_checksum),
		cmocka_unit_test(a_write_for_another_place_is_misdirected),
		cmocka_unit_test(a_header_alone_dates_and_places_a_pattern),
		cmocka_unit_test(with_no_write_known_each_cell_stands_alone),
		cmocka_unit_test(with_only_the_run_known_an_earlier_one_is_stale),
		cmocka_unit_test(cells_that_do_not_fit_the_read_are_unreadable_and_not_bad),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
