/* One cell of a write: making it, and telling whether what was found may stand there. */
#ifndef BRIO_INTEGRITY_CELL_H
#define BRIO_INTEGRITY_CELL_H

#include "verify.h"

/* One cell that was read. */
struct reading {
	const struct expectation *expected;
	const char *cell;
	uint64_t offset;
	char *scratch;
};

enum standing {
	STANDING_RIGHT,
	STANDING_UNSEQUENCED, /* in the right place, and its age cannot be told */
	STANDING_STALE,
	STANDING_MISPLACED,
};

/* The place is where in the file the header or tag that gave this id should say that it is. */
enum standing standing_of(const struct expectation *expected, const struct write_id *found,
			  uint64_t place, bool is_ours);

/* Whether the same jobs have run again since the run that is expected. */
bool is_of_a_later_run(const struct expectation *expected, const struct write_id *found);

static inline uint64_t cell_head_bytes(const struct block_format *format)
{
	return format->checksum ? HEADER_BYTES + format->checksum->field_bytes : 0;
}

/* Trades the head of a cell with the bytes at verify_offset. Doing it twice undoes it. */
void cell_swap_head(const struct block_format *format, char *cell, uint64_t head_bytes);

/* Gives cells that hold their payload their headers and checksums. The id's offset is the first's.
 */
void cells_seal(const struct block_format *format, const struct write_id *id, char *cells,
		uint64_t bytes);

/* Makes a whole cell, unless its content is exact. */
void cell_render(const struct block_format *format, const struct write_id *id, char *cell);

/* Where in the cell at this offset the tag of a sector lies, or NEVER if it has none. */
uint64_t cell_tag_place(const struct block_format *format, uint64_t cell_offset,
			uint64_t sector_offset);

/* The pattern for "bytes" at this offset of the file, in a write that begins at write_offset. */
void pattern_render(const struct block_format *format, uint64_t write_offset, uint64_t offset,
		    char *out, uint64_t bytes);

/*
 * Steps through the offsets at which the write that covers a cell may have begun. The write that
 * is expected has only one. The header is NULL if the cell has none. Begin with *turn at 0.
 */
bool next_write_start(const struct block_format *format, const struct reading *reading,
		      const struct header *header, uint64_t *turn, uint64_t *start);

/* Whether this job can make the cell again from its header. */
bool cell_can_render(const struct block_format *format, const struct expectation *expected,
		     const struct header *header);

/* Whether the cell is whole sectors, each with its tag, and begins with its head. */
static inline bool has_every_tag(const struct block_format *format, enum content content,
				 uint64_t offset)
{
	return (content == CONTENT_RANDOM || content == CONTENT_SHAPED) && !format->header_offset &&
	       (offset | format->cell_bytes) % SECTOR_BYTES == 0;
}

/* The same, and all else in it is random bytes that no other cell has. */
static inline bool cell_is_random(const struct block_format *format, const struct header *header)
{
	return header->content == CONTENT_RANDOM &&
	       has_every_tag(format, header->content, header->id.offset);
}

/* Whether the cell is, to the last bit, what cell_render() makes of the header that it holds. */
bool cell_matches(const struct block_format *format, const struct header *header,
		  const struct reading *reading);

/* The job's format, with what the header says of itself. */
struct block_format format_for(const struct block_format *format, const struct header *header);

#endif
