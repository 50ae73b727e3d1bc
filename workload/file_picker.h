/* Which of a job's files has its turn. At most open_limit of them are active at once. */
#ifndef BRIO_WORKLOAD_FILE_PICKER_H
#define BRIO_WORKLOAD_FILE_PICKER_H

#include "workload/skew.h"

struct file_picker {
	const struct workload *workload;
	uint32_t *active;
	bool *retired; /* by file, in this pass */
	uint32_t active_count;
	uint32_t turn;	    /* an index into "active" */
	uint32_t next_file; /* the first that has not been active in this pass */
	uint32_t unfinished;
	uint64_t turn_left; /* I/Os */
	struct rng rng;
	struct skew skew;
};

void file_picker_init(struct file_picker *picker, const struct workload *workload,
		      struct pool *pool);
void file_picker_begin_pass(struct file_picker *picker, uint64_t seed);

/* Moves on, when turn_left has run out. */
void file_picker_next_turn(struct file_picker *picker);

/* The current file is finished for this pass. If any is not, another has the turn. */
void file_picker_retire(struct file_picker *picker);

static inline uint32_t file_picker_file(const struct file_picker *picker)
{
	return picker->active[picker->turn];
}

/* Under round robin: how many files from the current one on are sure to have the next turns. */
static inline uint32_t file_picker_round_left(const struct file_picker *picker)
{
	return picker->unfinished < picker->active_count ? 0 : picker->active_count - picker->turn;
}

/* Moves on within those, for a caller that spends the I/Os of the skipped turns too. */
static inline void file_picker_skip_turns(struct file_picker *picker, uint32_t count)
{
	picker->turn += count;
	picker->turn_left += count;
}

#endif
