/* What differs between the sides of a comparison, other than their figures. */
#ifndef BRIO_REPORT_RUNS_DIFFERENCES_H
#define BRIO_REPORT_RUNS_DIFFERENCES_H

#include "report/runs/comparison.h"

/* Each adds its notes. Both sides have runs. This one returns whether the machines differ. */
bool note_environments(struct pool *pool, struct comparison *comparison);
void note_options(struct pool *pool, struct comparison *comparison);

#endif
