/*
 * Explains a cell that is not whole. Writes that race, or that a crash cuts short, mix only at the
 * file's sector boundaries. So each sector's part of the cell must be, byte for byte, what some
 * write that may stand there put into it.
 */
#ifndef BRIO_INTEGRITY_TEAR_H
#define BRIO_INTEGRITY_TEAR_H

#include "integrity/cell.h"

struct tear {
	const struct block_format *format;
	const struct reading *reading;
	bool *is_explained; /* by sector */
	uint64_t unexplained;
	uint64_t latest_index; /* that the cell names */
	bool is_hopeless;      /* a tag is gone, or the cell names a write that may not stand */
};

static inline uint64_t tear_most_sectors(uint64_t cell_bytes)
{
	return cell_bytes / SECTOR_BYTES + 2;
}

/* Tries the write that is expected, and those that the cell's header and tags name. */
void tear_begin(struct tear *tear, const struct block_format *format, const struct reading *reading,
		bool *is_explained);

/* Tries one more write, which begins at write_start and covers the cell. */
void tear_try(struct tear *tear, struct write_id id, uint64_t write_start);

#endif
