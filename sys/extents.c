/* How a range of a file is stored, from FIEMAP. */
#include "sys/extents.h"

#include <linux/fiemap.h>
#include <linux/fs.h>
#include <string.h>
#include <sys/ioctl.h>

#define EXTENTS_AT_ONCE 256
#define MOST_EXTENT_CALLS 1024
/* btrfs compresses 128 KiB into no less than a block of 4 KiB. */
#define LEAST_COMPRESSED_SHARE (1.0 / 32)

struct tally {
	uint64_t plain_bytes, compressed_bytes, pending_bytes;
	double extent_weight;	 /* before compression */
	double compressed_share; /* the least that was seen; 1 if none was */
	struct fiemap_extent previous;
};

/*
 * FIEMAP does not give the size of a compressed extent on the disk, but it cannot be more than
 * the distance to the next one. Extents that were written together adjoin, so that is often exact.
 */
static void note_compression(struct tally *tally, const struct fiemap_extent *extent)
{
	const struct fiemap_extent *previous = &tally->previous;
	const uint64_t distance = sub_saturating(extent->fe_physical, previous->fe_physical);

	if ((previous->fe_flags & FIEMAP_EXTENT_ENCODED) && distance &&
	    (double)distance < tally->compressed_share * (double)previous->fe_length)
		tally->compressed_share = (double)distance / (double)previous->fe_length;
	tally->previous = *extent;
}

static void add_extent(struct tally *tally, const struct fiemap_extent *extent, uint64_t start,
		       uint64_t end)
{
	const uint64_t bytes = sub_saturating(min_u64(extent->fe_logical + extent->fe_length, end),
					      max_u64(extent->fe_logical, start));

	note_compression(tally, extent);
	if (extent->fe_flags & FIEMAP_EXTENT_DELALLOC)
		tally->pending_bytes += bytes;
	if (extent->fe_flags & FIEMAP_EXTENT_ENCODED) {
		tally->compressed_bytes += bytes;
		tally->extent_weight += (double)bytes * (double)extent->fe_length;
	} else if (!(extent->fe_flags & FIEMAP_EXTENT_UNWRITTEN) ||
		   (extent->fe_flags & FIEMAP_EXTENT_DELALLOC)) {
		tally->plain_bytes += bytes;
	}
}

/* Past a great many extents, the rest is taken to be written, and to be compressed like them. */
bool extents_sum(int fd, uint64_t start, uint64_t bytes, struct extent_sums *sums)
{
	union {
		struct fiemap map;
		char room[sizeof(struct fiemap) + EXTENTS_AT_ONCE * sizeof(struct fiemap_extent)];
	} query;
	const uint64_t end = start + bytes;
	struct tally tally = { .compressed_share = 1 };

	for (int calls = 0; start < end && calls < MOST_EXTENT_CALLS; calls++) {
		const struct fiemap_extent *extent = query.map.fm_extents;

		memset(&query, 0, sizeof(query));
		query.map.fm_start = start;
		query.map.fm_length = end - start;
		query.map.fm_extent_count = EXTENTS_AT_ONCE;
		if (ioctl(fd, FS_IOC_FIEMAP, &query.map))
			return false;
		for (unsigned i = 0; i < query.map.fm_mapped_extents; i++)
			add_extent(&tally, extent++, start, end);
		start = query.map.fm_mapped_extents < EXTENTS_AT_ONCE
				? end
				: extent[-1].fe_logical + extent[-1].fe_length;
	}
	*(tally.compressed_bytes ? &tally.compressed_bytes : &tally.plain_bytes) +=
		sub_saturating(end, start);
	if (tally.compressed_share == 1)
		tally.compressed_share = LEAST_COMPRESSED_SHARE;
	sums->extent_weight = tally.compressed_share * tally.extent_weight;
	sums->pending_bytes = tally.pending_bytes;
	sums->written_bytes = tally.plain_bytes + tally.compressed_bytes;
	sums->stored_bytes = tally.plain_bytes +
			     (uint64_t)(tally.compressed_share * (double)tally.compressed_bytes);
	return true;
}
