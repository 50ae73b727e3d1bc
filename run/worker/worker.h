/*
 * A worker runs one plan. Its parts:
 *
 *   worker.c    its life: set-up, start, ramp, end
 *   process.c   its CPUs, priorities, cgroup and user, and its commands
 *   loop.c      the hot loop
 *   files.c     opening, flushing and closing files
 *   locks.c     taking turns with the other jobs on a file
 *   fill_device.c      running out of space on purpose
 *   pace.c      rates, think time, and every wait
 *   limits.c    least rates, greatest latency, the latency target
 *   suspension.c  Ctrl-Z
 *   io_errors.c  short transfers and errors
 *   traces.h    recording and replaying
 *   verify/     verify
 *   priorities.h  the priority of each command
 */
#ifndef BRIO_RUN_WORKER_WORKER_H
#define BRIO_RUN_WORKER_WORKER_H

#include "job/plan.h"
#include "lib/clock.h"
#include "run/arena.h"
#include "run/worker/priorities.h"
#include "run/worker/traces.h"
#include "run/worker/verify/verifier.h"

struct worker_file {
	int fd;
	uint32_t users;	  /* the worker while it holds the file, and each I/O in flight */
	uint32_t held_at; /* its place in the list of held files */
	bool held;
	bool used;	     /* in this pass */
	uint32_t locked_ios; /* the I/Os in flight that the file's lock is held for */
	bool locked_alone;
};

struct pacer {
	/* An I/O waits for both of its direction's schedules. All are in 2^-32 ns. */
	struct schedule {
		uint128 due, step; /* the step is 0 without a rate */
	} by_bytes[DDIR_COUNT], by_ios[DDIR_COUNT];
	uint64_t scheduled_ns; /* of the I/O that is about to be issued */
	struct rng rng;
	uint64_t ios_to_think, next_think_ns;
	uint64_t flow_turns; /* the I/Os that this job may start before it looks at its flow */
};

struct limits {
	uint64_t cycle_start_ns, cycle_end_ns;
	uint64_t bytes[DDIR_COUNT], ios[DDIR_COUNT]; /* as the cycle began */
	bool settling;
	bool suspended; /* no cycle ends while the job pauses, or reads back */
	uint64_t window_end_ns, window_ios, window_misses;
	unsigned good_depth, bad_depth;
	unsigned missed_windows; /* at a depth of 1 */
};

struct suspension {
	uint64_t checked_ns, continued_ns; /* the latest check, and the SIGCONT that it knew of */
};

struct worker {
	/* Copies of what the loop uses, so that it follows no pointer to reach them. */
	struct ioengine engine;
	struct queue_policy policy;
	struct measure_policy measure;
	void *queue;
	struct slot *slot;
	struct clock clock;
	uint64_t now_ns; /* the latest reading */

	struct io_u_pool io_us;
	struct worker_file *files;
	struct io_u **batch; /* filled, and not yet submitted */
	struct io_u **reaped;
	unsigned batched, in_flight;
	unsigned features; /* which form of the loop runs */
	struct op ops[SOURCE_BLOCK_OPS];

	const struct plan *plan;
	struct arena *arena; /* NULL in a run aside */
	const _Atomic uint32_t *outer_stop;
	struct pool pool;
	struct source *source;
	struct pacer pacer;
	struct limits limits;
	struct suspension suspension;
	struct verifier verifier;
	struct recorder *recorder; /* NULL unless it is recording */
	uint64_t replay_start_ns;
	uint64_t call_bytes; /* the most that the engine moves in one call; 0 if it does not cut */
	bool paced, verifies, serializes;
	bool prioritizes;
	struct rng priority_rng;
	bool logs_ios; /* the logs need to see each I/O */
	bool ramping;
	bool stopping;	   /* no more I/O is to be started */
	bool abandoned;	   /* the engine broke with I/O in flight, so the buffers must stay */
	uint64_t alarm_ns; /* the end of the ramp, and then of the run */
	uint64_t next_usage_ns;
	struct cpu_usage usage_at_start;
	uint32_t *held; /* a list of held_files files */
	uint32_t held_files, eviction_hand;
	struct file_lock *locks;   /* NULL unless the job takes them */
	struct overlaps *overlaps; /* NULL unless it serializes */
	bool renewal_due;
	bool full; /* fill_device has met the end of the space */
};

