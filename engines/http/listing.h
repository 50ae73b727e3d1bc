/* Lists a folder: page by page on S3, and with PROPFIND on WebDAV. */
#ifndef BRIO_ENGINES_HTTP_LISTING_H
#define BRIO_ENGINES_HTTP_LISTING_H

#include "engines/http/queue.h"

/* Who hears of the names. An operation that only measures has none. */
struct listing {
	const char *prefix;
	void (*found)(void *context, const char *name, bool is_folder);
	void *context;
};

/* The operation has its path. It fails with ENOTSUP if the server cannot list. */
void listing_start(struct operation *operation);
/* Forgets what listings have learnt of the server. */
void listing_reset(void);

#endif
