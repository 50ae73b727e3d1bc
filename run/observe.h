/* Evidence for findings, which a worker gathers just outside its measured time. */
#ifndef BRIO_RUN_OBSERVE_H
#define BRIO_RUN_OBSERVE_H

#include "job/plan.h"
#include "sys/task.h"

/* What the job's block devices have seen. */
struct device_traffic {
	uint64_t requests, bytes;
	bool counts_flushes; /* a device with a write cache counts each as a write of no bytes */
};

/* It lives in the slot, so it holds no pointer. Of many files, an even sample is looked at. */
struct observation {
	bool complete;
	bool on_disk;	     /* every file is where the kernel's counters see its I/O */
	char memory_name[8]; /* "" unless some file is kept in memory */
	uint32_t memory_file;
	uint64_t file_system_block;
	uint64_t mapped_bytes, written_bytes; /* of the regions, before the job */
	uint64_t probed_bytes, dirty_bytes;   /* after it */
	struct task_counters task;	      /* as measuring began, and then how they grew */
	struct device_traffic traffic;	      /* likewise */
};

/* Before the ramp: the slow looks. */
void observe_files(const struct plan *plan, struct observation *observation);
/* As measuring starts, with I/O perhaps in flight: only quick looks. */
void observe_start(const struct plan *plan, struct observation *observation);
/* After the last I/O and end_fsync, before the files are closed. */
void observe_end(const struct plan *plan, struct observation *observation);

#endif
