/*
 * The supervisor does no I/O on a target and never waits on a worker, so it can always report and
 * exit. Only supervisor.c, events.c and collect.c include this: a part sees its own state and the
 * run_state. A part's "tick" acts for the run and its "tend" for one job. Each returns when it is
 * next needed.
 */
#ifndef BRIO_RUN_SUPERVISOR_SUPERVISOR_H
#define BRIO_RUN_SUPERVISOR_SUPERVISOR_H

#include "run/supervisor/cgroups.h"
#include "run/supervisor/disk_util.h"
#include "run/supervisor/drives.h"
#include "run/supervisor/heat_map.h"
#include "run/supervisor/idleness.h"
#include "run/supervisor/launch.h"
#include "run/supervisor/progress.h"
#include "run/supervisor/timeline.h"
#include "run/supervisor/watchdog.h"

struct supervisor {
	struct run_state run;
	const struct run_request *request;

	struct launcher launcher;
	struct watchdog watchdog;
	struct timeline_grid timeline;
	struct progress_state progress;
	struct run_disks disks;
	struct run_drives drives;
	struct trigger trigger;
	struct run_series series;
	cgroup_list cgroups;
	struct idle_profiler *idle_profiler;

	int signal_fd;
	int signal; /* the first that asked for an end */
	uint64_t signal_ns;
	bool reader_left; /* of the pipe that the report is to go to */
	bool giving_up;	  /* on workers that have not stopped */
	uint64_t start_ns, next_status_ns, next_kernel_sample_ns;
	struct cpu_times cpu_times_at_start;
};

/*
 * Sleeps until there is news, a signal or something due, and handles that. It tends only the jobs
 * whose slots have news, or whose time has come.
 */
void await_event(struct supervisor *s, uint64_t deadline_ns);
void tend_due_jobs(struct supervisor *s);
/* As I/O starts. */
void ticks_begin(struct supervisor *s);

/* For all the jobs of the run, or for those of one stage. */
void collect_result(const struct supervisor *s, const struct job *jobs, size_t count,
		    struct pool *pool, struct result *result);

#endif
