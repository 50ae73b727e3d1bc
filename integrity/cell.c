/* One cell of a write: making it, and telling whether what was found may stand there. */
#include "integrity/cell.h"

#include <endian.h>
#include <string.h>

#include "integrity/one_pass.h"
#include "lib/random.h"

static enum relation relation_of(const struct expectation *e, const struct write_id *found)
{
	const bool is_expected = found->job == e->write.job && found->stream == e->write.stream;

	for (size_t i = 0; !is_expected && i < e->known_stream_count; i++)
		if (e->known_streams[i].job == found->job &&
		    e->known_streams[i].stream == found->stream)
			return e->known_streams[i].relation;
	return e->relations ? e->relations[found->job] : UNRELATED;
}

static bool is_same_stream(const struct expectation *e, const struct write_id *found)
{
	return found->job == e->write.job && (found->stream == e->write.stream || e->any_stream);
}

/* Even where other jobs write too, a job's earlier write cannot outlast its later one. */
static enum standing standing_within_run(const struct expectation *e, const struct write_id *found)
{
	const enum relation relation = relation_of(e, found);

	if (is_same_stream(e, found))
		return e->ignore_index		       ? STANDING_UNSEQUENCED
		       : found->index < e->write.index ? STANDING_STALE
						       : STANDING_RIGHT;
	if (relation == MAY_FOLLOW)
		return STANDING_UNSEQUENCED;
	if (relation == WROTE_EARLIER || found->job < e->first_job)
		return e->ignore_index ? STANDING_UNSEQUENCED : STANDING_STALE;
	/* The command that checks need not have all the jobs of the one that wrote. */
	return e->is_past && found->job >= e->known_jobs && (found->job > e->last_job || e->shared)
		       ? STANDING_UNSEQUENCED
		       : STANDING_MISPLACED;
}

/* A job that only reads knows at most which jobs of which run wrote there. */
static enum standing standing_for_reader(const struct expectation *e, const struct write_id *found)
{
	if (!e->relations || e->is_past)
		return STANDING_UNSEQUENCED;
	if (relation_of(e, found) == WROTE_EARLIER)
		return e->ignore_index ? STANDING_UNSEQUENCED : STANDING_STALE;
	return (e->any_stream ? relation_of(e, found) == MAY_FOLLOW : is_same_stream(e, found))
		       ? STANDING_UNSEQUENCED
		       : STANDING_MISPLACED;
}

enum standing standing_of(const struct expectation *e, const struct write_id *found, uint64_t place,
			  bool is_ours)
{
	if (found->offset != place)
		return STANDING_MISPLACED;
	if (is_ours && found->nonce == e->write.nonce)
		return e->knowledge == KNOWN_ADDRESS ? standing_for_reader(e, found)
						     : standing_within_run(e, found);
	return !e->write.nonce || e->ignore_nonce ||
			       (is_ours && e->is_past && found->nonce > e->write.nonce)
		       ? STANDING_UNSEQUENCED
		       : STANDING_STALE;
}

