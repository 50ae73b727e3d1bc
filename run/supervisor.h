/*
 * The supervisor does no I/O on a target and never waits on a worker, so it can always report
 * and exit. Its parts:
 *
 *   supervisor.c  the schedule: layout, stages, signals, stopping
 *   order.c       within a stage: wait_for and exitall
 *   cgroups.c     creating and removing cgroups
 *   task.c        starting and reaping processes and threads
 *   crash.c       a job that runs out of memory, or whose thread crashes
 *   monitor.c     samples and reports during the run
 *   timeline.c    each job's totals over time
 *   logs/         logs and intervals
 *   progress.c    the progress line
 *   stalls.c    io_timeout
 *   salvage.c   the trace of a job that was killed
 *   trigger.c     --trigger
 *   steady.c      steady state
 *   collect.c     slots -> result
 */
#ifndef BRIO_RUN_SUPERVISOR_H
#define BRIO_RUN_SUPERVISOR_H

#include <pthread.h>

#include "run/arena.h"
#include "run/idleness.h"
#include "run/run.h"
#include "stats/sampler.h"
#include "sys/disks.h"
#include "sys/host.h"

/* A process or thread that runs body(argument), and then marks its slot done. */
struct task {
	void (*body)(void *argument);
	void *argument;
	struct arena *arena;
	struct slot *slot;
	const char *name; /* of its job, or NULL */
	bool is_thread;
	bool is_lost;	       /* a thread that cannot go on, and must not be joined */
	bool may_be_abandoned; /* and has no use for standard output or error */
	bool alive;
	int killed_by; /* a signal, or 0 */
	pid_t pid;
	pthread_t thread;
};

struct job {
	const struct plan *plan;
	struct slot *slot;
	struct task task;
	bool launched, ended;
	unsigned ended_copies;	       /* kept in a job's first copy */
	enum exit_scope stopped_scope; /* the widest around it that exitall has stopped */
	uint64_t ended_ns;
	uint64_t suspect_ns,
		second_look_ns; /* when an overdue I/O began, and when it will be judged */
	bool is_stalled;
	struct steady_watch *steady; /* NULL if it has no such goal */

	uint64_t next_bw_sample_ns, next_iops_sample_ns; /* 0 until it is measuring */
	struct sampler bytes[DDIR_COUNT], ios[DDIR_COUNT];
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
	struct job *jobs;
	size_t job_count;
	struct job *stage, *stage_end; /* the jobs that are up now */
	struct task chore;	       /* laying files out, or removing them */
	struct made_cgroup *made_cgroups;

	int signal_fd;
	int signal; /* the first that asked for an end */
	uint64_t signal_ns;
	struct trigger trigger;
	bool output_stalled, all_stopped, watches_stalls;
	bool has_lost_thread;
	bool reader_left; /* of the pipe that the report is to go to */
	bool giving_up;	  /* on workers that have not stopped */

	uint64_t start_ns;
	uint64_t next_status_ns;
	uint64_t next_timeline_ns, timeline_step_ns; /* the step is 0 while no job is measuring */
	struct progress_state progress;
	struct run_series *series;
	struct disk_list disks;
	uint64_t io_start_ns;
	struct cpu_times cpu_times_at_start;
	struct idle_profiler *idle_profiler;
};

/* On failure the slot holds the error, and the task is not alive. */
void task_start(struct task *task);
/* Reaps the task if it has ended. One that did not record that it finished has failed. */
void task_poll(struct task *task, bool a_child_ended);
/* The pid of a process that has ended and is not yet reaped, or 0. */
pid_t task_next_ended(void);
/* Returns false for a thread, which cannot be killed. */
bool task_kill(struct task *task);
/* For the task itself. The first is a fatal_handler, and does not return. */
void task_give_up(void *context, const struct error *err);
void task_catch_crashes(struct task *task);

void supervisor_stop_all(struct supervisor *s);
/* Starts the stage's jobs that may start, and acts on those that have ended. */
void stage_advance(struct supervisor *s);
void job_end(struct supervisor *s, struct job *job);

int cgroups_create(struct supervisor *s, struct error *err);
void cgroups_remove(const struct supervisor *s);

void monitor_begin(struct supervisor *s);
/* Does what is due, and returns when it is next needed. */
uint64_t monitor_tick(struct supervisor *s, uint64_t now_ns);
/* Reports on the run so far. */
void print_status(struct supervisor *s);
/* Takes the last sample, if the job all but finished its window. */
void monitor_job_ended(struct job *job);

/* Returns when it is next needed. */
uint64_t timeline_tick(struct supervisor *s, uint64_t now_ns);
/* The last point holds the totals of the result, which are this job's alone. */
timeline timeline_of(struct pool *pool, const struct job *job, const struct job_result *result,
		     unsigned ddir);

void salvage_prepare(struct supervisor *s);
/* Once every job has ended or been given up. */
void salvage_traces(struct supervisor *s);

void stalls_prepare(struct supervisor *s);
/* Returns when it is next needed. */
uint64_t stalls_tick(struct supervisor *s, uint64_t now_ns);

void steady_prepare(struct supervisor *s);
/* Returns when it is next needed. */
uint64_t steady_tick(struct supervisor *s, uint64_t now_ns);
const struct steady_result *steady_result_of(const struct job *job);

/* Creates the log files. */
int series_open(struct supervisor *s, struct error *err);
/* Returns when it is next needed. */
uint64_t series_tick(struct supervisor *s, uint64_t now_ns);
void series_job_ended(struct supervisor *s, const struct job *job);
/* Has the writers finish, and returns whether they all have. */
bool series_finish(struct supervisor *s);
/* A log that could not be written fails its job, or the run. */
void series_close(struct supervisor *s, struct run_outcome *outcome);

void progress_tick(struct supervisor *s, uint64_t now_ns);
/* NEVER if it cannot be told. */
uint64_t job_time_left_ns(const struct job *job, uint64_t now_ns);

void collect_result(const struct supervisor *s, struct pool *pool, struct result *result);
void collect_environment(const struct supervisor *s, struct pool *pool, struct result *result);

#endif
