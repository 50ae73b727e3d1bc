/*
 * What the kernel has counted for the calling job. Unlike a disk's counters, these are its own.
 *
 * The kernel sums usage only for one thread or for a whole process, so this adds up a thread's
 * helpers: those that it starts, and the kernel's io_uring workers and poller.
 */
#ifndef BRIO_SYS_TASK_H
#define BRIO_SYS_TASK_H

#include "lib/base.h"

enum helper_counter {
	HELPER_USER_NS,
	HELPER_SYSTEM_NS,
	HELPER_CONTEXT_SWITCHES,
	HELPER_MAJOR_FAULTS,
	HELPER_MINOR_FAULTS,
	HELPER_READ_BYTES,   /* from storage */
	HELPER_READS_HIDDEN, /* not 0 if that count could not be read */
	HELPER_COUNTERS
};

/* A thread starts its own helpers between the first two, and calls the third before it ends. */
void helpers_watch(void);
void helpers_started(void);
void helpers_unwatch(void);

/* Brings the counters of the calling thread's helpers up to date. */
void helpers_sample_own(void);
/* The same for every thread. An io_uring worker ends after 5 idle seconds: call it more often. */
void helpers_sample_all(void);

/* The sum over the calling thread's helpers, as last sampled. It never waits. */
uint64_t helpers_count(enum helper_counter counter);

/* The kernel names io_uring's threads by an id that a PID namespace hides. */
bool helpers_of_io_uring_are_visible(void);

struct task_counters {
	bool has_io, has_schedule;
	uint64_t storage_read_bytes;
	uint64_t runnable_ns; /* on a CPU, or waiting for one */
	uint64_t sleeps;      /* times that it gave up the CPU, as against being preempted */
};

/* Reads are counted over the process or, for a thread, over it and its helpers. */
struct task_counters task_counters_read(bool is_thread);

#endif
