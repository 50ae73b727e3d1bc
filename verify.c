/* Stamps a write, and judges a read. Only a read that fails here is looked at sector by sector. */
#include "verify.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "integrity/cell.h"
#include "integrity/diagnosis.h"

#define POISON 0xdb

static struct block_format format_of_write(const struct block_format *format, uint64_t bytes)
{
	struct block_format sized = *format;

	sized.cell_bytes = format->cell_bytes ? format->cell_bytes : bytes;
	return sized;
}

/* A pattern is in the buffer already. */
static ALWAYS_INLINE void finish_cells(const struct block_format *format, const struct write_id *id,
				       char *buffer, uint64_t bytes)
{
	if (format->content == CONTENT_EXACT && format->checksum)
		cells_seal(format, id, buffer, bytes);
	for (uint64_t at = 0; format->content != CONTENT_EXACT && at < bytes;
	     at += format->cell_bytes) {
		struct write_id cell = *id;

		cell.offset += at;
		cell_render(format, &cell, buffer + at);
	}
}

void verify_stamp(const struct block_format *job_format, const struct write_id *id, char *buffer,
		  uint64_t bytes, uint64_t *filled_bytes)
{
	struct block_format sized;
	const struct block_format *format = job_format;

	if (!format->cell_bytes) {
		sized = format_of_write(job_format, bytes);
		format = &sized;
	}
	if (format->pattern.length && bytes > *filled_bytes) {
		pattern_render(format, id->offset, id->offset, buffer, bytes);
		/* A pattern with the offset in it differs for each write, so it is never prefilled.
		 */
		*filled_bytes = format->pattern.offset_count ? 0 : bytes;
	} else if (format->pattern.length && format->header_offset) {
		for (uint64_t at = 0; at < bytes; at += format->cell_bytes)
			cell_swap_head(format, buffer + at, cell_head_bytes(format));
	}
	finish_cells(format, id, buffer, bytes);
}

void verify_render(const struct block_format *job_format, const struct write_id *id,
		   uint64_t write_start, char *buffer, uint64_t bytes)
{
	const struct block_format format = format_of_write(job_format, bytes);

	if (format.pattern.length)
		pattern_render(&format, write_start, id->offset, buffer, bytes);
	finish_cells(&format, id, buffer, bytes);
}

void verify_poison(char *buffer, uint64_t bytes)
{
	memset(buffer, POISON, bytes);
}

void verify_poison_over(const struct remnant *remnant, char *buffer, uint64_t offset,
			uint64_t bytes)
{
	if (bytes > remnant->bytes || offset == remnant->offset) {
		verify_poison(buffer, bytes);
		return;
	}
	for (uint64_t at = 0; at < bytes; at += remnant->cell_bytes)
		memset(buffer + at, POISON, HEADER_BYTES + LONGEST_CHECKSUM_FIELD);
	for (uint64_t at = 0; at < bytes; at += SECTOR_BYTES)
		memset(buffer + at + TAG_PLACE, POISON, TAG_BYTES);
}

/* The first byte after the head that differs from the pattern, or NEVER. */
static uint64_t pattern_mismatch(const struct block_format *format, uint64_t write_offset,
				 uint64_t cell_offset, const char *cell, uint64_t head_bytes,
				 char *scratch)
{
	const uint64_t head = format->header_offset;
	uint64_t at = 0;

	pattern_render(format, write_offset, cell_offset, scratch, format->cell_bytes);
	cell_swap_head(format, scratch, head_bytes);
	memcpy(scratch + head, cell + head, head_bytes);
	if (!memcmp(scratch, cell, format->cell_bytes))
		return NEVER;
	while (scratch[at] == cell[at])
		at++;
	return at;
}

static bool holds_pattern(const struct block_format *format, const struct reading *r,
			  const struct header *header, uint64_t head_bytes)
{
	uint64_t turn = 0, start;

	while (next_write_start(format, r, header, &turn, &start))
		if (pattern_mismatch(format, start, r->offset, r->cell, head_bytes, r->scratch) ==
		    NEVER)
			return true;
	return false;
}

/* fio's SHA-1 and SHA-256, and its SHA-512 under the old header, are not the standard ones. */
static bool has_private_digest(const struct header *header)
{
	enum checksum_type type = header->checksum->type;

	return !header->is_ours && (type == CHECKSUM_SHA1 || type == CHECKSUM_SHA256 ||
				    (type == CHECKSUM_SHA512 && header->bytes == OLD_HEADER_BYTES));
}

