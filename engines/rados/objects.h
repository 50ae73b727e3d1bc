/* The objects of a Ceph pool as a job's files. An object's name is the file's path. */
#ifndef BRIO_ENGINES_RADOS_OBJECTS_H
#define BRIO_ENGINES_RADOS_OBJECTS_H

#include "engines/ceph/cluster.h"

#define OBJECT_TOO_LARGE                                                                           \
	"an object must fit in the cluster's osd_max_object_size, by default 128 MiB; raise nrfiles, or lower size"

extern const struct target_ops rados_target;

/* Starts a read, a write or a trim. Returns 0 or -errno. */
int object_start(const struct io_u *io_u, rados_completion_t done);
/* Once it is complete: the bytes moved, or -errno. */
int64_t object_result(const struct io_u *io_u, rados_completion_t done);

#endif
