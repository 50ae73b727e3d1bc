/* What the parts of the planner share. Private to job/. */
#ifndef BRIO_JOB_PLANNER_H
#define BRIO_JOB_PLANNER_H

#include "job/plan.h"
#include "lib/table.h"

/* Each use of a job's seed gets a stream of its own. */
enum seed_use {
	SEED_WORKLOAD,
	SEED_PAYLOAD,
	SEED_FILE_SIZES,
	SEED_START_DELAY,
};

struct planner {
	struct pool *pool;
	const struct plan_request *request;
	struct plan_set *set;
	struct table targets; /* by path: each as the layouts planned so far will leave it */
	bool removes_files;   /* some job so far does */

	/* The job in hand. */
	const struct section *section;
	const struct options *options;
	uint64_t seed;
	struct error *err;
};

/* Adds a warning about an option, with the place where it was set. */
void planner_warn(struct planner *planner, const char *option, const char *text);

/* The pattern of the job's I/O, without its files and budget (shape.c). */
int plan_shape(struct planner *planner, struct plan *plan);

/* The files' names (filenames.c). */
int plan_filenames(struct planner *planner, struct plan *plan);

/* Their regions and layout, and the budget (regions.c). */
int plan_regions(struct planner *planner, struct plan *plan);

/* What its writes carry (payload.c). */
void plan_payload(struct planner *planner, struct plan *plan);

#endif
