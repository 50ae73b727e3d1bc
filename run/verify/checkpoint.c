/*
 * Tracks which writes a flush has made durable, and keeps the state file saying so. A thread of
 * its own does the saving, so a slow disk under that file adds nothing to the job's latencies.
 * The file may lag behind, which makes a later check weaker but never wrong.
 */
#include <errno.h>
#include <fcntl.h>

#include "run/worker.h"

#define SAVE_GAP_NS (20 * NS_PER_MS)

static void note_unsaved(struct slot *slot, const struct error *err)
{
	if (!slot->verify.state_error.code)
		slot->verify.state_error = *err;
}

static void *save_when_changed(void *argument)
{
	struct worker *w = argument;
	struct checkpoint *c = &w->verifier.checkpoint;
	struct error err;

	pthread_mutex_lock(&c->lock);
	while (!c->closing) {
		const struct verify_state state = c->state;
		struct timespec resume;

		if (!c->pending) {
			pthread_cond_wait(&c->changed, &c->lock);
			continue;
		}
		c->pending = false;
		c->resting = true;
		pthread_mutex_unlock(&c->lock);
		if (state_save(w->plan->verify.state_path, &state, &err))
			note_unsaved(w->slot, &err);
		resume = to_timespec(monotonic_ns() + SAVE_GAP_NS);
		pthread_mutex_lock(&c->lock);
		while (!c->closing &&
		       !pthread_cond_clockwait(&c->changed, &c->lock, CLOCK_MONOTONIC, &resume))
			;
		c->resting = false;
	}
	pthread_mutex_unlock(&c->lock);
	return NULL;
}

/* A state that was asked for by name must be savable before the first write. */
int checkpoint_start(struct worker *w, struct error *err)
{
	const struct verify_policy *policy = w->verifier.policy;
	struct checkpoint *c = &w->verifier.checkpoint;
	int code;

	c->state = policy->state;
	if (state_save(policy->state_path, &c->state, err)) {
		note_unsaved(w->slot, err);
		return policy->needs_state ? -1 : 0;
	}
	pthread_mutex_init(&c->lock, NULL);
	pthread_cond_init(&c->changed, NULL);
	code = pthread_create(&c->thread, NULL, save_when_changed, w);
	c->running = !code;
	return code ? fail_errno(err, code, "cannot start the thread that saves the verify state")
		    : 0;
}

uint64_t checkpoint_completed_writes(const struct worker *w)
{
	const struct verifier *v = &w->verifier;
	const struct write_link *oldest = TAILQ_FIRST(&v->writes_in_flight);

	return oldest ? w->io_us.all[oldest - v->write_links].write_index : v->writes_issued;
}

/* Each is then durable once it completes, whatever a flush says later. */
static bool writes_are_synchronous(const struct worker *w)
{
	return w->plan->file.open_flags & O_DSYNC;
}

static uint64_t flushed_writes(const struct worker *w)
{
	const struct verifier *v = &w->verifier;
	const uint64_t completed = min_u64(checkpoint_completed_writes(w), v->checkpoint.limit);

	return writes_are_synchronous(w) ? completed
					 : min_u64(completed, minima_least(&v->first_unflushed));
}

void checkpoint_update(struct worker *w)
{
	struct checkpoint *c = &w->verifier.checkpoint;
	uint64_t flushed;

	if (!c->running)
		return;
	flushed = flushed_writes(w);
	if (flushed <= c->state.flushed_writes)
		return;
	pthread_mutex_lock(&c->lock);
	c->state.flushed_writes = flushed;
	c->state.ramp_ios = w->verifier.ramp_ios;
	c->pending = true;
	if (!c->resting)
		pthread_cond_signal(&c->changed);
	pthread_mutex_unlock(&c->lock);
}

/* Linux reports a write-back error once, so a later flush that succeeds proves nothing. */
void checkpoint_flushed(struct worker *w, uint32_t file, uint64_t completed, bool succeeded)
{
	struct verifier *v = &w->verifier;
	const uint64_t first = minima_get(&v->first_unflushed, file);

	if (!succeeded && !writes_are_synchronous(w)) {
		v->checkpoint.limit = min_u64(v->checkpoint.limit, first);
		return;
	}
	minima_set(&v->first_unflushed, file,
		   v->files[file].last_write < completed ? NEVER : max_u64(first, completed));
	checkpoint_update(w);
}

/* One last flush, outside the measured time, lets a later run check every write. */
void checkpoint_finish(struct worker *w)
{
	struct verifier *v = &w->verifier;
	struct checkpoint *c = &v->checkpoint;
	struct error err;

	if (!c->running)
		return;
	for (uint32_t i = 0; i < w->plan->workload.file_count; i++)
		if (minima_get(&v->first_unflushed, i) != NEVER)
			file_flush(w, i);
	checkpoint_update(w);
	pthread_mutex_lock(&c->lock);
	c->closing = true;
	pthread_cond_signal(&c->changed);
	pthread_mutex_unlock(&c->lock);
	pthread_join(c->thread, NULL);
	c->running = false;

	c->state.complete = c->state.flushed_writes == v->writes_issued;
	if (!state_save(v->policy->state_path, &c->state, &err))
		return;
	note_unsaved(w->slot, &err);
	if (v->policy->needs_state)
		worker_fail(w, &err);
}
