/* How a range of a file is stored, from FIEMAP. */
#ifndef BRIO_SYS_EXTENTS_H
#define BRIO_SYS_EXTENTS_H

#include "lib/base.h"

struct extent_sums {
	uint64_t written_bytes; /* neither holes nor only preallocated */
	uint64_t stored_bytes;	/* the least that those take on the disk, after compression */
	uint64_t pending_bytes; /* those that have no place on the disk yet */
	/* Summed over the compressed bytes: the least that each one's extent takes on the disk. */
	double extent_weight;
};

/* Returns false if the file system does not say. */
bool extents_sum(int fd, uint64_t start, uint64_t bytes, struct extent_sums *sums);

#endif
