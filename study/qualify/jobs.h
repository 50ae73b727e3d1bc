/* The jobs of a qualification. Each is a study of one run, with a pool of its own. */
#ifndef BRIO_STUDY_QUALIFY_JOBS_H
#define BRIO_STUDY_QUALIFY_JOBS_H

#include "result/qualification.h"
#include "study/study.h"

struct qualify_job {
	const struct pts_cycle *cycle; /* NULL for preconditioning */
	struct pts_cell cell;
};

#define PRECONDITIONING ((struct qualify_job){ NULL, { PTS_PRECONDITION_BLOCK_BYTES, 0, false } })

/* The depth of each thread. It is lowered so that no more is in flight than the range holds. */
unsigned qualify_job_depth(const struct qualification *q, struct qualify_job job);

/*
 * Plans it on these bytes from the start of the path, with the command's own job options. Call
 * study_close() afterwards, whether or not this succeeded.
 */
int qualify_job_plan(struct pool *pool, const struct command *command, const char *path,
		     const struct qualification *q, struct qualify_job job, uint64_t range_bytes,
		     struct study *study, struct error *err);

struct pts_measurement qualify_job_measurement(const struct result *result);

#endif
