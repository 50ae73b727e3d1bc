/* Tells what each sector of a bad cell holds. */
#include <string.h>

#include "integrity/diagnosis.h"

struct examination {
	const struct reading *reading;
	struct block_format format; /* the header's, if there is one */
	struct header header;
	bool has_header;
	bool tagged;	 /* its sectors should carry tags */
	bool renderable; /* and their bytes can be made again */
	bool has_reference;
	struct write_id reference; /* the write that pieces with no tag are compared with */
	bool rendered;
	struct write_id in_scratch;
};

static const char *data_of(const struct examination *x, const struct piece *piece)
{
	return x->reading->cell + (piece->offset - x->reading->offset);
}

static enum piece_kind alien_kind(const struct examination *x, const struct piece *piece)
{
	const char *data = data_of(x, piece);

	return !data[0] && !memcmp(data, data + 1, piece->bytes - 1) ? PIECE_ZEROS : PIECE_UNKNOWN;
}

/* Against the scratch space. A piece that is mostly wrong is not a damaged copy of anything. */
static void compare(const struct examination *x, struct piece *piece, bool surely_ours)
{
	const char *data = data_of(x, piece),
		   *wanted = x->reading->scratch + (data - x->reading->cell);
	uint64_t telling = 0;

	piece->compared = true;
	piece->bad_bytes = 0;
	for (uint64_t i = 0; i < piece->bytes; i++) {
		telling += wanted[i] != 0;
		if (data[i] == wanted[i] || piece->bad_bytes++)
			continue;
		piece->first_bad_offset = piece->offset + i;
		piece->wanted_byte = (uint8_t)wanted[i];
		piece->found_byte = (uint8_t)data[i];
	}
	if (!piece->bad_bytes)
		piece->kind = PIECE_GOOD;
	else if (surely_ours)
		piece->kind = PIECE_DAMAGED;
	else if (alien_kind(x, piece) == PIECE_ZEROS)
		piece->kind = PIECE_ZEROS;
	else
		piece->kind = 2 * piece->bad_bytes <= max_u64(telling, 16) ? PIECE_DAMAGED
									   : PIECE_UNKNOWN;
}

static void compare_with_write(struct examination *x, struct piece *piece, struct write_id id,
			       bool surely_ours)
{
	id.offset = x->reading->offset;
	if (!x->rendered || !same_write(&id, &x->in_scratch))
		cell_render(&x->format, &id, x->reading->scratch);
	x->rendered = true;
	x->in_scratch = id;
	compare(x, piece, surely_ours);
}

/* Returns whether the write may stand here. */
static bool name_piece(const struct examination *x, struct piece *piece, const struct write_id *id,
		       uint64_t place, bool is_ours)
{
	enum standing standing = standing_of(x->reading->expected, id, place, is_ours);

	piece->named = true;
	piece->is_ours = is_ours;
	piece->id = *id;
	piece->belongs_at = id->offset + (piece->offset - place);
	piece->kind = standing == STANDING_STALE       ? PIECE_STALE
		      : standing == STANDING_MISPLACED ? PIECE_MISPLACED
						       : PIECE_GOOD;
	return piece->kind == PIECE_GOOD;
}

static bool holds_header(const struct examination *x, const struct piece *piece)
{
	uint64_t place = x->reading->offset + x->format.header_offset;

	return x->format.checksum && piece->offset <= place && place < piece->offset + piece->bytes;
}

static void examine_tagged(struct examination *x, struct piece *piece)
{
	const struct reading *r = x->reading;
	const uint64_t sector = round_down(piece->offset, SECTOR_BYTES);
	const uint64_t place = cell_tag_place(&x->format, r->offset, sector);
	struct write_id id;

	if (place != NEVER && tag_read(r->cell + place, &id)) {
		if (!name_piece(x, piece, &id, sector, true))
			return;
		if (x->renderable)
			compare_with_write(x, piece, id, true);
		x->reference = id;
		x->has_reference = true;
	} else if (x->has_header && (place == NEVER || holds_header(x, piece)) &&
		   !name_piece(x, piece, &x->header.id, r->offset, x->header.is_ours)) {
		return;
	} else if (x->renderable && x->has_reference) {
		compare_with_write(x, piece, piece->named ? piece->id : x->reference, piece->named);
	} else {
		piece->kind = place == NEVER && (x->has_header || !holds_header(x, piece))
				      ? PIECE_GOOD
				      : alien_kind(x, piece);
	}
}

