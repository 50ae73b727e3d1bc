/* The settings of a qualification, and where they depart from the method. */
#ifndef BRIO_STUDY_QUALIFY_SETUP_H
#define BRIO_STUDY_QUALIFY_SETUP_H

#include "job/parse/command.h"
#include "job/plan.h"
#include "study/qualify/drive.h"

/* From the flags and the job options. Fails on any that the method or the drive cannot take. */
int qualify_set_up(struct pool *pool, const struct command *command, const struct test_drive *drive,
		   struct qualification *q, struct error *err);

/* "plan" is that of any of its jobs. */
void qualify_list_departures(struct pool *pool, const struct test_drive *drive,
			     const struct plan *plan, struct qualification *q);

#endif
