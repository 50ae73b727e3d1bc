/* Refuses a study that cannot fit in memory. doc/limits.md gives the sums. */
#ifndef BRIO_STUDY_CAPACITY_H
#define BRIO_STUDY_CAPACITY_H

#include "study/study.h"

/* By default a thread maps 8 MiB of stack and up to 64 of heap, which ulimit -v counts. */
void capacity_shrink_threads(void);

/* Before it is planned: the plans and results of all its runs. */
int capacity_check_plans(const struct study *study, struct error *err);

/* After: what the jobs of each stage hold at once. */
int capacity_check_runs(const struct study *study, struct error *err);

#endif
