/* NUMA nodes. The functions exist only if HAVE_NUMA. A list of nodes is "all", or like "0,2-3". */
#ifndef BRIO_SYS_NUMA_H
#define BRIO_SYS_NUMA_H

#include <sched.h>

#include "lib/error.h"

#define MOST_NODES 1024

enum numa_mode {
	NODES_DEFAULT,
	NODES_PREFER,
	NODES_BIND,
	NODES_INTERLEAVE,
	NODES_LOCAL,
};

struct numa_policy {
	enum numa_mode mode;
	unsigned long nodes[MOST_NODES / (8 * sizeof(unsigned long))];
};

/* Adds the nodes' CPUs to the set. */
int nodes_find_cpus(const char *list, cpu_set_t *cpus, struct error *err);

int nodes_make_policy(enum numa_mode mode, const char *list, struct numa_policy *policy,
		      struct error *err);

/* For the calling thread, and those that it starts. */
int nodes_apply_policy(const struct numa_policy *policy, struct error *err);

#endif
