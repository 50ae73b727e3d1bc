/* The engine's queue: an operation for each io_u, which makes one request or several. */
#ifndef BRIO_ENGINES_HTTP_QUEUE_H
#define BRIO_ENGINES_HTTP_QUEUE_H

#include "engines/http/client.h"

struct operation {
	struct queue *queue;
	struct io_u *io_u;
	struct request request;
	struct buffer path, query;
	const struct listing *listing; /* optional */
	uint64_t read_bytes;	       /* of a whole object, so far */
	struct upload *upload;	       /* NULL unless a multipart upload is under way */
};

typedef void operation_starter(struct operation *operation);

struct queue {
	struct client client;
	operation_starter *start;
	unsigned depth, done_count;
	unsigned polled_count; /* of those that are done, how many were at the last poll */
	struct io_u **done;
	struct operation *operations;
};

/* "params" is NULL for one that no job measures. */
struct queue *queue_new(const struct http_config *config, const struct engine_params *params,
			unsigned depth, operation_starter *start);
/* It first aborts the uploads that are under way. */
void queue_destroy(void *queue);

int queue_submit(void *queue, struct io_u **io_us, unsigned count);
int queue_reap(void *queue, struct io_u **done, unsigned min, unsigned max, uint64_t timeout_ns);
/* Makes these side by side on an idle queue, whatever their indexes, and sets their results. */
void queue_run(struct queue *queue, struct io_u *const *io_us, unsigned count);

/* Starts the operation's own request, on its path. */
void operation_request(struct operation *operation, struct request_spec spec);
/* The result is the failure of that request, or else these bytes. */
void operation_end(struct operation *operation, uint64_t bytes);

#endif
