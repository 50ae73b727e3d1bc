/*
 * The one piece of memory that the supervisor and the workers share, whether those are processes
 * or threads. Each worker has a slot.
 */
#ifndef BRIO_RUN_ARENA_H
#define BRIO_RUN_ARENA_H

#include <stdatomic.h>

#include "run/disk_util.h"
#include "run/flow.h"
#include "run/in_flight.h"
#include "run/log_ring.h"
#include "run/observe.h"
#include "stats/counters.h"

/* A job goes through these from first to last. */
enum job_state {
	JOB_PENDING,
	JOB_READY, /* set up, and waiting for the rest of its stage */
	JOB_DELAYED,
	JOB_RAMPING,
	JOB_RUNNING,
	JOB_FINISHING, /* measuring is over */
	JOB_DONE,      /* it recorded that it finished; until then it has failed */
};

/* Whole lines of write_iolog. It is shared, so that they outlive a worker that is killed. */
struct trace_buffer {
	_Atomic size_t used;
	_Atomic bool is_being_written; /* or a write has failed */
	char lines[256 * KIB];
};

struct slot {
	/* When the loop next checks for a stop. The supervisor zeroes it to force a check. */
	_Atomic uint64_t due_ns;
	_Atomic uint32_t stop;
	_Atomic uint32_t state;
	_Atomic uint32_t held; /* under wait_for: until all the job's copies are ready */

	/* The end of the ramp or the run. The supervisor zeroes due_ns then. */
	_Atomic uint64_t alarm_ns;
	/* Set before the states RUNNING and FINISHING. */
	_Atomic uint64_t start_ns, end_ns;
	_Atomic uint64_t began_ns; /* its first I/O, in a ramp or not */
	_Atomic uint64_t start_epoch_ms;
	_Atomic uint64_t job_start_ms; /* the same moment on the clock of job_start_clock_id */
	_Atomic uint64_t read_back_ns; /* the part of the measured time in which it only verified */
	_Atomic uint64_t unmeasured_ns;	   /* and that in which it laid out its tree again */
	_Atomic uint64_t laid_out_entries; /* of its tree: those that layout made or removed */
	_Atomic int pid;
	_Atomic unsigned open_files;
	_Atomic unsigned latency_depth; /* where the search for latency_target stands */
	_Atomic bool failed;
	_Atomic uint64_t total_errors; /* those that continue_on_error let pass */
	_Atomic int first_error;
	_Atomic unsigned locks_claimed; /* held or waited for */
	_Atomic bool used_cpu_clock, used_general_loop;

	/* These are the worker's own until its job is at rest. */
	uint64_t huge_buffer_bytes;
	char engine_features[128];
	uint64_t unmeasured_flushes; /* end_fsync and the like */

	struct error error; /* what ended the job or, if nothing did, the first that it let pass */

	struct observation observation;

	/*
	 * The supervisor reads these as they change. Each is an aligned word with one writer, so a
	 * reading is at worst an I/O behind, and the loop pays for no atomic access.
	 */
	struct counters counters CACHE_ALIGNED;
	struct verify_counters verify;

	struct log_tap logs;
	struct trace_buffer *trace_buffer; /* NULL without write_iolog */
	struct in_flight_table *in_flight; /* NULL without io_timeout */
	struct flow_member flow_member;
	struct disk_spans disk_spans;
};

/* For lockfile (run/worker/locks.c). All zeros is free. */
struct file_lock {
	struct lock_word {
		_Atomic uint32_t takers, sleepers, changes;
	} gate, holders;
	_Atomic bool is_orphaned; /* a job that uses the file died with a claim on a lock */
};

struct arena {
	size_t bytes;
	int wake_fd;			 /* an eventfd that the supervisor watches */
	_Atomic uint32_t stages_started; /* workers wait for this to pass their stage */
	_Atomic uint32_t interrupted;	 /* by a signal, which also stops what is not measured */
	/* The supervisor is late once the first has passed, and was last late at the second. */
	_Atomic uint64_t supervisor_due_ns, supervisor_late_ns;
	size_t slot_count;
	_Atomic uint64_t *news; /* after the slots: a bit for each */
	_Atomic uint64_t
		*ramp_bytes;	 /* then, by ramp_leader: what has been issued towards ramp_size */
	struct file_lock *locks; /* after that */
	struct slot slots[];
};

int arena_create(struct arena **arena, size_t slot_count, size_t lock_count, struct error *err);
void arena_destroy(struct arena *arena);

/* Wakes the supervisor, and has it look at this slot. */
void slot_post_news(struct arena *arena, struct slot *slot);
/* The first slot from this one on that has news, which it then has no more; or slot_count. */
size_t arena_take_news(struct arena *arena, size_t from);

/* For a worker: publishes what it has written so far, as news. */
void slot_set_state(struct arena *arena, struct slot *slot, enum job_state state);

/* Records why the job ends. The first cause stands. */
void slot_fail(struct slot *slot, const struct error *err);

/* Ends the job's waits, and has it finish what is in flight and report. */
void slot_stop(struct slot *slot);

#endif
