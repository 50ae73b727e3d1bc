/* A process's connection to one pool of a Ceph cluster. */
#ifndef BRIO_ENGINES_CEPH_CLUSTER_H
#define BRIO_ENGINES_CEPH_CLUSTER_H

#include <rados/librados.h>

#include "engines/ceph/options.h"

/* The libraries return the length of a transfer as an int. The core continues a longer one. */
#define CEPH_LONGEST_TRANSFER GIB

extern rados_ioctx_t ceph_pool;

int ceph_check(const struct ceph_config *config, struct engine_setup *setup, struct error *err);

/* "turned_off" names booleans of Ceph's configuration, and ends with NULL. */
int ceph_connect(const struct ceph_config *config, const char *const *turned_off,
		 struct error *err);
void ceph_disconnect(void);

/* An engine's explain(), for the errors that Ceph gives its own meaning. */
const char *ceph_explain(const void *config, int code);

/* Of an image or an object in the pool; "kind" tells the two apart. */
uint64_t ceph_identity(const char *kind, const char *name);

#endif
