/* Evidence for findings, which a worker records in its slot. */
#ifndef BRIO_RUN_OBSERVE_H
#define BRIO_RUN_OBSERVE_H

#include <fcntl.h>

#include "job/plan.h"
#include "sys/extents.h"
#include "sys/storage.h"
#include "sys/task.h"

/* What the job's block devices have seen. */
struct device_traffic {
	uint64_t requests, bytes;
	bool counts_flushes; /* a device with a write cache counts each as a write of no bytes */
};

/* Why hipri has no effect. */
enum polling_obstacle {
	POLLING_NO_OBSTACLE,
	POLLING_BUFFERED,
	POLLING_NO_QUEUES,
	POLLING_SYNCHRONOUS,
};

/* It lives in the slot, so it holds no pointer. Of many files, an even sample is examined. */
struct observation {
	bool complete;
	unsigned backings;	 /* a mask of the enum backing_kind of its files */
	bool may_use_cache;	 /* it is buffered, or O_DIRECT may fall back on some file */
	bool reads_whole_blocks; /* even under O_DIRECT, since it caches the rest of a block */
	bool may_compress, ignores_syncs; /* on some file */
	struct backing memory, unknown;	  /* the first of each kind */
	uint32_t memory_file;
	enum polling_obstacle polling_obstacle;
	uint64_t file_system_block;
	uint64_t mapped_bytes;		    /* of what it is to read, before the job */
	struct extent_sums extents;	    /* of those */
	uint64_t probed_bytes, dirty_bytes; /* of the regions, after it */
	struct task_counters task;	    /* as measuring began, and then how they grew */
	struct device_traffic traffic;	    /* likewise */
};

struct verify_counters {
	uint64_t written_bytes, verified_bytes;
	uint64_t unsequenced_bytes, undigested_bytes;
	uint64_t unwritten_bytes; /* read, but left unchecked, since no job of the run wrote them */
	bool cut_short;		  /* it did not read all that it was to check */
	bool state_was_old, has_no_state;

	/* For other jobs. The counts in the state are set when the job has ended. */
	struct verify_state state;
	_Atomic uint64_t issued_writes;

	struct error state_error;
	struct failure_log failures;
};

/* Every file is where the kernel's counters see its I/O. */
static inline bool is_on_disk(const struct observation *observation)
{
	return observation->backings == 1U << BACKING_DISK;
}

/* It writes, and nothing makes sure that all of it has left the page cache by the end. */
static inline bool may_leave_dirty_pages(const struct plan *plan,
					 const struct observation *observation)
{
	const struct file_policy *file = &plan->file;
	const bool syncs = file->end_fsync || (file->end_syncfs && plan->workload.tree) ||
			   file->fsync_on_close || (file->open_flags & O_DSYNC);

	return plan_writes(plan) && observation->may_use_cache &&
	       (!syncs || observation->ignores_syncs);
}

/* Before the ramp: the slow queries, such as the extents of the files. */
void observe_files(const struct plan *plan, struct observation *observation);
/* As measuring starts, with I/O perhaps in flight: only the quick counters. */
void observe_start(const struct plan *plan, struct observation *observation);
/* After the last I/O and end_fsync, before the files are closed. */
void observe_end(const struct plan *plan, struct observation *observation);

#endif
