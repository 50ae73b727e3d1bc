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

/* The old header has a 16-bit type where the new has its version and type, and ends sooner. */
bool header_read(const char *at, struct header *header)
{
	struct disk_header disk = { 0 };
	bool is_new = (uint8_t)at[offsetof(struct disk_header, version)] == HEADER_VERSION;
	unsigned bytes = is_new ? HEADER_BYTES : OLD_HEADER_BYTES;
	uint32_t crc;

	memcpy(&disk, at, bytes);
	memcpy(&crc, at + bytes - sizeof(crc), sizeof(crc));
	if (le16toh(disk.magic) != MAGIC || le32toh(crc) != crc32c(~0U, at, bytes - sizeof(crc)))
		return false;
	*header = (struct header){
		.id = { le64toh(disk.nonce), le64toh(disk.index), le64toh(disk.offset),
			le32toh(disk.stream), (uint16_t)(le16toh(disk.job) - 1) },
		.checksum = checksum_of_type(is_new ? disk.type : disk.version),
		.cell_bytes = le32toh(disk.cell_bytes),
		.bytes = bytes,
	};
	header->is_ours = is_new && disk.format == FORMAT_VERSION &&
			  disk.content <= CONTENT_DEDUPED &&
			  le32toh(disk.seconds) == seconds_of(header->id.nonce);
	header->content = header->is_ours ? disk.content : CONTENT_EXACT;
	return header->checksum;
}

void tag_write(char *at, const struct write_id *id)
{
	struct disk_tag disk = {
		.nonce = htole64(id->nonce),
		.offset = htole64(id->offset),
		.index_and_job = htole64(id->index << 16 | id->job),
		.stream = htole32(id->stream),
	};

	disk.crc = htole32(crc32c(TAG_SEED, &disk, offsetof(struct disk_tag, crc)));
	memcpy(at, &disk, sizeof(disk));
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
