/* Which of a job's files has its turn. At most open_limit of them are in play at once. */
#ifndef BRIO_WORKLOAD_FILE_PICKER_H
#define BRIO_WORKLOAD_FILE_PICKER_H

#include "lib/pool.h"
#include "lib/random.h"
#include "workload/skew.h"

struct rota {
	const struct workload *workload;
	uint32_t *seats; /* the files in play */
	bool *retired;	 /* by file, in this pass */
	uint32_t seat_count;
	uint32_t seat;	    /* whose turn it is */
	uint32_t next_file; /* the first that has had no seat in this pass */
	uint32_t unfinished;
	uint64_t turn_left; /* I/Os */
	struct rng rng;
	struct skew skew;
};

void rota_init(struct rota *rota, const struct workload *workload, struct pool *pool);
void rota_begin_pass(struct rota *rota, uint64_t seed);

/* Moves on, when turn_left has run out. */
void rota_next_turn(struct rota *rota);

/* The current file is finished for this pass. If any is not, another has the turn. */
void rota_retire(struct rota *rota);

static inline bool rota_has_in_play(const struct rota *rota, uint32_t file)
{
	return file < rota->next_file && !rota->retired[file];
}

static inline uint32_t rota_file(const struct rota *rota)
{
	return rota->seats[rota->seat];
}

#endif
