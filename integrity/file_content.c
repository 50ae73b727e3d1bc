/* Makes the sectors of a tree's files, and says what a bad one holds in their place. */
#include "integrity/file_content.h"

#include <endian.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "lib/random.h"

/* With fewer bytes, a damaged stamp could not be told from another. Such a file has a stamp of 0.
 */
#define LEAST_TELLING_BYTES 32

struct sector {
	uint64_t address, stamp; /* little-endian */
	char rest[SECTOR_BYTES - 2 * sizeof(uint64_t)];
};

/* The index is in the low bytes, which even the smallest file has. */
static uint64_t address_of(const struct file_content *content, uint64_t offset)
{
	return content->tree_id ^ (offset / SECTOR_BYTES << 32 | content->index);
}

static void render(struct sector *sector, uint64_t address, uint64_t stamp)
{
	sector->address = htole64(address);
	sector->stamp = htole64(stamp);
	random_fill(sector->rest, sizeof(sector->rest), derive_seed(address, stamp));
}

/* Makes the sector that holds the offset. Returns how many of the bytes it stands for. */
static size_t render_at(const struct file_content *content, uint64_t offset, uint64_t bytes,
			struct sector *sector)
{
	const bool is_appended = offset >= content->base_bytes;
	const uint64_t stamp =
		is_appended ? stamp_of(content->stamp >> STAMP_COUNT_BITS, 0) : content->stamp;

	render(sector, address_of(content, offset),
	       content->base_bytes < LEAST_TELLING_BYTES ? 0 : stamp);
	return min_u64(min_u64(bytes, SECTOR_BYTES - offset % SECTOR_BYTES),
		       is_appended ? NEVER : content->base_bytes - offset);
}

void file_content_fill(const struct file_content *content, char *buffer, uint64_t offset,
		       uint64_t bytes)
{
	struct sector sector;

	for (size_t done = 0, length; done < bytes; done += length) {
		length = render_at(content, offset + done, bytes - done, &sector);
		memcpy(buffer + done, (char *)&sector + (offset + done) % SECTOR_BYTES, length);
	}
}

#define SAY(failure, verdict_, ...)                                                                \
	((failure)->verdict = (verdict_),                                                          \
	 (void)snprintf((failure)->evidence, sizeof((failure)->evidence), __VA_ARGS__))

/* Whether these bytes are the start of any sector that verify would write, which it then gives. */
static bool is_sound(const char *data, size_t bytes, struct sector *found)
{
	if (bytes < LEAST_TELLING_BYTES)
		return false;
	memcpy(found, data, offsetof(struct sector, rest));
	render(found, le64toh(found->address), le64toh(found->stamp));
	return !memcmp(found, data, bytes);
}

static void diagnose(const struct file_content *content, const char *data, uint64_t offset,
		     size_t bytes, size_t bad_bytes, struct verify_failure *failure)
{
	struct sector found;
	const bool sound = offset % SECTOR_BYTES == 0 && is_sound(data, bytes, &found);
	const uint64_t place = sound ? le64toh(found.address) ^ content->tree_id : 0;

	if (sound && le64toh(found.address) != address_of(content, offset))
		SAY(failure, VERDICT_MISDIRECTED,
		    "it holds what belongs in file number %" PRIu32 " at offset %" PRIu64,
		    (uint32_t)place, (place >> 32) * SECTOR_BYTES);
	else if (sound)
		SAY(failure, VERDICT_STALE, "it holds another write to this file than the last");
	else if (!*data && !memcmp(data, data + 1, bytes - 1) && bad_bytes > bytes / 2)
		SAY(failure, VERDICT_LOST, "it holds zeros");
	else
		SAY(failure, VERDICT_CORRUPT, "%zu of the first bad sector's %zu bytes differ",
		    bad_bytes, bytes);
}

static void add_damage(struct content_check *check, const char *data, const char *expected,
		       uint64_t offset, size_t bytes)
{
	struct verify_failure *failure = &check->failure;
	size_t first = bytes, bad_bytes = 0;

	for (size_t i = bytes; i--;) {
		bad_bytes += data[i] != expected[i];
		first = data[i] != expected[i] ? i : first;
	}
	if (!failure->blocks) {
		*failure = (struct verify_failure){ .offset = offset,
						    .blocks = 1,
						    .first_bad_offset = offset + first };
		diagnose(&check->content, data, offset, bytes, bad_bytes, failure);
	}
	failure->sparse |= offset > failure->offset + failure->bytes;
	failure->bytes = offset + bytes - failure->offset;
	failure->bad_bytes += bad_bytes;
}

/* The first sound sector gives the stamp. A damaged one before it is still known by its own. */
static void learn_stamp(struct content_check *check, const char *data, uint64_t offset,
			uint64_t bytes)
{
	struct sector found;

	if (offset % SECTOR_BYTES || offset >= check->content.base_bytes ||
	    bytes < LEAST_TELLING_BYTES)
		return;
	check->learns_stamp = !is_sound(
		data, min_u64(min_u64(bytes, SECTOR_BYTES), check->content.base_bytes - offset),
		&found);
	memcpy(&found, data, offsetof(struct sector, rest));
	check->content.stamp = le64toh(found.stamp);
}

void content_check_add(struct content_check *check, const char *data, uint64_t offset,
		       uint64_t bytes)
{
	struct sector sector;

	for (size_t done = 0, length; done < bytes; done += length) {
		const char *expected = (char *)&sector + (offset + done) % SECTOR_BYTES;

		if (check->learns_stamp)
			learn_stamp(check, data + done, offset + done, bytes - done);
		length = render_at(&check->content, offset + done, bytes - done, &sector);
		if (memcmp(data + done, expected, length) != 0)
			add_damage(check, data + done, expected, offset + done, length);
		else
			check->good_bytes += length;
	}
}

void content_check_end(struct content_check *check, uint64_t found_bytes, uint64_t expected_bytes)
{
	struct verify_failure *failure = &check->failure;
	const uint64_t base = check->content.base_bytes;

	if (expected_bytes == NEVER)
		expected_bytes =
			failure->blocks && found_bytes >= base && base
				? round_down(min_u64(found_bytes,
						     max_u64(failure->offset + base - 1, base)),
					     base)
				: max_u64(base ? round_up(found_bytes, base) : 0, base);
	if (failure->blocks && failure->offset < expected_bytes) {
		if (failure->verdict == VERDICT_STALE && check->good_bytes)
			SAY(failure, VERDICT_TORN, "the file holds parts of two writes");
		else if (failure->verdict == VERDICT_CORRUPT && !check->good_bytes &&
			 failure->bad_bytes > failure->bytes * 3 / 4 &&
			 failure->bytes >= LEAST_TELLING_BYTES)
			SAY(failure, VERDICT_LOST, "it holds nothing that verify wrote");
	} else if (found_bytes != expected_bytes) {
		const uint64_t from = min_u64(found_bytes, expected_bytes);
		const uint64_t bytes = max_u64(found_bytes, expected_bytes) - from;

		*failure = (struct verify_failure){ .offset = from,
						    .bytes = bytes,
						    .blocks = 1,
						    .first_bad_offset = from,
						    .bad_bytes = bytes };
		SAY(failure, found_bytes < expected_bytes ? VERDICT_LOST : VERDICT_CORRUPT,
		    "the file's size is %" PRIu64 " bytes, and should be %" PRIu64, found_bytes,
		    expected_bytes);
	}
}
