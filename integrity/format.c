/* Writes and reads headers and tags. All integers are little-endian. */
#include "integrity/format.h"

#include <endian.h>
#include <pthread.h>
#include <string.h>

#include "lib/clock.h"
#include "lib/random.h"

#define MAGIC 0xacca
#define HEADER_VERSION 0x81
#define FORMAT_VERSION 1
#define TAG_SEED (0x62720000U + FORMAT_VERSION)
#define NONCE_RANDOM_BITS 12
#define US_PER_SEC 1000000

struct disk_header {
	uint16_t magic;
	uint8_t version, type;
	uint32_t cell_bytes;
	uint64_t nonce; /* fio's seed */
	uint64_t offset;
	uint32_t seconds;
	uint32_t stream; /* fio's nanoseconds */
	uint64_t index;
	uint16_t job;
	uint8_t format, content; /* fio's padding */
	uint32_t crc;
};

struct disk_tag {
	uint64_t nonce;
	uint64_t offset;
	uint64_t index_and_job;
	uint32_t stream;
	uint32_t crc;
};

_Static_assert(sizeof(struct disk_header) == HEADER_BYTES, "the header is fio's");
_Static_assert(sizeof(struct disk_tag) == TAG_BYTES, "the tag is a promise");

uint64_t nonce_new(void)
{
	return system_clock_ns(CLOCK_REALTIME) / NS_PER_US << NONCE_RANDOM_BITS |
	       fresh_seed() >> (64 - NONCE_RANDOM_BITS);
}

uint64_t nonce_epoch_us(uint64_t nonce)
{
	return nonce >> NONCE_RANDOM_BITS;
}

/* Never 0, which is what fio's blocks hold in both fields when they carry a pattern. */
static uint32_t seconds_of(uint64_t nonce)
{
	return (uint32_t)max_u64(nonce_epoch_us(nonce) / US_PER_SEC, 1);
}

uint32_t header_offset_crcs[8][256];
tag_words tag_steps[TAG_SPAN_BYTES / SECTOR_BYTES];
static pthread_once_t offset_crcs_once = PTHREAD_ONCE_INIT;

static void fill_offset_crcs(void)
{
	for (unsigned place = 0; place < 8; place++) {
		for (unsigned byte = 0; byte < 256; byte++) {
			struct disk_header disk = { .offset =
							    htole64((uint64_t)byte << 8 * place) };

			header_offset_crcs[place][byte] =
				crc32c(0, &disk, offsetof(struct disk_header, crc));
		}
	}
	for (uint64_t sector = 0; sector < ARRAY_SIZE(tag_steps); sector++) {
		struct disk_tag disk = { .offset = htole64(sector * SECTOR_BYTES) };

		disk.crc = htole32(crc32c(0, &disk, offsetof(struct disk_tag, crc)));
		memcpy(&tag_steps[sector], &disk, TAG_BYTES);
	}
}

/*
 * Whole words, in the order of struct disk_header. A word that was put together from smaller
 * stores could not be loaded until every cache miss of the write before it had been served.
 */
void header_prepare(struct header_image *image, const struct write_id *id, enum checksum_type type,
		    uint64_t cell_bytes, enum content content)
{
	image->words[0] =
		htole64(MAGIC | HEADER_VERSION << 16 | (uint64_t)type << 24 | cell_bytes << 32);
	image->words[1] = htole64(id->nonce);
	image->words[2] = 0;
	image->words[3] = htole64(seconds_of(id->nonce) | (uint64_t)id->stream << 32);
	image->words[4] = htole64(id->index);
	image->words[5] =
		htole64((uint16_t)(id->job + 1) | FORMAT_VERSION << 16 | (uint64_t)content << 24);
	image->crc = crc32c(~0U, image->words, offsetof(struct disk_header, crc));
	pthread_once(&offset_crcs_once, fill_offset_crcs);
}

/* Each field is loaded where it lies: loads from a copy would wait for its stores. */
#define FIELD(at, name)                                                                            \
	({                                                                                         \
		__typeof__(((struct disk_header *)0)->name) value;                                 \
                                                                                                   \
		memcpy(&value, (at) + offsetof(struct disk_header, name), sizeof(value));          \
		value;                                                                             \
	})

