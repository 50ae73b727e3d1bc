/* One cell of a write: making it, and telling whether what was found may stand there. */
#include "integrity/cell.h"

#include <endian.h>
#include <string.h>

#include "lib/random.h"

static enum standing standing_by_index(const struct expectation *e, const struct write_id *found)
{
	if (e->shared || e->ignore_index)
		return STANDING_UNSEQUENCED;
	return found->index < e->write.index ? STANDING_STALE : STANDING_RIGHT;
}

/* For a write of the run that was expected. */
static enum standing standing_within_run(const struct expectation *e, const struct write_id *found)
{
	if (found->job == e->write.job)
		return found->stream == e->write.stream || e->shared ? standing_by_index(e, found)
								     : STANDING_MISPLACED;
	if (found->job < e->first_job)
		return e->ignore_index ? STANDING_UNSEQUENCED : STANDING_STALE;
	return e->shared || found->job > e->last_job ? STANDING_UNSEQUENCED : STANDING_MISPLACED;
}

enum standing standing_of(const struct expectation *e, const struct write_id *found, uint64_t place,
			  bool is_ours)
{
	if (found->offset != place)
		return STANDING_MISPLACED;
	if (e->knowledge == KNOWN_ADDRESS)
		return e->wants_this_run && (!is_ours || found->nonce != e->write.nonce)
			       ? STANDING_STALE
			       : STANDING_UNSEQUENCED;
	if (e->knowledge == KNOWN_WORKLOAD) {
		if (!is_ours || found->stream != e->write.stream)
			return STANDING_UNSEQUENCED;
		return found->nonce < e->write.nonce && !e->ignore_nonce
			       ? STANDING_STALE
			       : standing_by_index(e, found);
	}
	if (is_ours && found->nonce == e->write.nonce)
		return standing_within_run(e, found);
	if (e->ignore_nonce ||
	    (is_ours && e->knowledge == KNOWN_STATE && found->nonce > e->write.nonce))
		return STANDING_UNSEQUENCED;
	return STANDING_STALE;
}

void cell_swap_head(const struct block_format *format, char *cell, uint64_t head_bytes)
{
	char head[HEADER_BYTES + LONGEST_CHECKSUM_FIELD];

	if (!format->header_offset)
		return;
	memcpy(head, cell, head_bytes);
	memmove(cell, cell + format->header_offset, head_bytes);
	memcpy(cell + format->header_offset, head, head_bytes);
}

/*
 * fio compares all 128 bytes of its SHA-512 field. The half after the digest is the second half
 * of the padded message's last block.
 */
static void add_sha512_tail(char *field, const char *data, uint64_t bytes)
{
	const uint64_t bits = htobe64(8 * bytes), rest = bytes % 128;

	if (rest >= 64 && rest < 112) {
		memcpy(field + 64, data + bytes - (rest - 64), rest - 64);
		field[rest] = (char)0x80;
	}
	memcpy(field + 120, &bits, sizeof(bits));
}

static void add_checksum(const struct block_format *format, char *cell)
{
	const struct checksum *checksum = format->checksum;
	const uint64_t head_bytes = cell_head_bytes(format);

	memset(cell + HEADER_BYTES, 0, checksum->field_bytes);
	checksum->digest(cell + HEADER_BYTES, cell + head_bytes, format->cell_bytes - head_bytes);
	if (checksum->type == CHECKSUM_SHA512)
		add_sha512_tail(cell + HEADER_BYTES, cell + head_bytes,
				format->cell_bytes - head_bytes);
}

void cells_seal(const struct block_format *format, const struct write_id *id, char *cells,
		uint64_t bytes)
{
	const uint64_t cell_bytes = format->cell_bytes;
	struct header_image image;

	header_prepare(&image, id, format->checksum->type, cell_bytes, format->content);
	headers_place(cells, &image, id->offset, cell_bytes, bytes);
	for (uint64_t at = 0; format->checksum->digest && at < bytes; at += cell_bytes)
		add_checksum(format, cells + at);
	for (uint64_t at = 0; format->header_offset && at < bytes; at += cell_bytes)
		cell_swap_head(format, cells + at, cell_head_bytes(format));
}

uint64_t cell_tag_place(const struct block_format *format, uint64_t cell_offset,
			uint64_t sector_offset)
{
	const uint64_t head_bytes = cell_head_bytes(format);
	const uint64_t place = sub_saturating(sector_offset + TAG_PLACE, cell_offset);

	if (place < head_bytes || place + TAG_BYTES > format->cell_bytes)
		return NEVER;
	if (place < format->header_offset + head_bytes && format->header_offset < place + TAG_BYTES)
		return NEVER;
	return place;
}

void cell_render(const struct block_format *format, const struct write_id *id, char *cell)
{
	uint64_t seed = derive_seed(derive_seed(id->nonce + id->job, id->index), id->offset);
	struct write_id tag = *id;

	filler_fill(&format->filler, cell, format->cell_bytes, seed);
	for (tag.offset = round_down(id->offset, SECTOR_BYTES);
	     tag.offset < id->offset + format->cell_bytes; tag.offset += SECTOR_BYTES) {
		uint64_t place = cell_tag_place(format, id->offset, tag.offset);

		if (place != NEVER)
			tag_write(cell + place, &tag);
	}
	cells_seal(format, id, cell, format->cell_bytes);
}

void pattern_render(const struct block_format *format, uint64_t write_offset, uint64_t offset,
		    char *out, uint64_t bytes)
{
	const uint64_t interval = format->pattern_interval ? format->pattern_interval : NEVER;

	while (bytes) {
		uint64_t skip = (offset - write_offset) % interval;
		uint64_t part = min_u64(bytes, interval - skip);

		pattern_fill_from(&format->pattern, skip, offset - skip, out, part);
		out += part;
		offset += part;
		bytes -= part;
	}
}

bool next_write_start(const struct block_format *format, uint64_t read_offset, uint64_t cell_offset,
		      uint64_t *turn, uint64_t *start)
{
	uint64_t back = *turn ? (*turn - 1) * format->cell_bytes : cell_offset - read_offset;

	if ((*turn)++ && (back >= format->pattern_reach || back > cell_offset))
		return false;
	*start = cell_offset - back;
	return true;
}

bool cell_can_render(const struct block_format *format, const struct expectation *expected,
		     const struct header *header)
{
	if (header->content == CONTENT_SHAPED)
		return format->content == CONTENT_SHAPED &&
		       header->id.stream == expected->write.stream;
	return header->content == CONTENT_RANDOM;
}

struct block_format format_for(const struct block_format *format, const struct header *header)
{
	struct block_format found = *format;

	found.checksum = header->checksum;
	found.content = header->content;
	if (header->content == CONTENT_RANDOM)
		found.filler = (struct filler){ 0 };
	return found;
}
