/* Joins the results of single jobs into what is reported: merged jobs, and groups. */
#ifndef BRIO_RESULT_MERGE_H
#define BRIO_RESULT_MERGE_H

#include "lib/pool.h"
#include "result/result.h"

struct member {
	struct job_result result;

	bool group_reporting;
	bool hidden; /* it has no entry, and no part in its group's totals */
};

/* Sets the jobs and groups of the result. The members are in order of their groups. */
void merge_members(struct pool *pool, const struct member *members, size_t count,
		   struct result *result);

/* One entry that stands for all of these, of which there is at least one. */
struct job_result merge_entries(struct pool *pool, const struct job_result *entries, size_t count);

#endif
