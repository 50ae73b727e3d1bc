/* What a run's result says to the search. */
#ifndef BRIO_STUDY_PEAK_MEASURE_H
#define BRIO_STUDY_PEAK_MEASURE_H

#include "job/plan.h"
#include "report/runs/rule.h"
#include "study/peak/limit.h"

/* Fills in the trial's rate and its excess. */
void peak_measure(struct pool *pool, const struct result *result, rule_list rules,
		  struct peak_trial *trial);

/* Why the machine did not run this point, or NULL if it did, or if the run met a real error. */
const char *peak_refusal(const struct result *result, struct peak_point point);

/* The plan is of the run's first job. */
struct peak_evidence peak_evidence_of(const struct result *result, const struct plan *plan);

#endif
