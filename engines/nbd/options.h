/* The options of ioengine=nbd, which brio and the shared object both hold. */
#ifndef BRIO_ENGINES_NBD_OPTIONS_H
#define BRIO_ENGINES_NBD_OPTIONS_H

#include "ioengine.h"

struct nbd_config {
	const char *uri;
};

extern const struct engine_option nbd_options[];

#endif
