/* The options of ioengine=http, which brio and the shared object both hold. */
#ifndef BRIO_ENGINES_HTTP_OPTIONS_H
#define BRIO_ENGINES_HTTP_OPTIONS_H

#include "ioengine.h"

enum https {
	HTTPS_OFF,
	HTTPS_ON,
	HTTPS_INSECURE
};
enum http_mode {
	MODE_WEBDAV,
	MODE_S3,
	MODE_SWIFT
};
enum object_mode {
	OBJECTS_BY_BLOCK,
	OBJECTS_BY_RANGE
};

struct http_config {
	const char *host, *user, *password, *ca_file, *swift_token;
	const char *key, *key_id, *region, *security_token, *storage_class;
	const char *sse_key, *sse_algorithm;
	unsigned https, mode, object_mode;
	uint64_t verbose, part_bytes, parallel_parts;

	/* The check sets these. */
	text_list endpoints;
	uint64_t block_bytes; /* 0 if the job's blocks differ in size */
	uint64_t silence_ns;  /* after which a request fails */
};

extern const struct engine_option http_options[];

#endif
