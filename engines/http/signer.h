/* Signs requests to S3 with AWS Signature Version 4. */
#ifndef BRIO_ENGINES_HTTP_SIGNER_H
#define BRIO_ENGINES_HTTP_SIGNER_H

#include <openssl/types.h>

#include "engines/http/buffer.h"

struct header {
	const char *name, *value;
};

/* All in canonical form: encoded, with the query and the lower-case headers sorted by name. */
struct signed_request {
	const char *method, *path, *query;
	const struct header *headers;
	unsigned header_count;
	const char *payload_hash;
	const char *time; /* as in 20130524T000000Z */
};

/* It starts zeroed but for the first three. */
struct signer {
	const char *key_id, *key, *region;
	char day[9]; /* for which the HMAC has its key */
	EVP_MAC_CTX *hmac;
	EVP_MD *sha256;
	struct buffer names, text;
};

/* Appends the value of the Authorization header. */
void signer_sign(struct signer *signer, const struct signed_request *request, struct buffer *out);
void signer_free(struct signer *signer);

#endif
