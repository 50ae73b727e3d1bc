/* The figures of a recorded trace, and the two ways to print them. */
#ifndef BRIO_RECORD_SHAPE_H
#define BRIO_RECORD_SHAPE_H

#include "record/recording.h"

/* One for each power of two that a size can be rounded up to. */
#define SIZE_CLASSES 33

struct size_class {
	uint64_t count, bytes;
	uint64_t leader, lead; /* a majority vote: a size, and by how many it leads all others */
};

struct direction_shape {
	uint64_t count, bytes, sequential;
	struct size_class sizes[SIZE_CLASSES];
};

struct shape {
	struct direction_shape of[DDIR_WRITE + 1];
	uint64_t syncs, datasyncs, direct_ios;
	uint64_t files, extent_bytes, duration_us;
	/* What is not in the trace, or not surely at the right offset. */
	uint64_t outside_ios, system_ios, other_syncs, guessed_offsets;
};

struct typical_size {
	uint64_t bytes;
	unsigned percent;
};

void shape_add_io(struct shape *shape, const struct event *event, uint64_t offset);

/* A typical size for each class that has a whole percent of the I/Os, smallest first. They sum to
 * 100. */
size_t shape_sizes(const struct direction_shape *direction,
		   struct typical_size shares[SIZE_CLASSES]);

/* Rounded, but 0 only for none and 100 only for all. */
unsigned share_percent(uint64_t part, uint64_t whole);

static inline uint64_t shape_ios(const struct shape *shape)
{
	return shape->of[DDIR_READ].count + shape->of[DDIR_WRITE].count;
}

/* summary.c */
void summary_print(FILE *out, const struct shape *shape, const struct recording *recording,
		   const char *trace_path);
/* job_file.c; the shape has some I/O. */
void job_file_print(FILE *out, const struct shape *shape);

#endif
