/* What brio knows of ioengine=rbd before it loads it. */
#include "engines/rbd/options.h"

static const struct choice formats[] = {
	{ "none", ENCRYPTION_NONE },
	{ "luks1", ENCRYPTION_LUKS1 },
	{ "luks2", ENCRYPTION_LUKS2 },
	{ 0 },
};

const struct engine_option rbd_options[] = {
	CEPH_OPTIONS(rbd_config),
	ENGINE_OPTION(rbd_config, "rbdname", TEXT, image, "The name of the RBD image"),
	ENGINE_OPTION(rbd_config, "rbd_encryption_format", CHOICE, encryption,
		      "The format of an encrypted image, whose data librbd is to decrypt",
		      .choices = formats),
	ENGINE_OPTION(rbd_config, "rbd_encryption_passphrase", SECRET, passphrase,
		      "The passphrase of an encrypted image"),
	{ 0 },
};

const struct ioengine rbd_stand_in = {
	.name = "rbd",
	.summary = "a block image in a Ceph cluster, through librbd",
	.packages = "librbd-dev (apt) or librbd-devel (dnf)",
	.options = rbd_options,
};
