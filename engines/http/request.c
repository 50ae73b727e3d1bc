/* Sets a libcurl handle up, feeds it, and judges its reply. */
#include "engines/http/request.h"

#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "engines/http/xml.h"
#include "lib/clock.h"

/* libcurl allocates this for each request, and malloc() would map anything over 128 KiB. */
#define RECEIVE_BYTES (112 * KIB)
#define LONGEST_DOCUMENT (256 * MIB)

static bool is_success(unsigned status)
{
	return status / 100 == 2;
}

void request_fail(struct request *r, int code, const char *format, ...)
{
	va_list arguments;

	if (r->response.code)
		return;
	r->response.code = code;
	va_start(arguments, format);
	vsnprintf(r->cause, sizeof(r->cause), format, arguments);
	va_end(arguments);
	text_make_printable(r->cause);
}

/* libcurl ends each line with a line feed, at which the parsing of a number stops. */
static const char *after(const char *line, size_t length, const char *start)
{
	const size_t bytes = strlen(start);

	return length > bytes && (*line | 32) == *start && !strncasecmp(line, start, bytes)
		       ? line + bytes
		       : NULL;
}

static size_t take_header(char *line, size_t one, size_t length, void *request)
{
	struct request *r = request;
	struct response *response = &r->response;
	const char *value, *mark;

	(void)one;
	r->silent_ns = 0;
	if (after(line, length, "http/") && (mark = memchr(line, ' ', length))) {
		response->status = (unsigned)strtoul(mark, NULL, 10);
		response->first_byte_ns = monotonic_ns() - r->start_ns;
	} else if ((value = after(line, length, "content-length:"))) {
		if (response->status == 200)
			response->object_bytes = strtoull(value, NULL, 10);
	} else if ((value = after(line, length, "content-range:"))) {
		response->range_start = strtoull(value + strcspn(value, "0123456789\n"), NULL, 10);
		if ((mark = memchr(line, '/', length)) && mark[1] != '*')
			response->object_bytes = strtoull(mark + 1, NULL, 10);
	} else if (r->spec.method == HTTP_PUT && (value = after(line, length, "etag:"))) {
		value += strspn(value, " \t");
		buffer_add_bytes(&r->etag, value, strcspn(value, "\r\n"));
	}
	return length;
}

/* A 200 will do only if the range held the whole object. */
static void check_range(struct request *r)
{
	const struct response *response = &r->response;

	if (response->status == 206 && response->range_start != r->spec.range_start)
		request_fail(r, EPROTO, "HTTP 206, but for another range");
	else if (response->status != 206 &&
		 (r->spec.range_start || response->object_bytes > r->spec.range_bytes))
		request_fail(r, ENOTSUP, "HTTP %u: the server ignores Range", response->status);
}

static size_t take_body(char *data, size_t one, size_t bytes, void *request)
{
	struct request *r = request;
	const bool is_wanted = is_success(r->response.status);
	const bool is_data = is_wanted && r->spec.consume;
	const uint64_t most =
		is_data ? r->spec.range_bytes ?: r->spec.most_bytes : LONGEST_DOCUMENT;

	(void)one;
	r->silent_ns = 0;
	if (is_wanted && r->spec.range_bytes)
		check_range(r);
	if (most && r->response.received_bytes + bytes > most)
		request_fail(r, EMSGSIZE, "HTTP %u, but the body has more than %" PRIu64 " bytes",
			     r->response.status, most);
	if (r->response.code)
		return 0;
	if (is_data)
		r->spec.consume(r, data, r->response.received_bytes, bytes);
	else
		buffer_add_bytes(&r->body, data, bytes);
	r->response.received_bytes += bytes;
	return bytes;
}

static size_t give_body(char *data, size_t one, size_t room, void *request)
{
	struct request *r = request;
	const size_t bytes = min_u64(room, r->spec.body_bytes - r->sent_bytes);

	(void)one;
	r->silent_ns = 0;
	if (bytes)
		r->spec.produce(r, data, r->sent_bytes, bytes);
	r->sent_bytes += bytes;
	return bytes;
}

/* libcurl sends a request again if it finds that a kept connection was closed. */
static int rewind_body(void *request, curl_off_t offset, int origin)
{
	(void)origin;
	((struct request *)request)->sent_bytes = (uint64_t)offset;
	return CURL_SEEKFUNC_OK;
}

static void make_handle(struct request *r, const struct http_config *config)
{
	CURL *easy = r->easy = allocated(curl_easy_init());

	curl_easy_setopt(easy, CURLOPT_PRIVATE, r);
	curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
	curl_easy_setopt(easy, CURLOPT_PROXY, "");
	curl_easy_setopt(easy, CURLOPT_PATH_AS_IS, 1L);
	curl_easy_setopt(easy, CURLOPT_HTTP_VERSION, (long)CURL_HTTP_VERSION_1_1);
	curl_easy_setopt(easy, CURLOPT_BUFFERSIZE, (long)RECEIVE_BYTES);
	curl_easy_setopt(easy, CURLOPT_HEADERFUNCTION, take_header);
	curl_easy_setopt(easy, CURLOPT_HEADERDATA, r);
	curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, take_body);
	curl_easy_setopt(easy, CURLOPT_WRITEDATA, r);
	curl_easy_setopt(easy, CURLOPT_READFUNCTION, give_body);
	curl_easy_setopt(easy, CURLOPT_READDATA, r);
	curl_easy_setopt(easy, CURLOPT_SEEKFUNCTION, rewind_body);
	curl_easy_setopt(easy, CURLOPT_SEEKDATA, r);
	curl_easy_setopt(easy, CURLOPT_ERRORBUFFER, r->curl_words);
	if (config->https == HTTPS_INSECURE) {
		curl_easy_setopt(easy, CURLOPT_SSL_VERIFYPEER, 0L);
		curl_easy_setopt(easy, CURLOPT_SSL_VERIFYHOST, 0L);
	} else if (config->ca_file) {
		curl_easy_setopt(easy, CURLOPT_CAINFO, config->ca_file);
		curl_easy_setopt(easy, CURLOPT_CAPATH, NULL);
	}
	if (config->mode == MODE_WEBDAV && config->user) {
		curl_easy_setopt(easy, CURLOPT_USERNAME, config->user);
		curl_easy_setopt(easy, CURLOPT_PASSWORD, config->password ?: "");
	}
	if (config->verbose) {
		curl_easy_setopt(easy, CURLOPT_DEBUGFUNCTION, headers_trace);
		curl_easy_setopt(easy, CURLOPT_DEBUGDATA, config);
		curl_easy_setopt(easy, CURLOPT_VERBOSE, 1L);
	}
}

