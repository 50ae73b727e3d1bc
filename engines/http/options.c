/* What brio knows of ioengine=http before it loads it. */
#include "engines/http/options.h"

#define OPTION(...) ENGINE_OPTION(http_config, __VA_ARGS__)

const struct engine_option http_options[] = {
	OPTION("http_host", TEXT, host,
	       "The server, as HOST or HOST:PORT. Several, separated by commas, take requests in turn",
	       .fallback = "localhost"),
	OPTION("https", CHOICE, https, "Whether to use TLS; insecure accepts any certificate",
	       .fallback = "off",
	       CHOICES({ "off", HTTPS_OFF }, { "on", HTTPS_ON }, { "insecure", HTTPS_INSECURE })),
	OPTION("http_ca_file", TEXT, ca_file,
	       "A PEM file of the certificates to trust, in place of the system's",
	       .variable = "AWS_CA_BUNDLE", .ours = true),
	OPTION("http_mode", CHOICE, mode, "The server's protocol", .fallback = "webdav",
	       CHOICES({ "webdav", MODE_WEBDAV }, { "s3", MODE_S3 }, { "swift", MODE_SWIFT })),
	OPTION("http_object_mode", CHOICE, object_mode,
	       "Whether each block is an object, or a range of one object", .fallback = "block",
	       CHOICES({ "block", OBJECTS_BY_BLOCK }, { "range", OBJECTS_BY_RANGE })),
	OPTION("http_user", TEXT, user, "The user, for WebDAV's basic authentication"),
	OPTION("http_pass", SECRET, password,
	       "The password of http_user, for WebDAV's basic authentication"),
	OPTION("http_swift_auth_token", SECRET, swift_token, "The token that Swift is sent"),
	OPTION("http_s3_keyid", TEXT, key_id, "The ID of the S3 access key",
	       .variable = "AWS_ACCESS_KEY_ID"),
	OPTION("http_s3_key", SECRET, key, "The secret of the S3 access key",
	       .variable = "AWS_SECRET_ACCESS_KEY"),
	OPTION("http_s3_security_token", SECRET, security_token,
	       "The session token of a temporary S3 key", .variable = "AWS_SESSION_TOKEN"),
	OPTION("http_s3_region", TEXT, region, "The region for which S3 requests are signed",
	       .fallback = "us-east-1", .variable = "AWS_REGION"),
	OPTION("http_s3_storage_class", TEXT, storage_class, "The storage class of new S3 objects",
	       .fallback = "STANDARD"),
	OPTION("http_s3_sse_customer_key", SECRET, sse_key,
	       "A key of 32 characters, with which the server encrypts the objects (SSE-C)"),
	OPTION("http_s3_sse_customer_algorithm", TEXT, sse_algorithm,
	       "The cipher for http_s3_sse_customer_key", .fallback = "AES256"),
	OPTION("http_s3_part_size", NUMBER, part_bytes,
	       "A whole S3 object that is larger than this is uploaded in parts of this size",
	       .fallback = "16m", .min = 5 * MIB, .max = 5 * GIB, .ours = true),
	OPTION("http_s3_parallel_parts", NUMBER, parallel_parts,
	       "How many parts of one object are uploaded at once", .fallback = "4", .min = 1,
	       .max = 256, .ours = true),
	OPTION("http_verbose", NUMBER, verbose,
	       "1 prints connections and headers on stderr, and 2 also the size of each piece of data",
	       .fallback = "0", .max = 2),
	{ 0 },
};

const struct ioengine http_stand_in = {
	.name = "http",
	.summary = "objects on an S3, WebDAV or Swift server, through libcurl",
	.packages =
		"libcurl4-openssl-dev, libssl-dev and libexpat1-dev (apt) or libcurl-devel, openssl-devel and expat-devel (dnf)",
	.options = http_options,
};
