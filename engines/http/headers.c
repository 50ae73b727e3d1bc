/* Each attempt at a request gets its headers anew, so that its signature is fresh. */
#include "engines/http/headers.h"

#include <errno.h>
#include <openssl/evp.h>
#include <string.h>

#include "engines/http/check.h"
#include "engines/http/request.h"

#define UNSIGNED_PAYLOAD "UNSIGNED-PAYLOAD"
#define SSE_PREFIX "x-amz-server-side-encryption-customer-"

void credentials_init(struct credentials *c, const struct http_config *config)
{
	unsigned char md5[16];

	*c = (struct credentials){ config,
				   { config->key_id, config->key, .region = config->region },
				   .second = 0 };
	if (!config->sse_key)
		return;
	if (!EVP_Digest(config->sse_key, SSE_KEY_BYTES, md5, NULL, EVP_md5(), NULL))
		fatal(ENOTSUP, "http_s3_sse_customer_key needs MD5, which this OpenSSL lacks");
	EVP_EncodeBlock((unsigned char *)c->sse_key, (const unsigned char *)config->sse_key,
			SSE_KEY_BYTES);
	EVP_EncodeBlock((unsigned char *)c->sse_key_md5, md5, sizeof(md5));
}

static const char *time_now(struct credentials *c)
{
	const time_t second = time(NULL);
	struct tm parts;

	if (second != c->second)
		strftime(c->time, sizeof(c->time), "%Y%m%dT%H%M%SZ", gmtime_r(&second, &parts));
	c->second = second;
	return c->time;
}

static void end_line(struct buffer *lines)
{
	buffer_add_bytes(lines, "", 1);
}

/* With no value, it removes a header that libcurl would send. */
static void add_line(struct buffer *lines, const char *name, const char *value)
{
	buffer_add(lines, name, *value ? ": " : ":", value);
	end_line(lines);
}

static void add_s3_lines(struct buffer *lines, struct credentials *c,
			 const struct request_spec *spec, const char *endpoint)
{
	const struct http_config *config = c->config;
	const bool encrypts = config->sse_key && spec->method != HTTP_DELETE && !spec->lists;
	const struct header all[] = {
		{ "host", endpoint },
		{ "x-amz-content-sha256", UNSIGNED_PAYLOAD },
		{ "x-amz-date", time_now(c) },
		{ "x-amz-security-token", config->key ? config->security_token : NULL },
		{ SSE_PREFIX "algorithm", encrypts ? config->sse_algorithm : NULL },
		{ SSE_PREFIX "key", encrypts ? c->sse_key : NULL },
		{ SSE_PREFIX "key-md5", encrypts ? c->sse_key_md5 : NULL },
		{ "x-amz-storage-class", spec->makes_object ? config->storage_class : NULL },
	};
	struct header sent[ARRAY_SIZE(all)];
	unsigned count = 0;

	for (size_t i = 0; i < ARRAY_SIZE(all); i++)
		if (all[i].value) {
			sent[count++] = all[i];
			add_line(lines, all[i].name, all[i].value);
		}
	if (!config->key)
		return;
	buffer_add(lines, "Authorization: ");
	signer_sign(&c->signer,
		    &(struct signed_request){ method_name(spec->method), spec->path,
					      spec->query ?: "", sent, count, UNSIGNED_PAYLOAD,
					      c->time },
		    lines);
	end_line(lines);
}

struct curl_slist *headers_make(struct header_list *list, struct credentials *c,
				const struct request_spec *spec, const char *endpoint)
{
	struct buffer *lines = &list->lines;
	struct curl_slist *link = list->links;

	buffer_clear(lines);
	add_line(lines, "Accept", "");
	if (method_has_body(spec->method))
		add_line(lines, "Expect", "");
	if (spec->method == HTTP_PROPFIND)
		add_line(lines, "Depth", "1");
	if (spec->range_bytes) {
		buffer_add(lines, "Range: bytes=");
		buffer_add_number(lines, spec->range_start);
		buffer_add(lines, "-");
		buffer_add_number(lines, spec->range_start + spec->range_bytes - 1);
		end_line(lines);
	}
	if (c->config->mode == MODE_S3)
		add_s3_lines(lines, c, spec, endpoint);
	if (c->config->mode == MODE_SWIFT && c->config->swift_token)
		add_line(lines, "X-Auth-Token", c->config->swift_token);
	for (size_t at = 0; at < lines->length; at += strlen(lines->text + at) + 1, link++)
		*link = (struct curl_slist){ lines->text + at, link + 1 };
	link[-1].next = NULL;
	return list->links;
}

static void trace_line(char direction, const char *line, size_t length)
{
	static const char *const secrets[] = { "authorization:", "x-amz-security-token:",
					       "x-auth-token:",	 "x-storage-token:",
					       "set-cookie:",	 (SSE_PREFIX "key") };
	const char *colon = memchr(line, ':', length);

	for (size_t i = 0; colon && i < ARRAY_SIZE(secrets); i++)
		if (length >= strlen(secrets[i]) &&
		    !strncasecmp(line, secrets[i], strlen(secrets[i]))) {
			print_text_line(stderr, "%c %.*s: (hidden)", direction, (int)(colon - line),
					line);
			return;
		}
	print_text_line(stderr, "%c %.*s", direction, (int)length, line);
}

/* A body is never shown, since an error from S3 can repeat the request's headers. */
int headers_trace(CURL *easy, curl_infotype type, char *data, size_t bytes, void *config)
{
	(void)easy;
	if ((type == CURLINFO_DATA_IN || type == CURLINFO_DATA_OUT) &&
	    ((const struct http_config *)config)->verbose > 1)
		print_text_line(stderr, "%c %zu bytes of data",
				type == CURLINFO_DATA_IN ? '<' : '>', bytes);
	for (size_t at = 0, end; type <= CURLINFO_HEADER_OUT && at < bytes; at = end + 1) {
		for (end = at; end < bytes && data[end] != '\r' && data[end] != '\n';)
			end++;
		if (end > at)
			trace_line("*<>"[type], data + at, end - at);
	}
	return 0;
}
