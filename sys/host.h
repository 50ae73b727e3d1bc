/* Facts about this machine. Text that cannot be learnt is "". */
#ifndef BRIO_SYS_HOST_H
#define BRIO_SYS_HOST_H

#include <sys/types.h>

#include "lib/pool.h"

/* In clock ticks, over all CPUs. */
struct cpu_times {
	uint64_t total, stolen;
};

struct cpu_times host_cpu_times(void);
const char *host_cpu_model(struct pool *pool);

struct mount {
	const char *point, *type, *source, *options;
};

/* False if no file system with this device number is mounted. */
bool host_find_mount(struct pool *pool, dev_t device, struct mount *mount);

#endif
