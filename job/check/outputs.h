/* Keeps reports, logs and traces from overwriting a file that the run uses. */
#ifndef BRIO_JOB_CHECK_OUTPUTS_H
#define BRIO_JOB_CHECK_OUTPUTS_H

#include "job/parse/script.h"
#include "job/plan.h"

/* Enters a file in the set's other_files or traces. */
void plan_protect(struct pool *pool, struct table *table, const struct plan *plan,
		  const struct target *target);
/* The same by its path, which may be NULL. */
void plan_protect_path(struct pool *pool, struct table *table, const struct plan *plan,
		       const char *path);

/*
 * Fails if writing a report or log to this path would destroy a job file, target, pattern or
 * trace, or a file that is in use as storage.
 */
int plans_check_output(const struct plan_set *set, const struct script *script, const char *path,
		       struct error *err);

/* The same, but for the traces. */
int plans_check_overwrite(const struct plan_set *set, const struct script *script, const char *path,
			  struct error *err);

/* Checks the paths that jobs write beside their targets: buffers, states and commands' output. */
int plans_check_side_files(const struct plan_set *set, const struct script *script, bool readonly,
			   struct error *err);

#endif
