/* Whether one job can check the blocks that another writes in its range. */
#ifndef BRIO_JOB_FIT_H
#define BRIO_JOB_FIT_H

#include "job/writers.h"

bool patterns_match(const struct pattern *a, const struct pattern *b);

/* In all but the size of their cells. */
bool formats_match(const struct block_format *a, const struct block_format *b);

/* Whether a cell of one writer either coincides with a cell of the other, or misses it. */
bool cells_line_up(struct access a, struct access b);

/* Whether each read of the job is made of whole cells of the writer, or misses them. */
bool reads_line_up(struct access reader, struct access writer);

/* Whether a byte of a pattern is the same whichever I/O of the two covers it. They may be one. */
bool patterns_line_up(struct access a, struct access b);

/* The largest unit in which the I/Os of both begin and end. */
uint64_t common_grain(struct access a, struct access b);

#endif
