/* Which of a job's files has its turn. At most open_limit of them are in play at once. */
#ifndef BRIO_WORKLOAD_FILE_PICKER_H
#define BRIO_WORKLOAD_FILE_PICKER_H

#include "lib/pool.h"
#include "lib/random.h"
#include "workload/skew.h"

struct file_picker {
	const struct workload *workload;
	uint32_t *active; /* the files in play */
	bool *retired;	  /* by file, in this pass */
	uint32_t active_count;
	uint32_t turn;	    /* whose turn it is */
	uint32_t next_file; /* the first that has had no seat in this pass */
	uint32_t unfinished;
	uint64_t turn_left; /* I/Os */
	struct rng rng;
	struct skew skew;
};

void file_picker_init(struct file_picker *file_picker, const struct workload *workload,
		      struct pool *pool);
void file_picker_begin_pass(struct file_picker *file_picker, uint64_t seed);

/* Moves on, when turn_left has run out. */
void file_picker_next_turn(struct file_picker *file_picker);

/* The current file is finished for this pass. If any is not, another has the turn. */
void file_picker_retire(struct file_picker *file_picker);

static inline bool file_picker_has_in_play(const struct file_picker *file_picker, uint32_t file)
{
	return file < file_picker->next_file && !file_picker->retired[file];
}

static inline uint32_t file_picker_file(const struct file_picker *file_picker)
{
	return file_picker->active[file_picker->turn];
}

#endif
