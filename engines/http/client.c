/* The event loop, on libcurl's socket interface, which visits only the connections that are ready.
 */
#include "engines/http/client.h"

#include <errno.h>
#include <limits.h>
#include <unistd.h>

#include "lib/clock.h"
#include "lib/random.h"

#define MOST_ATTEMPTS 10
#define FIRST_BACKOFF_NS (20 * NS_PER_MS)
#define LONGEST_BACKOFF_NS NS_PER_SEC
/* How often it looks for a stop and for silence. */
#define REVIEW_NS (50 * NS_PER_MS)

static int watch_socket(CURL *easy, curl_socket_t fd, int what, void *client, void *unused)
{
	struct client *c = client;
	size_t at = 0;

	(void)easy;
	(void)unused;
	while (at < c->sockets.count && c->sockets.items[at].fd != fd)
		at++;
	if (at == c->sockets.count)
		vec_push(&c->pool, &c->sockets)->fd = fd;
	if (what == CURL_POLL_REMOVE)
		c->sockets.items[at] = c->sockets.items[--c->sockets.count];
	else
		c->sockets.items[at].events = (short)((what & CURL_POLL_IN ? POLLIN : 0) |
						      (what & CURL_POLL_OUT ? POLLOUT : 0));
	return 0;
}

static int set_timer(CURLM *multi, long ms, void *client)
{
	(void)multi;
	((struct client *)client)->curl_timer_ns = ms < 0 ? NEVER
						   : ms ? monotonic_ns() + (uint64_t)ms * NS_PER_MS
							: 0;
	return 0;
}

void client_init(struct client *c, const struct http_config *config,
		 const struct engine_params *params)
{
	*c = (struct client){ config,
			      params,
			      .multi = allocated(curl_multi_init()),
			      .curl_timer_ns = NEVER,
			      .last_review_ns = monotonic_ns(),
			      .next_endpoint = (size_t)getpid() % config->endpoints.count,
			      .jitter = derive_seed(monotonic_ns(), (uint64_t)getpid()) };
	credentials_init(&c->credentials, config);
	curl_multi_setopt(c->multi, CURLMOPT_SOCKETFUNCTION, watch_socket);
	curl_multi_setopt(c->multi, CURLMOPT_SOCKETDATA, c);
	curl_multi_setopt(c->multi, CURLMOPT_TIMERFUNCTION, set_timer);
	curl_multi_setopt(c->multi, CURLMOPT_TIMERDATA, c);
	/* Left alone, libcurl closes idle connections whenever few requests are active. */
	curl_multi_setopt(c->multi, CURLMOPT_MAXCONNECTS, (long)INT_MAX);
}

void client_free(struct client *c)
{
	curl_multi_cleanup(c->multi);
	signer_free(&c->credentials.signer);
	pool_free(&c->pool);
}

static void must_work(CURLMcode result)
{
	if (result)
		fatal(result == CURLM_OUT_OF_MEMORY ? ENOMEM : EIO, curl_multi_strerror(result));
}

static void attempt(struct client *c, struct request *r)
{
	request_prepare(r, &c->credentials, c->config->endpoints.items[c->next_endpoint]);
	if (++c->next_endpoint == c->config->endpoints.count)
		c->next_endpoint = 0;
	r->attempts++;
	r->retry_ns = 0;
	must_work(curl_multi_add_handle(c->multi, r->easy));
	c->curl_timer_ns = 0;
}

void request_start(struct request *r, const struct request_spec *spec)
{
	struct client *c = r->client;

	r->spec = *spec;
	r->attempts = 0;
	r->is_active = true;
	r->place = (unsigned)c->active.count;
	*vec_push(&c->pool, &c->active) = r;
	attempt(c, r);
}

void request_cancel(struct request *r)
{
	struct client *c = r->client;

	if (!r->is_active)
		return;
	if (!r->retry_ns)
		curl_multi_remove_handle(c->multi, r->easy);
	r->is_active = false;
	c->active.items[r->place] = c->active.items[--c->active.count];
	c->active.items[r->place]->place = r->place;
}

static void finish(struct request *r)
{
	request_cancel(r);
	if (r->spec.done)
		r->spec.done(r);
}