static bool holds_checksum(const struct block_format *format, const struct reading *r,
			   const struct header *header)
{
	const struct checksum *checksum = header->checksum;
	const uint64_t head_bytes = header->bytes + checksum->field_bytes;
	char digest[LONGEST_CHECKSUM_FIELD];
	const char *cell = r->cell;

	if (!checksum->digest)
		return true;
	if (format->header_offset) {
		cell = memcpy(r->scratch, cell, format->cell_bytes);
		cell_swap_head(format, r->scratch, head_bytes);
	}
	checksum->digest(digest, cell + head_bytes, format->cell_bytes - head_bytes);
	return !memcmp(digest, cell + header->bytes, checksum->digest_bytes);
}

static bool holds_content(const struct block_format *format, const struct reading *r,
			  const struct header *header, struct judgement *judgement)
{
	const uint64_t head_bytes = header->bytes + header->checksum->field_bytes;

	if (format->header_offset + head_bytes > format->cell_bytes)
		return false;
	if (!format->pattern.length && cell_can_render(format, r->expected, header)) {
		if (!cell_matches(format, header, r))
			return false;
		judgement->random_bytes += cell_is_random(format, header) ? format->cell_bytes : 0;
		return true;
	}
	if (format->pattern.length && !holds_pattern(format, r, header, head_bytes))
		return false;
	if (holds_checksum(format, r, header))
		return true;
	if (has_private_digest(header))
		judgement->undigested_bytes += format->cell_bytes;
	return has_private_digest(header);
}

static bool cell_is_good(const struct block_format *format, const struct reading *r,
			 struct judgement *judgement)
{
	enum standing standing;
	struct header header;

	if (!format->checksum)
		return holds_pattern(format, r, NULL, 0);
	if (!header_read(r->cell + format->header_offset, &header) ||
	    header.cell_bytes != format->cell_bytes)
		return false;
	standing = standing_of(r->expected, &header.id, r->offset, header.is_ours);
	if (standing > STANDING_UNSEQUENCED || !holds_content(format, r, &header, judgement))
		return false;
	if (standing == STANDING_RIGHT)
		return true;
	judgement->unsequenced_bytes += format->cell_bytes;
	if (header.is_ours && is_of_a_later_run(r->expected, &header.id))
		judgement->later_nonce = max_u64(judgement->later_nonce, header.id.nonce);
	return true;
}

/* The first cell's header or, if that is gone and nothing else tells the cut, a later cell's. */
static bool find_header(const struct block_format *format, const struct expectation *expected,
			const char *data, uint64_t bytes, struct header *header)
{
	const uint64_t start = expected->write.offset;

	if (header_read(data + format->header_offset, header) && header->id.offset == start)
		return true;
	if (expected->knowledge != KNOWN_ADDRESS || expected->cut.cell_bytes)
		return false;
	for (uint64_t at = SECTOR_BYTES; at + format->header_offset + HEADER_BYTES <= bytes;
	     at += SECTOR_BYTES)
		if (header_read(data + at + format->header_offset, header) &&
		    header->id.offset == start + at)
			return header->cell_bytes && gcd(at, bytes) % header->cell_bytes == 0 &&
			       header->checksum == format->checksum;
	return false;
}

/* Most reads are one cell, and need no division. */
static bool holds_whole_cells(uint64_t bytes, uint64_t cell_bytes)
{
	return bytes == cell_bytes || bytes % cell_bytes == 0;
}

