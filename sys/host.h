/* Facts about this machine. Text that cannot be learnt is "". */
#ifndef BRIO_SYS_HOST_H
#define BRIO_SYS_HOST_H

#include "lib/error.h"
#include "lib/pool.h"

/* In clock ticks, over all CPUs. */
struct cpu_times {
	uint64_t total, stolen;
};

struct cpu_times host_cpu_times(void);
const char *host_cpu_model(struct pool *pool);

struct memory_ceiling {
	uint64_t bytes;
	const char *source; /* completes "the 4 GiB that ..." */
};

/* What all the processes of a run may keep in memory, and what each one may map. */
struct memory_ceiling host_resident_ceiling(void);
struct memory_ceiling host_address_ceiling(void);
/* The lower of the two, for memory that one process holds. */
struct memory_ceiling host_memory_ceiling(void);

/* Fails with "would need about N MiB...". The caller puts the subject before that. */
int memory_check(uint64_t bytes, struct memory_ceiling ceiling, struct error *err);

#endif
