/* What brio knows of ioengine=nbd before it loads it. */
#include "engines/nbd/options.h"

const struct engine_option nbd_options[] = {
	ENGINE_OPTION(nbd_config, "uri", TEXT, uri,
		      "The NBD export, as in nbd://HOST:PORT/NAME or nbd+unix:///?socket=PATH"),
	{ 0 },
};

const struct ioengine nbd_stand_in = {
	.name = "nbd",
	.summary = "an export of an NBD server, through libnbd",
	.packages = "libnbd-dev (apt) or libnbd-devel (dnf)",
	.options = nbd_options,
};