/* Blocks that another job wrote may be cut and summed in another way than this job would. */
static bool adopt_format(struct block_format *format, const struct expectation *expected,
			 const char *data, uint64_t bytes, struct judgement *judgement)
{
	char *const why = judgement->failure.evidence;
	struct header header;

	/* A later write covers whole cells, so only a tear needs a bare pattern cut into them. */
	if (!format->checksum && expected->knowledge != KNOWN_ADDRESS && !expected->is_legal_tear)
		format->cell_bytes = bytes;
	if (!holds_whole_cells(bytes, format->cell_bytes))
		format->cell_bytes = gcd(format->cell_bytes, bytes);
	if (!format->checksum || expected->knowledge > KNOWN_WORKLOAD ||
	    !find_header(format, expected, data, bytes, &header) ||
	    standing_of(expected, &header.id, header.id.offset, header.is_ours) == STANDING_STALE)
		return true;
	if (header.content >= CONTENT_SHAPED && header.content != format->content &&
	    !header.checksum->digest) {
		snprintf(why, sizeof(judgement->failure.evidence),
			 "it has no checksum, so give this job the writer's %s",
			 header.content == CONTENT_SHAPED ? "buffer_compress_percentage"
							  : "dedupe_percentage");
		return false;
	}
	if (header.checksum->missing_package) {
		snprintf(why, sizeof(judgement->failure.evidence),
			 "it has a %s checksum, which needs %s", header.checksum->name,
			 header.checksum->missing_package);
		return false;
	}
	if (header.cell_bytes <
		    format->header_offset + HEADER_BYTES + header.checksum->field_bytes ||
	    !holds_whole_cells(bytes, header.cell_bytes)) {
		snprintf(why, sizeof(judgement->failure.evidence),
			 "it was written with verify_interval=%" PRIu32
			 "; use a multiple of that for bs",
			 header.cell_bytes);
		return false;
	}
	format->cell_bytes = header.cell_bytes;
	if (format->header_offset + cell_head_bytes(format) > format->cell_bytes)
		format->checksum = header.checksum;
	return true;
}

/* A later run that cut its writes elsewhere leaves no whole cell, but still its headers and tags.
 */
static void find_later_run(const struct block_format *format, const struct expectation *expected,
			   const char *data, struct judgement *judgement)
{
	for (uint64_t at = 0; at + TAG_BYTES <= judgement->judged_bytes; at++) {
		const uint64_t offset = expected->write.offset + at;
		struct header found;
		const bool is_in_place =
			(offset + TAG_BYTES) % SECTOR_BYTES == 0 && tag_read(data + at, &found.id)
				? found.id.offset == round_down(offset, SECTOR_BYTES)
				: at + HEADER_BYTES <= judgement->judged_bytes &&
					  header_read(data + at, &found) && found.is_ours &&
					  found.id.offset + format->header_offset == offset;

		if (is_in_place && is_of_a_later_run(expected, &found.id))
			judgement->later_nonce = max_u64(judgement->later_nonce, found.id.nonce);
	}
}

void verify_judge(const struct block_format *job_format, const struct expectation *expected,
		  const char *data, uint64_t bytes, char *scratch, struct judgement *judgement)
{
	struct block_format format = *job_format;
	struct reading r = { expected, data, expected->write.offset, scratch };
	struct diagnosis diagnosis;
	uint64_t at = 0;

	memset(judgement, 0, offsetof(struct judgement, failure));
	judgement->judged_bytes = bytes;
	if (expected->cut.cell_bytes) {
		format.cell_bytes = expected->cut.cell_bytes;
		format.checksum = expected->cut.checksum;
	} else if (!format.cell_bytes) {
		format.cell_bytes = bytes;
	}
	if (!adopt_format(&format, expected, data, bytes, judgement)) {
		judgement->kind = JUDGED_UNREADABLE;
		return;
	}
	judgement->cut = (struct cut){ format.cell_bytes, format.checksum };
	diagnosis_begin(&diagnosis, expected);
	while (at < bytes) {
		if (cell_is_good(&format, &r, judgement) ||
		    (expected->is_legal_tear &&
		     expected->is_legal_tear(expected->context, &format, &r)))
			diagnosis_add_good(&diagnosis, r.offset, format.cell_bytes);
		else
			diagnosis_add_cell(&diagnosis, &format, &r);
		at += format.cell_bytes;
		r.cell += format.cell_bytes;
		r.offset += format.cell_bytes;
		/* With no write known, nothing says that two cells were written together. */
		if (expected->knowledge != KNOWN_ADDRESS)
			continue;
		if (diagnosis.bad_pieces)
			break;
		diagnosis_begin(&diagnosis, expected);
	}
	judgement->judged_bytes = at;
	if (diagnosis.bad_pieces) {
		judgement->kind = JUDGED_BAD;
		diagnosis_conclude(&diagnosis, &judgement->failure);
		if (expected->is_past)
			find_later_run(&format, expected, data, judgement);
	}
}

uint64_t verify_audit(const struct block_format *job_format, const char *buffer,
		      uint64_t filled_bytes, char *scratch)
{
	const struct block_format format = format_of_write(job_format, filled_bytes);

	for (uint64_t at = 0; at < filled_bytes; at += format.cell_bytes) {
		uint64_t bad = pattern_mismatch(&format, 0, at, buffer + at,
						cell_head_bytes(&format), scratch);

		if (bad != NEVER)
			return at + bad;
	}
	return NEVER;
}
