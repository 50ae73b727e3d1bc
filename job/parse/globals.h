/* Keeps the list of global settings short, so that a job's cost does not grow with its place. */
#ifndef BRIO_JOB_PARSE_GLOBALS_H
#define BRIO_JOB_PARSE_GLOBALS_H

#include "options.h"

/* Removes those that later ones leave with no effect on any job, whatever else the job sets. */
void globals_drop_overridden(setting_list *globals);

#endif
