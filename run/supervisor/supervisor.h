/*
 * The supervisor does no I/O on a target and never waits on a worker, so it can always report
 * and exit. Its parts:
 *
 *   supervisor.c  the schedule: layout, stages, stopping
 *   events.c      sleeping until something happens, and tending the jobs that it concerns
 *   launch.c       within a stage: wait_for and exitall
 *   cgroups.c     creating and removing cgroups
 *   task.c        starting and reaping processes and threads
 *   crash.c       a job that runs out of memory, or whose thread crashes
 *   monitor.c     samples and reports during the run
 *   disk_util.c   the figures of the disks
 *   timeline.c    each job's totals over time
 *   logs/         logs and intervals
 *   progress.c    the progress line
 *   watchdog.c      io_timeout
 *   trace_recovery.c     the trace of a job that was killed
 *   trigger.c     --trigger
 *   steady.c      steady state
 *   collect.c     slots -> result
 */
#ifndef BRIO_RUN_SUPERVISOR_SUPERVISOR_H
#define BRIO_RUN_SUPERVISOR_SUPERVISOR_H

#include "lib/minima.h"
#include "run/supervisor/idleness.h"
#include "run/supervisor/run.h"
#include "run/task.h"
#include "stats/sampler.h"
#include "sys/disks.h"
#include "sys/host.h"

/* Their slots follow the jobs'. */
enum {
	FILE_TASK_SLOT,
	LOG_PROCESS_SLOT,
	EXTRA_SLOTS
};

struct job {
	const struct plan *plan;
	struct slot *slot;
	struct task task;
	bool launched, is_set_up, ended;
	/* Kept in a job's first copy. */
	unsigned set_up_copies, ended_copies;
	struct job *waiters; /* the first of those in its stage */

	struct job *next_waiter, *next_process;
	enum exit_scope stopped_scope; /* the widest around it that exitall has stopped */
	uint64_t ended_ns;
	struct overdue_call overdue_call;
	bool is_stalled;
	struct steady_watch *steady; /* NULL if it has no such goal */

	uint64_t next_bw_sample_ns, next_iops_sample_ns; /* 0 until it is measuring */
	struct sampler bytes[DDIR_COUNT], ios[DDIR_COUNT];
	bool is_on_timeline;
	struct history *history; /* NULL until the timeline's grid has met it */
};

struct progress_state {
	uint64_t next_ns, last_ns;
	uint64_t bytes[DDIR_COUNT], ios[DDIR_COUNT];
	struct progress_line line;
};

struct made_cgroup {
	struct cgroup cgroup;
	bool kept;
	struct made_cgroup *previous;
};

struct supervisor {
	struct pool *pool;
	const struct plan_set *set;
	const struct run_request *request;
	struct arena *arena;
	struct pool shared; /* goes with the arena, or each later run would fork its mappings too */
	struct job *jobs;
	size_t job_count;
	struct job *stage, *stage_end; /* the jobs that are up now */
	struct {
		size_t unready, unended, unended_with_io;
	} left;		       /* how many of them */
	bool any_with_io;      /* in the stages so far; the others only burn CPU */
	struct task file_task; /* laying files out, or removing them */
	struct made_cgroup *made_cgroups;

	struct minima due_ns;  /* when each job is next tended */
	struct job *processes; /* the jobs whose processes are yet to be reaped */
	uint64_t next_reaping_ns;
	bool a_child_ended;

	int signal_fd;
	int signal; /* the first that asked for an end */
	uint64_t signal_ns;
	struct trigger trigger;
	bool output_stalled, all_stopped, has_watchdog;
	bool has_lost_thread;
	bool reader_left; /* of the pipe that the report is to go to */
	bool giving_up;	  /* on workers that have not stopped */

	uint64_t start_ns;
	uint64_t next_status_ns;
	size_t jobs_on_timeline;
	uint64_t next_timeline_ns, timeline_step_ns; /* while there are any */
	struct progress_state progress;
	struct run_series *series;
	disk_list disks;
	struct disk_watch *disk_watches; /* in step with them */
	uint64_t next_kernel_sample_ns;
	uint64_t io_start_ns;
	struct cpu_times cpu_times_at_start;
	struct idle_profiler *idle_profiler;
};

