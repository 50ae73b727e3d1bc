/* The finding about repetitions that disagree. */
#ifndef BRIO_REPORT_RUNS_NOISE_H
#define BRIO_REPORT_RUNS_NOISE_H

#include "result/result.h"

/* Adds noisy-repetitions for each job, at each point of a sweep, whose IOPS vary too much. */
void find_noisy_repetitions(struct pool *pool, struct result *result);

#endif
