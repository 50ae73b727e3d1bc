/*
 * Samples the machine's load while the jobs run, as evidence for stalls, intervals and charts. It
 * also notes when brio itself was not running, and looks at jobs that have stopped completing I/O.
 */
#ifndef BRIO_RUN_SUPERVISOR_MONITOR_H
#define BRIO_RUN_SUPERVISOR_MONITOR_H

#include "run/findings/evidence.h"
#include "run/supervisor/disk_util.h"

struct load_sample {
	uint64_t time_ns;
	uint64_t overslept_ns; /* the supervisor's, so far */
	struct load_counters counters;
	struct disk_load {
		uint64_t busy_ms, ios;
	} * disks; /* in step with the run's */
};

struct monitor;

/* As I/O starts. */
struct monitor *monitor_begin(const struct run_state *run, const struct run_disks *disks);
uint64_t monitor_tick(struct monitor *monitor, uint64_t now_ns);
/* Takes the sample that closes the jobs' last spans. */
void monitor_end_stage(struct monitor *monitor);
/* The supervisor has just woken, and had asked to at this time. */
void monitor_note_waking(struct monitor *monitor, uint64_t due_ns);

/* The load on the job's disks and on the machine, from the samples nearest to a span of time. */
struct system_load monitor_load(const struct monitor *monitor, const struct job *job,
				uint64_t start_ns, uint64_t end_ns);
/* The same since "last", which becomes a sample of this moment. Zeroed, it is the job's start. */
struct system_load monitor_load_since(struct monitor *monitor, const struct job *job,
				      struct load_sample *last);
/* In no order, for a job that is at rest. */
pause_list monitor_pauses(const struct monitor *monitor, const struct job *job, struct pool *pool);

#endif
