/* What the parts of a worker share: the state of the loop, and the calls that wait in it. */
#ifndef BRIO_RUN_WORKER_LOOP_H
#define BRIO_RUN_WORKER_LOOP_H

#include "job/probe.h"
#include "lib/clock.h"
#include "run/arena.h"
#include "run/worker/hooks.h"
#include "workload/source.h"

/* What a form of the loop is compiled for. */
enum feature {
	QUEUED = 1 << 0, /* submit and reap, not execute */
	TIMED = 1 << 1,	 /* some latency is measured */
	HOOKS = 1 << 2,	 /* the general form: hooks, and operations that the engine lacks */
	SINGLY = 1 << 3, /* a queue is fed and reaped one I/O at a time, as it is by default */
	TREE = 1 << 4,	 /* the operations are on whole files */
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
	bool is_timed;	   /* that form reads the clock for each I/O */
	bool may_cycle;	   /* nothing but a hook on the times needs the general form */
	bool has_one_file;
	struct hooks hooks;
	struct op ops[SOURCE_BLOCK_OPS];

	const struct plan *plan;
	struct arena *arena; /* NULL under worker_run_aside() */
	const _Atomic uint32_t *outer_stop;
	struct pool pool;
	struct source *source;

	/* Each part defines its own state. From "verifier" on they are NULL unless the job needs
	 * them. */
	struct held_files *held;
	struct pacer *pacer;
	struct limits *limits;
	struct suspension *suspension;
	struct verifier *verifier;
	struct recorder *recorder;
	struct held_lock *locks;
	struct overlaps *overlaps;
	struct tree_job *tree;
	struct trim_ranges *trim_ranges;
	struct zone_queues *zone_queues;

	uint64_t call_bytes; /* the most that the engine moves in one call; 0 if it does not cut */
	uint64_t scheduled_ns; /* when its rate wants the next I/O to start; 0 without one */
	uint64_t alarm_ns;     /* the end of the ramp, and then of the run */
	uint64_t next_usage_ns;
	struct cpu_usage usage_at_start;
	struct rng priority_rng;
	bool paced, prioritizes, logs_ios; /* hooks that see each I/O */
	bool reads_own_writes; /* verify is reading back, which no rate or think time slows */
	bool ramping;
	bool counts_replies; /* false in layout and other work that is not measured */
	bool stopping;	     /* no more I/O is to be started */
	bool abandoned;	     /* the engine broke with I/O in flight, so the buffers must stay */
	bool renewal_due;    /* unlink_each_loop is to remove the files */
	bool full;	     /* fill_device has met the end of the space */
};

static inline void worker_stop(struct worker *w)
{
	w->stopping = true;
	w->slot->due_ns = 0;
}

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

#endif
