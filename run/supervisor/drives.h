/* The logs of the NVMe drives under a run's targets, from before its first job and after its last.
 */
#ifndef BRIO_RUN_SUPERVISOR_DRIVES_H
#define BRIO_RUN_SUPERVISOR_DRIVES_H

#include "result/result.h"
#include "run/supervisor/run_state.h"
#include "sys/drive_health.h"

enum drive_moment {
	BEFORE_JOBS,
	AFTER_JOBS,
	DRIVE_MOMENTS
};

/* It lies in shared memory, for the task to fill. */
struct drive_reading {
	dev_t device;
	_Atomic enum {
		READING_UNANSWERED,
		READING_REFUSED, /* as it is for a user other than root */
		READING_DONE
	} state;
	struct drive_logs logs;
};

struct drive {
	const char *job, *name; /* the first job on it, and that job's namespace */
	const char *folder;	/* in sysfs, of the controller or the subsystem */
	struct drive_reading *readings;
};

struct run_drives {
	VEC(struct drive) list;
	struct task task; /* it sends the commands, since a drive may never answer */
};

/* It looks only at sysfs. */
void drives_find(struct run_drives *drives, struct run_state *run);

/* Starts the task, unless the drive gave nothing before the jobs. */
void drive_start_reading(struct run_drives *drives, const struct run_state *run,
			 const struct drive *drive, enum drive_moment moment);

/* Adds brio.drives and their findings. */
void collect_drives(const struct run_drives *drives, struct pool *pool, struct result *result);

#endif