/* The old header has a 16-bit type where the new has its version and type, and ends sooner. */
bool header_read(const char *at, struct header *header)
{
	const bool is_new = FIELD(at, version) == HEADER_VERSION;
	const unsigned bytes = is_new ? HEADER_BYTES : OLD_HEADER_BYTES;
	uint32_t crc;

	memcpy(&crc, at + bytes - sizeof(crc), sizeof(crc));
	if (le16toh(FIELD(at, magic)) != MAGIC ||
	    le32toh(crc) != crc32c(~0U, at, bytes - sizeof(crc)))
		return false;
	*header = (struct header){
		.id = { le64toh(FIELD(at, nonce)), le64toh(FIELD(at, index)),
			le64toh(FIELD(at, offset)), le32toh(FIELD(at, stream)),
			(uint16_t)((is_new ? le16toh(FIELD(at, job)) : 0) - 1) },
		.checksum = checksum_of_type(is_new ? FIELD(at, type) : FIELD(at, version)),
		.cell_bytes = le32toh(FIELD(at, cell_bytes)),
		.bytes = bytes,
	};
	header->is_ours = is_new && FIELD(at, format) == FORMAT_VERSION &&
			  FIELD(at, content) <= CONTENT_DEDUPED &&
			  le32toh(FIELD(at, seconds)) == seconds_of(header->id.nonce);
	header->content = header->is_ours ? FIELD(at, content) : CONTENT_EXACT;
	return header->checksum;
}

/* Whole words, in the order of struct disk_tag. */
static ALWAYS_INLINE void tag_make(tag_words *tag, const struct write_id *id, uint64_t offset)
{
	const uint64_t words[] = { htole64(id->nonce), htole64(offset),
				   htole64(id->index << 16 | id->job), htole64(id->stream) };
	const uint64_t crc = crc32c(TAG_SEED, words, offsetof(struct disk_tag, crc));

	*tag = (tag_words){ words[0], words[1], words[2], words[3] | htole64(crc << 32) };
}

void tag_write(char *at, const struct write_id *id)
{
	tag_words tag;

	tag_make(&tag, id, id->offset);
	memcpy(at, &tag, TAG_BYTES);
}

void tag_of_span(tag_words *tag, const struct write_id *id, uint64_t offset)
{
	pthread_once(&offset_crcs_once, fill_offset_crcs);
	tag_make(tag, id, round_down(offset, TAG_SPAN_BYTES));
}

/* Half of a tag: a wider vector would live in memory here. */
typedef uint64_t half_tag __attribute__((vector_size(TAG_BYTES / 2), aligned(1), may_alias));

/* Makes the tag of each sector, and stores it or compares it. Returns whether any differs. */
static ALWAYS_INLINE bool visit_tags(char *to, const char *from, uint64_t bytes,
				     const struct write_id *id, bool stores)
{
	half_tag wrong = { 0 };

	for (uint64_t at = 0; at < bytes;) {
		const uint64_t end =
			min_u64(bytes, round_up(id->offset + at + 1, TAG_SPAN_BYTES) - id->offset);
		const half_tag *step = (const half_tag *)tag_step_at(id->offset + at);
		half_tag low, high;
		tag_words first;

		tag_of_span(&first, id, id->offset + at);
		low = (half_tag){ first[0], first[1] };
		high = (half_tag){ first[2], first[3] };
		for (; at < end; at += SECTOR_BYTES, step += 2) {
			if (stores) {
				half_tag *tag = (half_tag *)(to + at + TAG_PLACE);

				tag[0] = low ^ step[0];
				tag[1] = high ^ step[1];
			} else {
				const half_tag *tag = (const half_tag *)(from + at + TAG_PLACE);

				wrong |= (tag[0] ^ low ^ step[0]) | (tag[1] ^ high ^ step[1]);
			}
		}
	}
	return wrong[0] | wrong[1];
}

void tags_write(char *sectors, uint64_t bytes, const struct write_id *id)
{
	visit_tags(sectors, NULL, bytes, id, true);
}

bool tags_match(const char *sectors, uint64_t bytes, const struct write_id *id)
{
	return !visit_tags(NULL, sectors, bytes, id, false);
}

bool tag_read(const char *at, struct write_id *id)
{
	struct disk_tag disk;

	memcpy(&disk, at, sizeof(disk));
	*id = (struct write_id){ le64toh(disk.nonce), le64toh(disk.index_and_job) >> 16,
				 le64toh(disk.offset), le32toh(disk.stream),
				 (uint16_t)le64toh(disk.index_and_job) };
	return le32toh(disk.crc) == crc32c(TAG_SEED, at, offsetof(struct disk_tag, crc));
}
