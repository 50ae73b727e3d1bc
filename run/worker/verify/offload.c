/*
 * Threads that judge reads for a worker (verify_async). They only compute: each judgement goes
 * back to the worker, in the order of the reads, and the worker alone acts on it.
 */
#include <pthread.h>
#include <unistd.h>

#include "run/worker/verify/verifier.h"

#define ENTRIES_PER_THREAD 4

struct entry {
	struct check check;
	char *data, *scratch;
	bool judged;
};

struct offload {
	pthread_mutex_t lock;
	pthread_cond_t submitted, judged;
	struct entry *entries;
	unsigned entry_count;
	uint64_t concluded, taken, filled; /* places in the ring, which only grow */
	bool closing;
	pthread_t *threads;
	unsigned thread_count;
};

static void *judge_in_turn(void *argument)
{
	struct offload *o = argument;

	pthread_mutex_lock(&o->lock);
	while (!o->closing) {
		struct entry *entry = &o->entries[o->taken % o->entry_count];
		struct check *check = &entry->check;

		if (o->taken == o->filled) {
			pthread_cond_wait(&o->submitted, &o->lock);
			continue;
		}
		o->taken++;
		pthread_mutex_unlock(&o->lock);
		verify_judge(check->format, &check->expected, check->data, check->bytes,
			     entry->scratch, &check->judgement);
		pthread_mutex_lock(&o->lock);
		entry->judged = true;
		pthread_cond_signal(&o->judged);
	}
	pthread_mutex_unlock(&o->lock);
	return NULL;
}

int offload_create(struct worker *w, struct error *err)
{
	const struct verify_policy *policy = w->verifier->policy;
	const uint64_t buffer_bytes = workload_largest_io(&w->plan->workload);
	struct offload *o = pool_new(&w->pool, struct offload, 1);
	int code = 0;

	*o = (struct offload){
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.submitted = PTHREAD_COND_INITIALIZER,
		.judged = PTHREAD_COND_INITIALIZER,
		.entry_count = ENTRIES_PER_THREAD * policy->threads,
		.threads = pool_new(&w->pool, pthread_t, policy->threads),
	};
	o->entries = pool_new(&w->pool, struct entry, o->entry_count);
	for (unsigned i = 0; i < o->entry_count; i++) {
		/* Aligned, because a block may be read into it again with direct I/O. */
		o->entries[i].data = pool_aligned(&w->pool, buffer_bytes, (size_t)getpagesize());
		o->entries[i].scratch = pool_new(&w->pool, char, buffer_bytes);
	}
	w->verifier->offload = o;
	while (!code && o->thread_count < policy->threads) {
		pthread_t *thread = &o->threads[o->thread_count];

		code = pthread_create(thread, NULL, judge_in_turn, o);
		o->thread_count += !code;
		if (!code && policy->thread_cpus)
			code = pthread_setaffinity_np(*thread, sizeof(cpu_set_t),
						      policy->thread_cpus);
	}
	return code ? fail_errno(err, code, "verify_async: cannot start a thread") : 0;
}

void offload_collect(struct worker *w, unsigned left)
{
	struct offload *o = w->verifier->offload;

	while (o->concluded < o->filled) {
		struct entry *entry = &o->entries[o->concluded % o->entry_count];
		bool judged;

		pthread_mutex_lock(&o->lock);
		while (!entry->judged && o->filled - o->concluded > left)
			pthread_cond_wait(&o->judged, &o->lock);
		judged = entry->judged;
		pthread_mutex_unlock(&o->lock);
		if (!judged)
			return;
		judge_conclude(w, &entry->check);
		o->concluded++;
	}
}

void offload_submit(struct worker *w, const struct check *check)
{
	struct offload *o = w->verifier->offload;
	struct entry *entry = &o->entries[o->filled % o->entry_count];

	offload_collect(w, o->entry_count - 1);
	entry->check = *check;
	entry->check.data = memcpy(entry->data, check->data, check->bytes);
	entry->judged = false;
	pthread_mutex_lock(&o->lock);
	o->filled++;
	pthread_cond_signal(&o->submitted);
	pthread_mutex_unlock(&o->lock);
}

void offload_destroy(struct worker *w)
{
	struct offload *o = w->verifier->offload;

	pthread_mutex_lock(&o->lock);
	o->closing = true;
	pthread_cond_broadcast(&o->submitted);
	pthread_mutex_unlock(&o->lock);
	for (unsigned i = 0; i < o->thread_count; i++)
		pthread_join(o->threads[i], NULL);
}
