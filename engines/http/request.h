/* One request at a time on a kept libcurl handle: what to send, and what came back. */
#ifndef BRIO_ENGINES_HTTP_REQUEST_H
#define BRIO_ENGINES_HTTP_REQUEST_H

#include "engines/http/headers.h"

enum method {
	HTTP_GET,
	HTTP_HEAD,
	HTTP_DELETE,
	HTTP_PROPFIND,
	HTTP_MKCOL,
	HTTP_PUT,
	HTTP_POST
};

static inline const char *method_name(enum method method)
{
	return (const char *const[]){
		"GET", "HEAD", "DELETE", "PROPFIND", "MKCOL", "PUT", "POST"
	}[method];
}

static inline bool method_has_body(enum method method)
{
	return method >= HTTP_PUT;
}

struct request;

/* What it points to must last until done() is called. */
struct request_spec {
	enum method method;
	const char *path, *query; /* encoded; the query is sorted, or NULL */
	bool makes_object, lists;
	uint64_t range_start, range_bytes; /* no bytes for the whole object */
	uint64_t body_bytes;
	/* Gives a piece of the body. It may be asked for the same piece again. */
	void (*produce)(struct request *request, char *data, uint64_t offset, size_t bytes);
	/* Takes the body of a success, in order. Without it, the body goes to response.body. */
	void (*consume)(struct request *request, const char *data, uint64_t offset, size_t bytes);
	uint64_t most_bytes; /* a longer body is an error; 0 for no limit */
	void (*done)(struct request *request);
	const _Atomic uint32_t *stop; /* optional: ends it with ECANCELED */
	void *owner;
};

struct response {
	int code;	 /* an errno, or 0 for a success */
	unsigned status; /* 0 if there was no reply */
	uint64_t first_byte_ns;
	uint64_t received_bytes;
	uint64_t object_bytes; /* as the headers say; NEVER if they do not */
	uint64_t range_start;  /* the same */
};

/* It starts zeroed but for its client. */
struct request {
	struct client *client;
	struct request_spec spec;
	struct response response;
	struct buffer body, etag;	  /* of the response */
	char cause[CURL_ERROR_SIZE + 64]; /* of a failure */

	CURL *easy;
	enum method easy_method;
	struct header_list headers;
	struct buffer url;
	const char *endpoint;
	char curl_words[CURL_ERROR_SIZE];
	uint64_t sent_bytes, start_ns;
	uint64_t silent_ns; /* since the last byte in either direction */

	/* These belong to the client. */
	unsigned place, attempts;
	bool is_active;
	uint64_t retry_ns; /* 0 unless it waits to be sent again */
};

/* Readies the handle for one attempt. */
void request_prepare(struct request *request, struct credentials *credentials,
		     const char *endpoint);
/* Sets the response's code and the cause, once libcurl has ended the attempt. */
void request_conclude(struct request *request, CURLcode result);
/* Makes it a failure, unless it is one already. */
void request_fail(struct request *request, int code, const char *format, ...) PRINTF_LIKE(3, 4);
/* The same, in the words of the status and of the XML in the body. */
void request_fail_by_status(struct request *request);
void request_free(struct request *request);

#endif