/* The whole life of a job, in its own process or thread. */
void worker_main(const struct plan *plan, struct arena *arena);

/* Runs a plan here and now, unmeasured. It stops and fails with the given slot. */
void worker_run_aside(const struct plan *plan, struct slot *slot);

/* Handles whatever is due. Returns false when the job is to stop. */
bool worker_attend(struct worker *w);

/* To be asked once after each block of operations in the ramp, which it counts. */
bool worker_ramp_is_over(struct worker *w);
void worker_end_ramp(struct worker *w);
void worker_fail(struct worker *w, const struct error *err);

/* Issues operations until the job ends, and waits for those in flight. */
void loop_run(struct worker *w);

/* Submits the batch, and collects at least one completion unless the deadline comes first. */
void loop_reap_until(struct worker *w, uint64_t deadline_ns);
void loop_drain(struct worker *w);

/* Returns false, with the job failed, if the file cannot be opened. */
bool file_hold(struct worker *w, uint32_t file);
/* It is closed when its last I/O is done. */
void file_release(struct worker *w, uint32_t file);
void file_close(struct worker *w, uint32_t file);
void file_invalidate(struct worker *w, uint32_t file);
/* Writes the file back and empties the cache of it, so that reads must go to the device. */
void file_evict(struct worker *w, uint32_t file);
/* An fsync that is not one of the measured operations. */
void file_flush(struct worker *w, uint32_t file);
/* The flushes that end a pass. */
void files_flush(struct worker *w);
void files_release_all(struct worker *w);
/* For unlink_each_loop: removes the files, unless the last pass is still being read back. */
void files_renew(struct worker *w);

/* Waits for the operation's turn on its file. Returns false if the job is to stop instead. */
bool lock_take(struct worker *w, const struct op *op);
void lock_put(struct worker *w, uint32_t file);
/* For I/O that will never complete. */
void locks_abandon(struct worker *w);

/* Whether this error is the end that fill_device waits for. If so, the loop stops. */
bool full_ends_job(struct worker *w, int code);
bool full_ends_io(struct worker *w, const struct io_u *io_u);
/* Once that has stopped the loop: verifies what was written. */
void full_read_back(struct worker *w);

/* Starts the schedule afresh from now. */
void pace_begin(struct worker *w);
/* The direction of a mix that should give way, because the other is due sooner. */
unsigned pace_veto(struct worker *w);
/* Returns false if the wait ended early, for something that is due. */
bool pace_before(struct worker *w, const struct op *op);
void pace_after(struct worker *w);
void pace_account(struct worker *w, const struct io_u *io_u, uint64_t done_ns);
void pace_finish(struct worker *w);
/* Returns early only if the job is to stop. */
void pace_pause_until(struct worker *w, uint64_t until_ns);

/* Moves the schedule on. */
void pace_postpone(struct worker *w, uint64_t ns);
/* The same, but only as far as the job is behind. */
void pace_excuse(struct worker *w, uint64_t ns);

void limits_begin(struct worker *w);
/* Returns when it is next needed. */
uint64_t limits_attend(struct worker *w);
/* This much time is not to count against the least rates. */
void limits_excuse(struct worker *w, uint64_t ns);
/* Ends a pause, and excuses this much of it. */
void limits_resume(struct worker *w, uint64_t excused_ns);
void limits_count(struct worker *w, const struct io_u *io_u, uint64_t latency_ns);
/* As the ramp ends: a search that is unfinished goes back to the best depth that it knows. */
void limits_end_search(struct worker *w);

/* Forgets the suspensions so far. */
void suspension_begin(struct worker *w);
/* The periodic check, which was due at this time. */
void suspension_check(struct worker *w, uint64_t was_due_ns);
/* Whether the job was suspended during this I/O, which then counts as untimed. */
COLD bool suspension_excludes(struct worker *w, uint64_t start_ns, uint64_t done_ns);

enum outcome {
	IO_COMPLETE,
	IO_RESUBMITTED,
	IO_FAILED,
};

/* For an I/O whose result is not its length: continues it, or applies the error policy. */
enum outcome io_settle(struct worker *w, struct io_u *io_u);

/* Counts an error that the job may pass over, or else ends the job with it. */
void worker_error(struct worker *w, enum error_class kind, const struct error *err);

#endif
