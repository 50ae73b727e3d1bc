/* Refuses a study that cannot fit in memory. doc/limits.md gives the sums. */
#ifndef BRIO_STUDY_CAPACITY_H
#define BRIO_STUDY_CAPACITY_H

#include "study/study.h"

/* By default a thread maps 8 MiB of stack and up to 64 of heap, which ulimit -v counts. */
void capacity_shrink_threads(void);

/* Ends the program with a refusal if the pool grows past half of the ceiling. */
void capacity_limit_pool(struct pool *pool, struct memory_ceiling ceiling);

/* Before planning: checks the numbers of jobs and files, times the number of runs. */
int capacity_check_counts(const struct study *study, struct error *err);

/* Checks the buffers, logs and statistics that the jobs of each stage hold at once. */
int capacity_check_runs(const struct study *study, struct error *err);

#endif