static void set_method(struct request *r, enum method method)
{
	curl_easy_setopt(r->easy, CURLOPT_HTTPGET, 1L);
	if (method == HTTP_HEAD)
		curl_easy_setopt(r->easy, CURLOPT_NOBODY, 1L);
	if (method_has_body(method))
		curl_easy_setopt(r->easy, CURLOPT_UPLOAD, 1L);
	curl_easy_setopt(r->easy, CURLOPT_CUSTOMREQUEST, method_name(method));
	r->easy_method = method;
}

void request_prepare(struct request *r, struct credentials *credentials, const char *endpoint)
{
	const struct request_spec *spec = &r->spec;

	if (!r->easy)
		make_handle(r, credentials->config);
	if (spec->method != r->easy_method)
		set_method(r, spec->method);
	if (method_has_body(spec->method))
		curl_easy_setopt(r->easy, CURLOPT_INFILESIZE_LARGE, (curl_off_t)spec->body_bytes);
	buffer_clear(&r->url);
	buffer_add(&r->url, credentials->config->https ? "https://" : "http://", endpoint,
		   spec->path, spec->query ? "?" : "", spec->query ?: "");
	curl_easy_setopt(r->easy, CURLOPT_URL, r->url.text);
	curl_easy_setopt(r->easy, CURLOPT_HTTPHEADER,
			 headers_make(&r->headers, credentials, spec, endpoint));
	buffer_clear(&r->body);
	buffer_clear(&r->etag);
	r->response = (struct response){ .object_bytes = NEVER, .range_start = NEVER };
	r->endpoint = endpoint;
	r->curl_words[0] = '\0';
	r->sent_bytes = r->silent_ns = 0;
	r->start_ns = monotonic_ns();
}

static int code_of_status(unsigned status)
{
	static const struct {
		unsigned status;
		int code;
	} codes[] = { { 401, EACCES }, { 403, EACCES },	 { 404, ENOENT }, { 405, ENOTSUP },
		      { 413, EFBIG },  { 416, ENODATA }, { 429, EBUSY },  { 501, ENOTSUP },
		      { 503, EBUSY },  { 507, ENOSPC } };

	for (size_t i = 0; i < ARRAY_SIZE(codes); i++)
		if (codes[i].status == status)
			return codes[i].code;
	return EIO;
}

void request_fail_by_status(struct request *r)
{
	struct buffer name = { 0 };
	const bool has_name = r->body.length && xml_find(&r->body, "Code", &name);

	request_fail(r, code_of_status(r->response.status), "HTTP %u%s%.64s", r->response.status,
		     has_name ? " " : "", has_name ? name.text : "");
	buffer_free(&name);
}

static int code_of_result(struct request *r, CURLcode result)
{
	long code = 0;

	switch (result) {
	case CURLE_COULDNT_RESOLVE_HOST:
		return EHOSTUNREACH;
	case CURLE_COULDNT_CONNECT:
		curl_easy_getinfo(r->easy, CURLINFO_OS_ERRNO, &code);
		return (int)code ?: ENOTCONN;
	case CURLE_OPERATION_TIMEDOUT:
		return ETIMEDOUT;
	case CURLE_OUT_OF_MEMORY:
		return ENOMEM;
	/* A body that is cut off says nothing about the object, so verify must not judge it. */
	case CURLE_PARTIAL_FILE:
	case CURLE_GOT_NOTHING:
	case CURLE_SEND_ERROR:
	case CURLE_RECV_ERROR:
		return ECONNRESET;
	default:
		return EPROTO;
	}
}

void request_conclude(struct request *r, CURLcode result)
{
	/* A server that refuses an upload may close the connection before it has read it all. */
	if (r->response.status >= 300)
		request_fail_by_status(r);
	else if (result || !is_success(r->response.status))
		request_fail(r, code_of_result(r, result), "%s: %s%s", r->endpoint,
			     *r->curl_words ? r->curl_words : curl_easy_strerror(result),
			     result == CURLE_SSL_CONNECT_ERROR
				     ? "; if the server takes plain HTTP, set https=off"
				     : "");
	else if (r->spec.range_bytes)
		check_range(r);
}

void request_free(struct request *r)
{
	curl_easy_cleanup(r->easy);
	buffer_free(&r->body);
	buffer_free(&r->etag);
	buffer_free(&r->url);
	buffer_free(&r->headers.lines);
}
