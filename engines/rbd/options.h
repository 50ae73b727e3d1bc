/* The options of ioengine=rbd, which brio and the shared object both hold. */
#ifndef BRIO_ENGINES_RBD_OPTIONS_H
#define BRIO_ENGINES_RBD_OPTIONS_H

#include "engines/ceph/options.h"

enum image_encryption {
	ENCRYPTION_NONE,
	ENCRYPTION_LUKS1,
	ENCRYPTION_LUKS2,
};

struct rbd_config {
	struct ceph_config ceph;
	const char *image, *passphrase;
	unsigned encryption;
	bool is_uncached; /* from direct= and sync= */
};

extern const struct engine_option rbd_options[];

#endif
