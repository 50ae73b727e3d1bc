/* Finds a tree's entries by listing its directories, which brings no file into the caches. */
#ifndef BRIO_RUN_WORKER_TREE_SCAN_H
#define BRIO_RUN_WORKER_TREE_SCAN_H

#include "run/worker/loop.h"

/* Replaces the populations with what the job's share holds. It may make the leaves that it lacks.
 */
int tree_scan(struct worker *w, bool makes_leaves, struct error *err);

/* Removes the entries of the job's leaves, and then each of its directories that is empty. */
int tree_remove(const struct plan *plan, struct error *err);

#endif
