/* What the kernel shows of the machine's load, and of why one task waits. */
#ifndef BRIO_SYS_LOAD_H
#define BRIO_SYS_LOAD_H

#include "lib/text.h"
#include "sys/host.h"

/* A figure that the kernel does not show is NEVER. */
struct load_counters {
	uint64_t io_pressure_ns; /* in which some task waited for I/O */
	uint64_t throttled_ns;	 /* by the CPU limits of this process's cgroups */
	uint64_t dirty_bytes, writeback_bytes;
	struct cpu_times cpu_times;
};

/* The cpu.stat files of this process's cgroup and of its ancestors, where they count throttling. */
text_list load_cpu_cgroups(struct pool *pool);
struct load_counters load_read(const text_list *cpu_cgroups);

/* Each text is "" if there is none, or if the kernel does not show it. */
struct task_wait {
	char function[64]; /* of the kernel, in which the task sleeps */
	char limit[192];   /* the first limit of its cgroups on I/O or, without one, on CPU time */
};

void task_wait_read(int task, struct task_wait *wait);

#endif
