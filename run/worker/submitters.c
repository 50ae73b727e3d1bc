/* Runs a blocking engine in threads, so that one slow I/O does not hold up the next one's start. */
#include "run/worker/submitters.h"

#include <pthread.h>

#include "lib/clock.h"

struct fifo {
	struct io_u **items;
	uint64_t head, tail;
};

struct submitter {
	struct submitters *team;
	void *queue; /* the inner engine's, its own */
	pthread_t thread;
};

struct submitters {
	const struct ioengine *inner;
	pthread_mutex_t lock;
	pthread_cond_t work, finished;
	struct fifo waiting, done;
	unsigned depth, count;
	bool closing;
	struct submitter *members;
};

static void *submit_in_turn(void *argument)
{
	const struct submitter *self = argument;
	struct submitters *team = self->team;

	pthread_mutex_lock(&team->lock);
	while (!team->closing) {
		struct io_u *io_u;

		if (team->waiting.head == team->waiting.tail) {
			pthread_cond_wait(&team->work, &team->lock);
			continue;
		}
		io_u = team->waiting.items[team->waiting.head++ % team->depth];
		pthread_mutex_unlock(&team->lock);
		io_u->result = team->inner->execute(self->queue, io_u);
		pthread_mutex_lock(&team->lock);
		team->done.items[team->done.tail++ % team->depth] = io_u;
		pthread_cond_signal(&team->finished);
	}
	pthread_mutex_unlock(&team->lock);
	return NULL;
}

static void team_destroy(void *queue)
{
	struct submitters *team = queue;

	pthread_mutex_lock(&team->lock);
	team->closing = true;
	pthread_cond_broadcast(&team->work);
	pthread_mutex_unlock(&team->lock);
	for (unsigned i = 0; i < team->count; i++) {
		pthread_join(team->members[i].thread, NULL);
		if (team->inner->destroy)
			team->inner->destroy(team->members[i].queue);
	}
}

static int add_member(struct submitters *team, const struct engine_params *params,
		      struct error *err)
{
	struct submitter *member = &team->members[team->count];
	int code;

	*member = (struct submitter){ .team = team, .queue = (void *)params };
	if (team->inner->create && team->inner->create(&member->queue, params, err))
		return -1;
	code = pthread_create(&member->thread, NULL, submit_in_turn, member);
	if (code && team->inner->destroy)
		team->inner->destroy(member->queue);
	team->count += !code;
	return code ? fail_errno(err, code, "io_submit_mode=offload: cannot start a thread") : 0;
}

static int team_create(void **queue, const struct engine_params *params, struct error *err)
{
	struct submitters *team = *queue = pool_new(params->pool, struct submitters, 1);

	*team = (struct submitters){
		.inner = params->inner,
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.work = PTHREAD_COND_INITIALIZER,
		.finished = PTHREAD_COND_INITIALIZER,
		.waiting.items = pool_new(params->pool, struct io_u *, params->depth),
		.done.items = pool_new(params->pool, struct io_u *, params->depth),
		.depth = params->depth,
		.members = pool_new(params->pool, struct submitter, params->depth),
	};
	while (team->count < team->depth) {
		if (add_member(team, params, err)) {
			team_destroy(team);
			return -1;
		}
	}
	return 0;
}

static int team_submit(void *queue, struct io_u **io_us, unsigned count)
{
	struct submitters *team = queue;

	pthread_mutex_lock(&team->lock);
	for (unsigned i = 0; i < count; i++) {
		team->waiting.items[team->waiting.tail++ % team->depth] = io_us[i];
		pthread_cond_signal(&team->work);
	}
	pthread_mutex_unlock(&team->lock);
	return (int)count;
}

static int team_reap(void *queue, struct io_u **done, unsigned min, unsigned max,
		     uint64_t timeout_ns)
{
	const struct timespec deadline =
		to_timespec(monotonic_ns() + min_u64(timeout_ns, NS_PER_SEC));
	struct submitters *team = queue;
	unsigned count = 0;

	pthread_mutex_lock(&team->lock);
	while (team->done.tail - team->done.head < min &&
	       !pthread_cond_clockwait(&team->finished, &team->lock, CLOCK_MONOTONIC, &deadline))
		;
	while (count < max && team->done.head < team->done.tail)
		done[count++] = team->done.items[team->done.head++ % team->depth];
	pthread_mutex_unlock(&team->lock);
	return (int)count;
}

struct ioengine submitters_engine(const struct ioengine *inner)
{
	return (struct ioengine){
		.name = inner->name,
		.flags = inner->flags,
		.ops = inner->ops,
		.create = team_create,
		.destroy = team_destroy,
		.submit = team_submit,
		.reap = team_reap,
	};
}
