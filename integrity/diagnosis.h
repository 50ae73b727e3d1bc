/*
 * Names a fault. A cell that fails is cut into pieces at the file's sector boundaries, each piece
 * is told apart by its own tag, and the mix of pieces over the whole write gives the verdict.
 */
#ifndef BRIO_INTEGRITY_DIAGNOSIS_H
#define BRIO_INTEGRITY_DIAGNOSIS_H

#include "integrity/cell.h"

enum piece_kind {
	PIECE_GOOD,
	PIECE_DAMAGED, /* recognisably the right write */
	PIECE_STALE,
	PIECE_MISPLACED,
	PIECE_ZEROS,
	PIECE_UNKNOWN,
	PIECE_KINDS
};

struct piece {
	enum piece_kind kind;
	uint64_t offset, bytes;
	uint64_t first_bad_offset, bad_bytes;
	bool compared; /* with the right bytes; if not, only a checksum speaks against it */
	uint8_t wanted_byte, found_byte;
	bool named, is_ours;
	struct write_id id;
	uint64_t belongs_at;
};

struct diagnosis {
	const struct expectation *expected;
	uint64_t start, end;
	uint64_t counts[PIECE_KINDS];
	struct piece first[PIECE_KINDS];
	uint64_t bad_pieces, bad_bytes, first_bad_offset;
	unsigned boundaries; /* between good pieces and bad ones */
	uint64_t first_boundary;
	bool last_is_bad;
};

void diagnosis_begin(struct diagnosis *diagnosis, const struct expectation *expected);
void diagnosis_add_good(struct diagnosis *diagnosis, uint64_t offset, uint64_t bytes);

/* For a cell that is not good as a whole. */
void diagnosis_add_cell(struct diagnosis *diagnosis, const struct block_format *format,
			const struct reading *reading);

void diagnosis_add_piece(struct diagnosis *diagnosis, const struct piece *piece);

/* There must be a bad piece. Sets all of the failure but its file. */
void diagnosis_conclude(const struct diagnosis *diagnosis, struct verify_failure *failure);

#endif
