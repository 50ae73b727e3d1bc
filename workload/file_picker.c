/* Which of a job's files has its turn. */
#include "workload/file_picker.h"

#include <string.h>

#define EMPTY_SEAT UINT32_MAX

void rota_init(struct rota *rota, const struct workload *workload, struct pool *pool)
{
	*rota = (struct rota){
		.workload = workload,
		.seats = pool_new(pool, uint32_t, workload->file_count),
		.retired = pool_new(pool, bool, workload->file_count),
	};
	if (workload->file_order == FILES_SKEWED)
		skew_init(&rota->skew, &workload->file_distribution, workload->file_count, 1, pool);
}

/* Round robin keeps its order by closing up the empty seats once in each round. */
static void start_round(struct rota *rota)
{
	uint32_t kept = 0;

	if (rota->unfinished < rota->seat_count) {
		for (uint32_t i = 0; i < rota->seat_count; i++)
			if (rota->seats[i] != EMPTY_SEAT)
				rota->seats[kept++] = rota->seats[i];
		rota->seat_count = kept;
	}
	rota->seat = 0;
}

void rota_next_turn(struct rota *rota)
{
	const struct workload *w = rota->workload;

	if (w->file_order == FILES_RANDOM) {
		rota->seat = (uint32_t)rng_below(&rota->rng, rota->seat_count);
	} else if (w->file_order == FILES_SKEWED) {
		const struct distribution *d = &w->file_distribution;
		uint64_t shift = distribution_is_ranked(d) && d->centre > 0
					 ? (uint64_t)(d->centre * (w->file_count - 1))
					 : 0;

		rota->seat =
			(uint32_t)((skew_draw(&rota->skew, &rota->rng) + shift) % rota->seat_count);
	} else {
		do {
			if (++rota->seat >= rota->seat_count)
				start_round(rota);
		} while (rota->seats[rota->seat] == EMPTY_SEAT);
	}
	rota->turn_left = rota->seat_count > 1 ? w->ios_per_turn : NEVER;
}

void rota_begin_pass(struct rota *rota, uint64_t seed)
{
	const struct workload *w = rota->workload;

	rota->rng.state = seed;
	rota->unfinished = w->file_count;
	memset(rota->retired, 0, w->file_count * sizeof(bool));
	rota->seat_count = w->file_order == FILES_SEQUENTIAL ? 1
			   : w->file_order == FILES_SKEWED   ? w->file_count
							     : w->open_limit;
	for (uint32_t i = 0; i < rota->seat_count; i++)
		rota->seats[i] = i;
	rota->next_file = rota->seat_count;
	rota->seat = rota->seat_count - 1;
	rota_next_turn(rota);
}

void rota_retire(struct rota *rota)
{
	uint32_t *seat = &rota->seats[rota->seat];

	rota->retired[*seat] = true;
	if (!--rota->unfinished)
		return;
	if (rota->next_file < rota->workload->file_count)
		*seat = rota->next_file++;
	else if (rota->workload->file_order >= FILES_RANDOM)
		*seat = rota->seats[--rota->seat_count];
	else
		*seat = EMPTY_SEAT;
	rota_next_turn(rota);
}
