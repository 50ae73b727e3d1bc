/* Which of a job's files has its turn. */
#include "workload/file_picker.h"

#include <string.h>

#define NO_FILE_IN_PLAY UINT32_MAX

void file_picker_init(struct file_picker *file_picker, const struct workload *workload,
		      struct pool *pool)
{
	*file_picker = (struct file_picker){
		.workload = workload,
		.active = pool_new(pool, uint32_t, workload->file_count),
		.retired = pool_new(pool, bool, workload->file_count),
	};
	if (workload->file_order == FILES_SKEWED)
		skew_init(&file_picker->skew, &workload->file_distribution, workload->file_count, 1,
			  pool);
}

/* Round robin keeps its order by closing up the empty seats once in each round. */
static void start_round(struct file_picker *file_picker)
{
	uint32_t kept = 0;

	if (file_picker->unfinished < file_picker->active_count) {
		for (uint32_t i = 0; i < file_picker->active_count; i++)
			if (file_picker->active[i] != NO_FILE_IN_PLAY)
				file_picker->active[kept++] = file_picker->active[i];
		file_picker->active_count = kept;
	}
	file_picker->turn = 0;
}

void file_picker_next_turn(struct file_picker *file_picker)
{
	const struct workload *w = file_picker->workload;

	if (w->file_order == FILES_RANDOM) {
		file_picker->turn =
			(uint32_t)rng_below(&file_picker->rng, file_picker->active_count);
	} else if (w->file_order == FILES_SKEWED) {
		const struct distribution *d = &w->file_distribution;
		uint64_t shift = distribution_is_ranked(d) && d->centre > 0
					 ? (uint64_t)(d->centre * (w->file_count - 1))
					 : 0;

		file_picker->turn =
			(uint32_t)((skew_draw(&file_picker->skew, &file_picker->rng) + shift) %
				   file_picker->active_count);
	} else {
		do {
			if (++file_picker->turn >= file_picker->active_count)
				start_round(file_picker);
		} while (file_picker->active[file_picker->turn] == NO_FILE_IN_PLAY);
	}
	file_picker->turn_left = file_picker->active_count > 1 ? w->ios_per_turn : NEVER;
}

void file_picker_begin_pass(struct file_picker *file_picker, uint64_t seed)
{
	const struct workload *w = file_picker->workload;

	file_picker->rng.state = seed;
	file_picker->unfinished = w->file_count;
	memset(file_picker->retired, 0, w->file_count * sizeof(bool));
	file_picker->active_count = w->file_order == FILES_SEQUENTIAL ? 1
				    : w->file_order == FILES_SKEWED   ? w->file_count
								      : w->open_limit;
	for (uint32_t i = 0; i < file_picker->active_count; i++)
		file_picker->active[i] = i;
	file_picker->next_file = file_picker->active_count;
	file_picker->turn = file_picker->active_count - 1;
	file_picker_next_turn(file_picker);
}

void file_picker_retire(struct file_picker *file_picker)
{
	uint32_t *turn = &file_picker->active[file_picker->turn];

	file_picker->retired[*turn] = true;
	if (!--file_picker->unfinished)
		return;
	if (file_picker->next_file < file_picker->workload->file_count)
		*turn = file_picker->next_file++;
	else if (file_picker->workload->file_order >= FILES_RANDOM)
		*turn = file_picker->active[--file_picker->active_count];
	else
		*turn = NO_FILE_IN_PLAY;
	file_picker_next_turn(file_picker);
}
