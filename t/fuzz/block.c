/*
 * Verify's judgement of a block. The input is judged as the block itself. Since chance makes no
 * sound header or tag, it is also read as a list of faults to put into a block that was stamped.
 */
#include "t/fuzz/fuzz.h"
#include "verify.h"

#define NONCE (UINT64_C(1700000000000000) << 12)
#define MOST_FAULTS 8

struct scene {
	struct pool *pool;
	const char *next, *end; /* of the input */
	struct block_format format;
	struct expectation expected;
	uint64_t bytes;
	char *data;
};

static uint64_t take(struct scene *s, unsigned bytes)
{
	uint64_t value = 0;

	for (; bytes && s->next < s->end; bytes--)
		value = value << 8 | (uint8_t)*s->next++;
	return value;
}

static void choose_format(struct scene *s)
{
	static const uint64_t cells[] = { 4096, 512, 1024, 1000, 1536 };
	const struct checksum *checksum = checksum_of_type(take(s, 1) % 18);
	const uint64_t cell_bytes = cells[take(s, 1) % ARRAY_SIZE(cells)], flags = take(s, 1);

	s->bytes = cell_bytes * (1 + flags % 4);
	s->format = (struct block_format){
		.checksum = checksum && !checksum->missing_package
				    ? checksum
				    : checksum_of_type(CHECKSUM_CRC32C),
		.cell_bytes = cell_bytes,
		.content = cell_bytes % SECTOR_BYTES ? CONTENT_EXACT : take(s, 1) % 3,
	};
	if (s->format.content == CONTENT_SHAPED)
		s->format.filler = (struct filler){ 50, 512, { .bytes = "", .length = 1 } };
	if (s->format.content == CONTENT_EXACT) {
		s->format.pattern = (struct pattern){ .bytes = "abcdefg", .length = 7 };
		s->format.pattern_reach = s->bytes;
		s->format.header_offset = flags & 4 ? 256 : 0;
		s->format.checksum = flags & 8 ? NULL : s->format.checksum;
	}
}

static void choose_expectation(struct scene *s)
{
	const uint64_t flags = take(s, 1);

	s->expected = (struct expectation){
		.knowledge = flags % 4,
		.write = { NONCE, 10, take(s, 1) * s->format.cell_bytes, .stream = 77, .job = 2 },
		.first_job = 1,
		.last_job = 3,
		.shared = flags & 4,
		.is_past = flags & 8,
		.ignore_nonce = flags & 16,
		.ignore_index = flags & 32,
	};
	s->expected.write_start = s->expected.write.offset;
}

static char *stamp(struct scene *s, const struct write_id *id)
{
	char *data = pool_new(s->pool, char, s->bytes);
	uint64_t filled_bytes = 0;

	verify_stamp(&s->format, id, data, s->bytes, &filled_bytes);
	return data;
}

static struct write_id other_write(struct scene *s)
{
	struct write_id id = s->expected.write;
	const uint64_t flags = take(s, 1);

	id.nonce += flags & 1 ? take(s, 8) : 0;
	id.index = flags & 2 ? take(s, flags & 32 ? 6 : 1) : id.index;
	id.offset = flags & 4 ? take(s, flags & 64 ? 6 : 1) * SECTOR_BYTES : id.offset;
	id.stream += !!(flags & 8);
	id.job = flags & 16 ? (uint16_t)(take(s, 1) % 5) : id.job;
	return id;
}

/* Any bytes at all in a header, under a sound CRC. */
static void forge_header(struct scene *s, char *header)
{
	const unsigned covered = (take(s, 1) % 2 ? HEADER_BYTES : OLD_HEADER_BYTES) - 4;
	uint32_t crc;

	for (uint64_t count = take(s, 1) % 8; count; count--) {
		const uint64_t place = take(s, 1) % covered;

		header[place] = (char)take(s, 1);
	}
	crc = htole32(crc32c(~0U, header, covered));
	memcpy(header + covered, &crc, sizeof(crc));
}

static void add_fault(struct scene *s)
{
	const uint64_t kind = take(s, 1), at = take(s, 2) % s->bytes;
	const uint64_t from = kind & 8 ? at : at - at % SECTOR_BYTES;
	const uint64_t bytes = min_u64(s->bytes - from, take(s, 1) * SECTOR_BYTES);
	struct write_id id;

	switch (kind % 5) {
	case 0:
		s->data[at] ^= (char)take(s, 1);
		break;
	case 1:
		memset(s->data + from, 0, bytes);
		break;
	case 2:
		id = other_write(s);
		memcpy(s->data + from, stamp(s, &id) + from, bytes);
		break;
	case 3:
		forge_header(s, s->data + at - at % s->format.cell_bytes + s->format.header_offset);
		break;
	default:
		id = other_write(s);
		id.offset += kind & 16 ? take(s, 8) : from;
		if (from + SECTOR_BYTES <= s->bytes)
			tag_write(s->data + from + TAG_PLACE, &id);
	}
}

/* Judges the read part by part, as a job does. */
static bool is_good_to(struct scene *s, const struct block_format *format)
{
	struct expectation expected = s->expected;
	struct judgement j = { .kind = JUDGED_GOOD };
	bool good = true;

	for (uint64_t at = 0; at < s->bytes; at += j.judged_bytes) {
		const uint64_t start = s->expected.write.offset + at, left = s->bytes - at;

		expected.write.offset = start;
		expected.cut = j.cut;
		verify_judge(format, &expected, s->data + at, left, pool_new(s->pool, char, left),
			     &j);
		must(j.judged_bytes <= left, "more is judged than was read");
		if (j.kind == JUDGED_BAD) {
			must(*j.failure.evidence, "a verdict has no evidence");
			must(j.failure.first_bad_offset >= start &&
				     j.failure.first_bad_offset < start + left &&
				     j.failure.bad_bytes <= left,
			     "the fault lies outside the read: %s", j.failure.evidence);
		}
		good &= j.kind == JUDGED_GOOD;
	}
	return good;
}

static bool is_good(struct scene *s)
{
	struct block_format wider = s->format;

	/* A reader with larger blocks learns the cells from the headers. */
	wider.cell_bytes = s->bytes;
	is_good_to(s, &wider);
	return is_good_to(s, &s->format);
}

bool fuzz_one(struct pool *pool, char *input, size_t bytes)
{
	struct scene s = { pool, input, input + bytes, .bytes = 0 };
	bool good;

	choose_format(&s);
	choose_expectation(&s);
	s.data = stamp(&s, &s.expected.write);
	must(is_good(&s), "a false alarm");
	for (unsigned i = 0; i < MOST_FAULTS && s.next < s.end; i++)
		add_fault(&s);
	good = is_good(&s);

	if (s.format.content == CONTENT_RANDOM && s.expected.knowledge == KNOWN_RUN) {
		s.data = stamp(&s, &s.expected.write);
		s.data[text_hash(input) % s.bytes] ^= 1;
		must(!is_good(&s), "a flipped bit passes");
	}

	memcpy(s.data, input, min_u64(bytes, s.bytes));
	s.expected.write.offset = 0;
	is_good(&s);
	return good;
}
