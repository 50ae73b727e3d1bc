/* The options that ioengine=rbd and ioengine=rados share. */
#ifndef BRIO_ENGINES_CEPH_OPTIONS_H
#define BRIO_ENGINES_CEPH_OPTIONS_H

#include "ioengine.h"

struct ceph_config {
	const char *cluster, *pool, *client, *conf;
	bool busy_poll;
};

/* For a configuration whose member "ceph" is that. */
/* clang-format off */
#define CEPH_OPTIONS(config) \
	ENGINE_OPTION(config, "clustername", TEXT, ceph.cluster, \
		      "The name of the Ceph cluster, which selects /etc/ceph/NAME.conf"), \
	ENGINE_OPTION(config, "pool", TEXT, ceph.pool, \
		      "The Ceph pool that holds the image or the objects"), \
	ENGINE_OPTION(config, "clientname", TEXT, ceph.client, \
		      "The Ceph user, such as admin or client.admin"), \
	ENGINE_OPTION(config, "conf", TEXT, ceph.conf, \
		      "Ceph's configuration file, in place of $CEPH_CONF or the default"), \
	ENGINE_OPTION(config, "busy_poll", BOOLEAN, ceph.busy_poll, \
		      "Spin until an I/O completes, instead of sleeping")
/* clang-format on */

#endif