/*
 * Sleeps until there is news, a signal or something due, and handles that. No step of it goes
 * through all the jobs: a job is tended when its slot has news, or at the time that it last asked
 * for.
 */
void await_event(struct supervisor *s, uint64_t deadline_ns);
void tend_due_jobs(struct supervisor *s);
void job_tend_soon(struct supervisor *s, const struct job *job);

void supervisor_stop_all(struct supervisor *s);
/* Starts those of the stage's jobs that wait for none. */
void stage_begin(struct supervisor *s, unsigned stage);
/* For a job of the stage: starts it if it may start, and acts on how far it has come. */
void job_advance(struct supervisor *s, struct job *job);
void job_end(struct supervisor *s, struct job *job);

int cgroups_create(struct supervisor *s, struct error *err);
void cgroups_remove(const struct supervisor *s);

void monitor_begin(struct supervisor *s);
/* A "tick" does what is due for the run and a "tend" for one job. Each returns when it is next
 * needed. */
uint64_t monitor_tick(struct supervisor *s, uint64_t now_ns);
uint64_t monitor_tend(struct job *job, uint64_t now_ns);
/* Reports on the run so far. */
void print_status(struct supervisor *s);
/* Takes the last sample, if the job all but finished its window. */
void monitor_job_ended(struct job *job);

void timeline_note_state(struct supervisor *s, struct job *job);
uint64_t timeline_tick(struct supervisor *s, uint64_t now_ns);
/* The last point holds the totals of the result, which are this job's alone. */
timeline timeline_of(struct pool *pool, const struct job *job, const struct job_result *result,
		     unsigned ddir);

void traces_prepare_recovery(struct supervisor *s);
/* Once every job has ended or been given up. */
void traces_recover(struct supervisor *s);

void disk_util_prepare(struct supervisor *s);
/* Keeps track of the counters that wrap. */
void disk_util_sample(const struct supervisor *s);
void collect_disks(const struct supervisor *s, struct pool *pool, struct result *result);

void watchdog_prepare(struct supervisor *s);
uint64_t watchdog_tend(struct supervisor *s, struct job *job, uint64_t now_ns);

void steady_prepare(struct supervisor *s);
uint64_t steady_tend(const struct job *job, uint64_t now_ns);
const struct steady_result *steady_result_of(const struct job *job);

/* Starts the log process, which creates the log files. They must be closed even if this fails. */
int series_open(struct supervisor *s, struct error *err);
bool series_are_opening(const struct supervisor *s);
void series_abandon_opening(struct supervisor *s);
int series_check_opened(const struct supervisor *s, struct error *err);
void series_job_launched(const struct supervisor *s, const struct job *job);
uint64_t series_tick(struct supervisor *s, uint64_t now_ns);
uint64_t series_tend(struct supervisor *s, const struct job *job, uint64_t now_ns);
/* Sends rows to the log process. Returns a descriptor to wait on if some are left, and otherwise
 * -1. */
int series_send(struct supervisor *s);
/* A child has ended, which may be the log process. */
void series_reap(struct supervisor *s);
void series_job_ended(struct supervisor *s, const struct job *job);
/* No more rows will come. */
void series_finish(struct supervisor *s);
bool series_are_written(const struct supervisor *s);
/* A log that could not be written fails its job, or the run. */
void series_close(struct supervisor *s, struct run_outcome *outcome);

void progress_tick(struct supervisor *s, uint64_t now_ns);
/* NEVER if it cannot be told. */
uint64_t job_time_left_ns(const struct job *job, uint64_t now_ns);

void collect_result(const struct supervisor *s, struct pool *pool, struct result *result);
/* The same for the jobs of the current stage alone. */
void collect_stage(const struct supervisor *s, struct pool *pool, struct result *result);
void collect_environment(const struct supervisor *s, struct pool *pool, struct result *result);

#endif
