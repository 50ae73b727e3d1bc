/* Hands io_us to their operations, and collects those that have ended. */
#include "engines/http/queue.h"

#include <stdlib.h>
#include <string.h>

#include "lib/clock.h"

struct queue *queue_new(const struct http_config *config, const struct engine_params *params,
			unsigned depth, operation_starter *start)
{
	struct queue *q = allocated(calloc(1, sizeof(*q)));

	client_init(&q->client, config, params);
	q->start = start;
	q->depth = depth;
	q->done = pool_new(&q->client.pool, struct io_u *, depth);
	q->operations = pool_new(&q->client.pool, struct operation, depth);
	for (unsigned i = 0; i < depth; i++) {
		q->operations[i].queue = q;
		q->operations[i].request.client = &q->client;
	}
	return q;
}

void queue_destroy(void *queue)
{
	struct queue *q = queue;

	for (unsigned i = 0; i < q->depth; i++)
		if (!q->operations[i].upload)
			request_cancel(&q->operations[i].request);
	q->client.is_closing = true;
	client_drain(&q->client);
	for (unsigned i = 0; i < q->depth; i++) {
		request_free(&q->operations[i].request);
		buffer_free(&q->operations[i].path);
		buffer_free(&q->operations[i].query);
	}
	client_free(&q->client);
	free(q);
}

void operation_request(struct operation *o, struct request_spec spec)
{
	spec.path = o->path.text;
	spec.owner = o;
	request_start(&o->request, &spec);
}

void operation_end(struct operation *o, uint64_t bytes)
{
	const int code = o->request.response.code;

	o->io_u->result = code ? -code : (int64_t)bytes;
	o->io_u->cause = code ? o->request.cause : NULL;
	o->queue->done[o->queue->done_count++] = o->io_u;
}

static void begin(struct queue *q, unsigned index, struct io_u *io_u)
{
	q->operations[index].io_u = io_u;
	q->operations[index].request.response.code = 0;
	q->start(&q->operations[index]);
}

/* The requests go out at the next reap. A quick reply would otherwise count as slat, not clat. */
int queue_submit(void *queue, struct io_u **io_us, unsigned count)
{
	struct queue *q = queue;

	for (unsigned i = 0; i < count; i++)
		begin(q, io_us[i]->index, io_us[i]);
	return (int)count;
}

int queue_reap(void *queue, struct io_u **done, unsigned min, unsigned max, uint64_t timeout_ns)
{
	struct queue *q = queue;
	uint64_t left_ns = min ? timeout_ns : 0;
	const uint64_t end_ns = left_ns == NEVER ? NEVER : add_saturating(monotonic_ns(), left_ns);
	unsigned count;

	client_send(&q->client);
	/* Requests can end as they are sent, and must not keep the others from being served.
	 */
	while (q->polled_count < max_u64(min, 1) && q->client.active.count) {
		client_wait(&q->client, q->done_count < min ? left_ns : 0);
		q->polled_count = q->done_count;
		if (end_ns != NEVER && !(left_ns = sub_saturating(end_ns, monotonic_ns())))
			break;
	}
	count = (unsigned)min_u64(q->done_count, max);
	q->done_count -= count;
	q->polled_count -= (unsigned)min_u64(q->polled_count, count);
	memcpy(done, q->done, count * sizeof(struct io_u *));
	memmove(q->done, q->done + count, q->done_count * sizeof(struct io_u *));
	return (int)count;
}

void queue_run(struct queue *q, struct io_u *const *io_us, unsigned count)
{
	for (unsigned i = 0; i < count; i++)
		begin(q, i, io_us[i]);
	client_drain(&q->client);
	q->done_count = 0;
}
