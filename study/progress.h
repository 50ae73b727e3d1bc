/* The progress bar of a study, with an estimate of the time left. */
#ifndef BRIO_STUDY_PROGRESS_H
#define BRIO_STUDY_PROGRESS_H

#include "study/study.h"

struct progress_bar {
	const struct study *study;
	struct study_progress progress;
	uint64_t start_ns, run_start_ns, next_estimate_ns;
	const struct variant *running; /* NULL during a step that is not reported */
	FILE *screen;		       /* NULL for no bar */
	int width;		       /* of the bar that is showing */
};

/* run_left_ns is what remains of the current run, or NEVER if that is unknown. */
void progress_bar_show(struct progress_bar *bar, uint64_t run_left_ns);

#endif
