/* Runs the search of brio peak, as a study of one run for each trial. */
#ifndef BRIO_STUDY_PEAK_RUN_H
#define BRIO_STUDY_PEAK_RUN_H

#include "report/runs/rule.h"
#include "study/study.h"

/*
 * In place of study_run(), for a planned and checked study of one job. That study is replaced by
 * the final run's, whose result tells of the search. On failure nothing is to be reported, and
 * study->last says whether a signal was the cause.
 */
int peak_run(struct study *study, rule_list rules, const struct run_request *request,
	     struct error *err);

#endif