/* The nearest of the patterns that a write over this cell could have left. */
static void examine_pattern(const struct examination *x, struct piece *piece)
{
	const struct reading *r = x->reading;
	const uint64_t head = x->format.header_offset;
	const uint64_t head_bytes = x->has_header
					    ? x->header.bytes + x->header.checksum->field_bytes
					    : cell_head_bytes(&x->format);
	struct piece trial = *piece;
	uint64_t turn = 0, start;

	while (next_write_start(&x->format, r, x->has_header ? &x->header : NULL, &turn, &start)) {
		pattern_render(&x->format, start, r->offset, r->scratch, x->format.cell_bytes);
		cell_swap_head(&x->format, r->scratch, head_bytes);
		memcpy(r->scratch + head, r->cell + head, head_bytes);
		compare(x, &trial, false);
		if (!piece->compared || trial.bad_bytes < piece->bad_bytes)
			*piece = trial;
	}
}

/* With no tags, the header speaks for the whole cell. */
static void examine_exact(const struct examination *x, struct piece *piece)
{
	const struct reading *r = x->reading;

	if (x->has_header && !name_piece(x, piece, &x->header.id, r->offset, x->header.is_ours))
		return;
	if (x->format.pattern.length)
		examine_pattern(x, piece);
	if (x->has_header)
		return;
	if (!x->format.pattern.length) {
		piece->kind = alien_kind(x, piece);
	} else if (piece->kind == PIECE_GOOD && holds_header(x, piece)) {
		piece->kind = alien_kind(x, piece) == PIECE_ZEROS ? PIECE_ZEROS : PIECE_DAMAGED;
		piece->compared = false;
	}
}

static void begin_examination(struct examination *x, const struct block_format *format,
			      const struct reading *r)
{
	*x = (struct examination){ .reading = r,
				   .format = *format,
				   .reference = r->expected->write };
	x->has_header = format->checksum &&
			header_read(r->cell + format->header_offset, &x->header) &&
			format->header_offset + HEADER_BYTES + x->header.checksum->field_bytes <=
				format->cell_bytes;
	x->has_reference = r->expected->knowledge >= KNOWN_STATE;
	x->tagged = format->content != CONTENT_EXACT;
	x->renderable = format->content == CONTENT_RANDOM || (x->tagged && x->has_reference);
	if (!x->has_header || format->pattern.length ||
	    standing_of(r->expected, &x->header.id, r->offset, x->header.is_ours) >
		    STANDING_UNSEQUENCED)
		return;
	x->format = format_for(format, &x->header);
	x->tagged = x->header.content != CONTENT_EXACT;
	x->renderable = cell_can_render(format, r->expected, &x->header);
	x->reference = x->header.id;
	x->has_reference = true;
}

/* A tag further on can say what a piece with a broken tag should have held. */
static void find_reference(struct examination *x)
{
	const struct reading *r = x->reading;

	for (uint64_t sector = round_down(r->offset, SECTOR_BYTES);
	     !x->has_reference && sector < r->offset + x->format.cell_bytes;
	     sector += SECTOR_BYTES) {
		uint64_t place = cell_tag_place(&x->format, r->offset, sector);

		x->has_reference = place != NEVER && tag_read(r->cell + place, &x->reference) &&
				   x->reference.offset == sector;
	}
}

void diagnosis_add_cell(struct diagnosis *diagnosis, const struct block_format *format,
			const struct reading *r)
{
	const uint64_t end = r->offset + format->cell_bytes, bad_before = diagnosis->bad_pieces;
	struct piece older = { 0 }, piece = { .offset = r->offset };
	struct examination x;
	bool mixed = false;

	begin_examination(&x, format, r);
	find_reference(&x);
	for (uint64_t at = r->offset; at < end; at += piece.bytes) {
		piece = (struct piece){ .offset = at, .first_bad_offset = at };
		piece.bytes = min_u64(round_down(at, SECTOR_BYTES) + SECTOR_BYTES, end) - at;
		if (x.tagged)
			examine_tagged(&x, &piece);
		else
			examine_exact(&x, &piece);
		diagnosis_add_piece(diagnosis, &piece);
		mixed |= piece.named && older.named && !same_write(&piece.id, &older.id);
		if (piece.named &&
		    (!older.named || piece.id.nonce < older.id.nonce ||
		     (piece.id.nonce == older.id.nonce && piece.id.index < older.id.index)))
			older = piece;
	}
	if (diagnosis->bad_pieces > bad_before)
		return;
	/* Each piece may stand, but together they are not one whole cell. */
	if (mixed) {
		older.kind = PIECE_STALE;
		older.compared = false;
		diagnosis_add_piece(diagnosis, &older);
	} else {
		piece = (struct piece){ PIECE_DAMAGED, r->offset, format->cell_bytes,
					.first_bad_offset = r->offset };
		diagnosis_add_piece(diagnosis, &piece);
	}
}