/* The wait is drawn from the upper half of a limit that doubles. */
static void retry_later(struct client *c, struct request *r)
{
	const uint64_t half =
		min_u64(FIRST_BACKOFF_NS << (r->attempts - 1), LONGEST_BACKOFF_NS) / 2;

	curl_multi_remove_handle(c->multi, r->easy);
	r->retry_ns = monotonic_ns() + half + scale_below(mix64(c->jitter += GOLDEN_STEP), half);
	c->next_review_ns = min_u64(c->next_review_ns, r->retry_ns);
}

static void take_replies(struct client *c)
{
	const CURLMsg *message;
	int left;

	while ((message = curl_multi_info_read(c->multi, &left))) {
		struct request *r;
		struct reply reply;
		char *owner;

		curl_easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, &owner);
		r = (struct request *)(void *)owner;
		request_conclude(r, message->data.result);
		reply = (struct reply){ r->response.status, r->response.first_byte_ns,
					(r->response.status == 503 || r->response.status == 429) &&
						r->attempts < MOST_ATTEMPTS };
		if (c->params && reply.status)
			c->params->note_reply(c->params->core, &reply);
		if (reply.is_retried)
			retry_later(c, r);
		else
			finish(r);
	}
}

static void act(struct client *c, curl_socket_t fd, int events)
{
	int running;

	must_work(curl_multi_socket_action(c->multi, fd, events, &running));
}

void client_send(struct client *c)
{
	while (!c->curl_timer_ns) {
		c->curl_timer_ns = NEVER;
		act(c, CURL_SOCKET_TIMEOUT, 0);
		take_replies(c);
	}
}

/* Returns whether the request is to end. */
static bool review_request(struct client *c, struct request *r, uint64_t now_ns)
{
	if (r->spec.stop && (*r->spec.stop || c->is_closing)) {
		r->response.code = 0;
		request_fail(r, ECANCELED, "the job was stopped");
		return true;
	}
	if (r->retry_ns > now_ns) {
		c->next_review_ns = min_u64(c->next_review_ns, r->retry_ns);
	} else if (r->retry_ns) {
		attempt(c, r);
	} else if (r->silent_ns >= c->config->silence_ns) {
		request_fail(r, ETIMEDOUT, "%s has been silent for %.1f s; see io_timeout",
			     r->endpoint, (double)c->config->silence_ns / (double)NS_PER_SEC);
		return true;
	}
	return false;
}

/* Time that the job spent elsewhere, as in thinktime, is not the server's silence. */
static void review(struct client *c, uint64_t now_ns)
{
	const uint64_t passed_ns = min_u64(now_ns - c->last_review_ns, 2 * REVIEW_NS);

	c->last_review_ns = now_ns;
	c->next_review_ns = now_ns + REVIEW_NS;
	/* One that ends may start and cancel others. */
	for (size_t i = 0; i < c->active.count;)
		if (review_request(c, c->active.items[i++], now_ns)) {
			finish(c->active.items[i - 1]);
			i = 0;
		}
	vec_for_each(r, &c->active)
		(*r)->silent_ns += passed_ns;
}

static void serve_sockets(struct client *c, uint64_t timeout_ns)
{
	const struct timespec timeout = to_timespec(timeout_ns);

	if (ppoll(c->sockets.items, c->sockets.count, &timeout, NULL) <= 0)
		return;
	/* Serving one changes the list. */
	c->ready.count = 0;
	vec_for_each(socket, &c->sockets)
		if (socket->revents)
			*vec_push(&c->pool, &c->ready) = *socket;
	vec_for_each(socket, &c->ready)
		act(c, socket->fd,
		    (socket->revents & ~POLLOUT ? CURL_CSELECT_IN : 0) |
			    (socket->revents & POLLOUT ? CURL_CSELECT_OUT : 0));
	take_replies(c);
}

void client_wait(struct client *c, uint64_t timeout_ns)
{
	const uint64_t due_ns = min_u64(c->curl_timer_ns, c->next_review_ns);
	uint64_t now_ns;

	serve_sockets(c, min_u64(timeout_ns, sub_saturating(due_ns, monotonic_ns())));
	now_ns = monotonic_ns();
	if (now_ns >= c->next_review_ns)
		review(c, now_ns);
	if (now_ns >= c->curl_timer_ns)
		c->curl_timer_ns = 0;
	client_send(c);
}

void client_drain(struct client *c)
{
	for (client_send(c); c->active.count;)
		client_wait(c, NEVER);
}
