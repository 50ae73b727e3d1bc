/* What differs between the sides of a comparison, other than their figures. */
#ifndef BRIO_REPORT_RUNS_DIFFERENCES_H
#define BRIO_REPORT_RUNS_DIFFERENCES_H

#include "report/runs/comparison.h"

/* Each adds its notes. Both sides have runs. This one returns whether the machines differ. */
bool note_environments(struct pool *pool, struct comparison *comparison);
void note_options(struct pool *pool, struct comparison *comparison);

/* Fails if the side mixes different workloads under one name, whose median would mean nothing. */
int check_runs_alike(struct pool *pool, const struct side *side, const struct summary *summary,
		     struct error *err);

#endif
