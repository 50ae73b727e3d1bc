/* Turns a drive's health before and after a run into figures and findings. */
#ifndef BRIO_RUN_FINDINGS_DRIVE_H
#define BRIO_RUN_FINDINGS_DRIVE_H

#include "run/findings/findings.h"
#include "sys/drive_health.h"

/* Fills in all but the job and the device, which the findings take from it. */
void judge_drive(struct finder *finder, const struct drive_health *start,
		 const struct drive_health *end, struct drive_result *drive);

/* Records that the checks of this drive did not run. */
void skip_drive(struct finder *finder, const struct drive_result *drive);

#endif
