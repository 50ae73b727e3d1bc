/*
 * What hosts tell each other so that each can check the others' writes. All of it travels as
 * hexadecimal numbers with a checksum. A reader refuses text from a build that has other fields.
 */
#ifndef BRIO_JOB_OUTLINE_H
#define BRIO_JOB_OUTLINE_H

#include "job/plan.h"

/*
 * A job's outline is the part of its plan that verify needs of another job: when it runs, its
 * workload, the format of its blocks, and its state. It has no paths and no trace.
 */
const char *outline_text(struct pool *pool, const struct plan *plan);
/* A pattern's bytes are those of a job in "own" that has the same, or else NULL. */
int outline_read(struct pool *pool, const char *text, const struct plan_set *own, struct plan *plan,
		 struct error *err);

const char *state_text(struct pool *pool, const struct verify_state *state);
int state_read(const char *text, struct verify_state *state, struct error *err);

/* Bytes that a job uses in one of its files. Ranges of two hosts can meet if their keys are equal.
 */
struct keyed_range {
	uint64_t key;
	uint64_t storage; /* the file's certain key */
	uint64_t start, end;
	uint32_t job, file, stage;
};

typedef VEC(struct keyed_range) range_list;

const char *ranges_text(struct pool *pool, const range_list *ranges);
int ranges_read(struct pool *pool, const char *text, range_list *ranges, struct error *err);

#endif
