/* The options of ioengine=rados, which brio and the shared object both hold. */
#ifndef BRIO_ENGINES_RADOS_OPTIONS_H
#define BRIO_ENGINES_RADOS_OPTIONS_H

#include "engines/ceph/options.h"

struct rados_config {
	struct ceph_config ceph;
	bool touches;
};

extern const struct engine_option rados_options[];

#endif
