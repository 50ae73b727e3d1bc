/* Runs requests side by side on kept connections, retries them, and times them out. */
#ifndef BRIO_ENGINES_HTTP_CLIENT_H
#define BRIO_ENGINES_HTTP_CLIENT_H

#include <poll.h>

#include "engines/http/request.h"

/* It belongs to one thread at a time. */
struct client {
	const struct http_config *config;
	const struct engine_params *params; /* to note replies with; NULL outside a job's queue */
	bool is_closing;		    /* as if every request's stop were set */
	VEC(struct request *) active;

	struct pool pool;
	CURLM *multi;
	struct credentials credentials;
	VEC(struct pollfd) sockets, ready;
	uint64_t curl_timer_ns, next_review_ns, last_review_ns;
	size_t next_endpoint;
	uint64_t jitter;
};

void client_init(struct client *client, const struct http_config *config,
		 const struct engine_params *params);
/* Its requests must have been freed. */
void client_free(struct client *client);

/* The request's done() is called from client_send() or client_wait(), and may start others. */
void request_start(struct request *request, const struct request_spec *spec);
/* Ends it, if it is active, with no call of done(). */
void request_cancel(struct request *request);

/* Sends what was started. */
void client_send(struct client *client);
/* Serves the connections once. It may return before the time is up with nothing done. */
void client_wait(struct client *client, uint64_t timeout_ns);
/* Returns when no request is active. */
void client_drain(struct client *client);

#endif
