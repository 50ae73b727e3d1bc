/* Which of a job's files has its turn. */
#include "workload/file_picker.h"

#include <string.h>

#define RETIRED UINT32_MAX

void file_picker_init(struct file_picker *picker, const struct workload *workload,
		      struct pool *pool)
{
	*picker = (struct file_picker){
		.workload = workload,
		.active = pool_new(pool, uint32_t, workload->file_count),
		.retired = pool_new(pool, bool, workload->file_count),
	};
	if (workload->file_order == FILES_SKEWED)
		skew_init(&picker->skew, &workload->file_distribution, workload->file_count, 1,
			  pool);
}

/* Round robin removes retired files from the list once in each round, to keep its sequence. */
static void start_round(struct file_picker *picker)
{
	uint32_t kept = 0;

	if (picker->unfinished < picker->active_count) {
		for (uint32_t i = 0; i < picker->active_count; i++)
			if (picker->active[i] != RETIRED)
				picker->active[kept++] = picker->active[i];
		picker->active_count = kept;
	}
	picker->turn = 0;
}

void file_picker_next_turn(struct file_picker *picker)
{
	const struct workload *w = picker->workload;

	if (w->file_order == FILES_RANDOM) {
		picker->turn = (uint32_t)rng_below(&picker->rng, picker->active_count);
	} else if (w->file_order == FILES_SKEWED) {
		const struct distribution *d = &w->file_distribution;
		uint64_t shift = distribution_is_ranked(d) && d->centre > 0
					 ? (uint64_t)(d->centre * (w->file_count - 1))
					 : 0;

		picker->turn = (uint32_t)((skew_draw(&picker->skew, &picker->rng) + shift) %
					  picker->active_count);
	} else {
		do {
			if (++picker->turn >= picker->active_count)
				start_round(picker);
		} while (picker->active[picker->turn] == RETIRED);
	}
	picker->turn_left = picker->active_count > 1 ? w->ios_per_turn : NEVER;
}

void file_picker_begin_pass(struct file_picker *picker, uint64_t seed)
{
	const struct workload *w = picker->workload;

	picker->rng.state = seed;
	picker->unfinished = w->file_count;
	memset(picker->retired, 0, w->file_count * sizeof(bool));
	picker->active_count = w->file_order == FILES_SEQUENTIAL ? 1
			       : w->file_order == FILES_SKEWED	 ? w->file_count
								 : w->open_limit;
	for (uint32_t i = 0; i < picker->active_count; i++)
		picker->active[i] = i;
	picker->next_file = picker->active_count;
	picker->turn = picker->active_count - 1;
	file_picker_next_turn(picker);
}

void file_picker_retire(struct file_picker *picker)
{
	uint32_t *turn = &picker->active[picker->turn];

	picker->retired[*turn] = true;
	if (!--picker->unfinished)
		return;
	if (picker->next_file < picker->workload->file_count)
		*turn = picker->next_file++;
	else if (picker->workload->file_order >= FILES_RANDOM)
		*turn = picker->active[--picker->active_count];
	else
		*turn = RETIRED;
	file_picker_next_turn(picker);
}
