/* The headers of a request, with the credentials of each protocol, and their printing. */
#ifndef BRIO_ENGINES_HTTP_HEADERS_H
#define BRIO_ENGINES_HTTP_HEADERS_H

#include <curl/curl.h>

#include "engines/http/options.h"
#include "engines/http/signer.h"

#define MOST_HEADERS 16

struct request_spec;

/* What the requests of one client share. */
struct credentials {
	const struct http_config *config;
	struct signer signer;
	time_t second; /* which "time" spells */
	char time[17];
	char sse_key[48], sse_key_md5[28]; /* in base64 */
};

/* For CURLOPT_HTTPHEADER, with no allocation for each request. */
struct header_list {
	struct curl_slist links[MOST_HEADERS];
	struct buffer lines;
};

void credentials_init(struct credentials *credentials, const struct http_config *config);
struct curl_slist *headers_make(struct header_list *list, struct credentials *credentials,
				const struct request_spec *spec, const char *endpoint);

/* A CURLOPT_DEBUGFUNCTION for http_verbose, which takes the configuration. It hides secrets. */
int headers_trace(CURL *easy, curl_infotype type, char *data, size_t bytes, void *config);

#endif