bool is_of_a_later_run(const struct expectation *e, const struct write_id *found)
{
	return e->is_past && e->knowledge != KNOWN_ADDRESS && found->nonce > e->write.nonce &&
	       (is_same_stream(e, found) || relation_of(e, found) != UNRELATED);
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

static void make_checksum(const struct block_format *format, const char *cell, char *field)
{
	const struct checksum *checksum = format->checksum;
	const uint64_t head_bytes = cell_head_bytes(format);

	if (checksum->digest_bytes < checksum->field_bytes)
		memset(field, 0, checksum->field_bytes);
	checksum->digest(field, cell + head_bytes, format->cell_bytes - head_bytes);
	if (checksum->type == CHECKSUM_SHA512)
		add_sha512_tail(field, cell + head_bytes, format->cell_bytes - head_bytes);
}

void cells_seal(const struct block_format *format, const struct write_id *id, char *cells,
		uint64_t bytes)
{
	const uint64_t cell_bytes = format->cell_bytes;
	struct header_image image;

	header_prepare(&image, id, format->checksum->type, cell_bytes, format->content);
	headers_place(cells, &image, id->offset, cell_bytes, bytes);
	for (uint64_t at = 0; format->checksum->digest && at < bytes; at += cell_bytes)
		make_checksum(format, cells + at, cells + at + HEADER_BYTES);
	for (uint64_t at = 0; format->header_offset && at < bytes; at += cell_bytes)
		cell_swap_head(format, cells + at, cell_head_bytes(format));
}

uint64_t cell_tag_place(const struct block_format *format, uint64_t cell_offset,
			uint64_t sector_offset)
{
	const uint64_t head_bytes = cell_head_bytes(format);
	const uint64_t place = sub_saturating(sector_offset + TAG_PLACE, cell_offset);

	if (format->content == CONTENT_EXACT || format->content == CONTENT_DEDUPED)
		return NEVER;
	if (place < head_bytes || place + TAG_BYTES > format->cell_bytes)
		return NEVER;
	if (place < format->header_offset + head_bytes && format->header_offset < place + TAG_BYTES)
		return NEVER;
	return place;
}

static bool is_repeat(const struct repetition *r, uint64_t job_seed, uint64_t index)
{
	return index && scale_below(derive_seed(~job_seed, index), 100) < r->percent;
}

/* A repeat gets the seed of the write that it repeats, which follows from its index alone. */
static uint64_t deduped_seed(const struct block_format *format, const struct write_id *id)
{
	const struct repetition *r = &format->repetition;
	const uint64_t job_seed = id->nonce + id->job + 1;
	uint64_t index = r->percent == 100 && !r->working_set ? 0 : id->index;

	if (r->working_set && is_repeat(r, job_seed, index))
		index = scale_below(derive_seed(job_seed, ~index), r->working_set);
	while (!r->working_set && is_repeat(r, job_seed, index))
		index--;
	return derive_seed(
		derive_seed(r->is_global && index < r->working_set ? id->nonce : job_seed, index),
		id->offset / format->cell_bytes % max_u64(r->write_bytes / format->cell_bytes, 1));
}

static uint64_t random_seed(const struct write_id *id)
{
	return derive_seed(derive_seed(id->nonce + id->job, id->index), id->offset);
}

static void write_some_tags(const struct block_format *format, const struct write_id *id,
			    char *cell)
{
	struct write_id tag = *id;

	for (tag.offset = round_down(id->offset, SECTOR_BYTES);
	     tag.offset < id->offset + format->cell_bytes; tag.offset += SECTOR_BYTES) {
		uint64_t place = cell_tag_place(format, id->offset, tag.offset);

		if (place != NEVER)
			tag_write(cell + place, &tag);
	}
}

void cell_render(const struct block_format *format, const struct write_id *id, char *cell)
{
	filler_fill(&format->filler, cell, format->cell_bytes,
		    format->content == CONTENT_DEDUPED ? deduped_seed(format, id)
						       : random_seed(id));
	if (has_every_tag(format, format->content, id->offset))
		tags_write(cell, format->cell_bytes, id);
	else
		write_some_tags(format, id, cell);
	cells_seal(format, id, cell, format->cell_bytes);
}

/* Every byte of a whole header of ours follows from what was read from it, so it is left out. */
static bool random_cell_matches(const struct block_format *format, const struct write_id *id,
				const char *cell)
{
	const struct checksum *checksum = format->checksum;
	const uint64_t seed = random_seed(id);
	char field[LONGEST_CHECKSUM_FIELD];

	if (checksum->type == CHECKSUM_CRC32C && one_pass_matches)
		return one_pass_matches(cell, format->cell_bytes, seed, id);
	if (!tags_match(cell, format->cell_bytes, id) ||
	    !random_matches(cell, format->cell_bytes, seed,
			    checksum->digest ? cell_head_bytes(format) : HEADER_BYTES, TAG_BYTES))
		return false;
	if (!checksum->digest)
		return true;
	make_checksum(format, cell, field);
	return !memcmp(field, cell + HEADER_BYTES, checksum->field_bytes);
}

bool cell_matches(const struct block_format *format, const struct header *header,
		  const struct reading *r)
{
	struct block_format found;

	if (cell_is_random(format, header) && header->checksum == format->checksum)
		return random_cell_matches(format, &header->id, r->cell);
	found = format_for(format, header);
	cell_render(&found, &header->id, r->scratch);
	return !memcmp(r->scratch, r->cell, format->cell_bytes);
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

bool next_write_start(const struct block_format *format, const struct reading *r,
		      const struct header *header, uint64_t *turn, uint64_t *start)
{
	const struct expectation *e = r->expected;
	const uint64_t back = *turn ? (*turn - 1) * format->cell_bytes : r->offset - e->write_start;
	const bool is_known = e->knowledge != KNOWN_ADDRESS &&
			      (!header || (header->is_ours && header->id.index == e->write.index &&
					   is_same_stream(e, &header->id)));

	if ((*turn)++ && (is_known || back >= format->pattern_reach || back > r->offset))
		return false;
	*start = r->offset - back;
	return true;
}

/* Where the writer's options may have been others, its checksum is the better test. */
bool cell_can_render(const struct block_format *format, const struct expectation *e,
		     const struct header *header)
{
	if (header->content < CONTENT_SHAPED)
		return header->content == CONTENT_RANDOM;
	return format->content == header->content &&
	       (header->id.stream == e->write.stream || !header->checksum->digest ||
		(header->id.nonce == e->write.nonce && relation_of(e, &header->id) == MAY_FOLLOW));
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
