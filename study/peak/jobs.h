/* Between a search and job options: what the user's options leave open, and a point's options. */
#ifndef BRIO_STUDY_PEAK_JOBS_H
#define BRIO_STUDY_PEAK_JOBS_H

#include "job/parse/command.h"
#include "job/plan.h"
#include "study/peak/space.h"

/* The origin of the options that the search may change, or that it adds. */
#define PEAK_ORIGIN "peak"

/* Of a script with one job. NULL if it has none of these options, which spaces separate. */
const struct setting *peak_setting(const struct script *script, const char *names);
void peak_set(struct script *script, const char *name, const char *value);

/* The engines that take all the script's options. If it names one, that is the only one. */
struct peak_space peak_engines(const struct script *script);
/* The same, with all else that the job fixes. The plan is of that job. */
struct peak_space peak_space_of(const struct script *script, const struct plan *plan);

/* Adds the options that the point changes, and returns them as "ioengine=libaio iodepth=8". */
const char *peak_apply(struct script *script, const struct peak_space *space,
		       struct peak_point point);

/* The job as the text of a job file. A scratch file gets a name, and is removed after the run. */
const char *peak_job_file(const struct command *command, const struct script *script);
/* Fails if that text would not read back as the same job. */
int peak_check_job_file(const struct command *command, const struct script *script,
			struct error *err);

#endif
