/* What the kernel has counted for the calling job. Unlike a disk's counters, these are its own. */
#ifndef BRIO_SYS_TASK_H
#define BRIO_SYS_TASK_H

#include "lib/base.h"

struct task_counters {
	bool has_io, has_schedule;
	uint64_t storage_read_bytes;
	uint64_t runnable_ns; /* on a CPU, or waiting for one */
	uint64_t sleeps;      /* times that it gave up the CPU, as against being preempted */
};

/* Reads are counted over the process or, for a thread, over it and its helpers. */
struct task_counters task_counters_read(bool is_thread);

#endif
