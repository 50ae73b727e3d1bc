/* Control groups, in the hierarchy that has the I/O controller. */
#ifndef BRIO_SYS_CGROUP_H
#define BRIO_SYS_CGROUP_H

#include "lib/error.h"
#include "lib/pool.h"

struct cgroup {
	const char *folder;
	bool is_v2;
};

/* Where a group of this name is or would be: under v1's blkio if that is mounted, or else v2. */
int cgroup_locate(struct pool *pool, const char *name, struct cgroup *group, struct error *err);

/* A group that exists already is no error. */
int cgroup_create(const struct cgroup *group, bool *created, struct error *err);

/* Fails if the kernel gives the group no weight to set. */
int cgroup_check_weight(const struct cgroup *group, struct error *err);
int cgroup_set_weight(const struct cgroup *group, unsigned weight, struct error *err);

/* Moves the calling thread in under v1, and its whole process under v2. */
int cgroup_join(const struct cgroup *group, struct error *err);

/* One that still has members at the deadline stays. */
void cgroup_remove(const struct cgroup *group, uint64_t deadline_ns);

#endif
