/* Finds jobs that look different and do the same, because of options that have no effect on them.
 */
#ifndef BRIO_JOB_PARSE_NO_EFFECT_H
#define BRIO_JOB_PARSE_NO_EFFECT_H

#include "job/parse/script.h"

/*
 * If the scripts differ, but only in options without effect, returns a phrase about one of those:
 * "rwmixread, which has no effect unless the job both reads and writes". Otherwise NULL, also for
 * identical scripts. Both have been planned, with this pool.
 */
const char *difference_without_effect(struct pool *pool, const struct script *one,
				      const struct script *other);

/* Whether a trace takes the place of this option. */
bool trace_decides(const char *option);

#endif
