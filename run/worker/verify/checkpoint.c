/*
 * Tracks which writes a flush has made durable, and keeps the state file saying so. A thread of
 * its own does the saving, so a slow disk under that file adds nothing to the job's latencies.
 * The file may lag behind, which makes a later check weaker but never wrong.
 */
#include <pthread.h>
#include <stdio.h>

#include "job/saved_states.h"
#include "run/worker/files.h"
#include "run/worker/verify/verifier.h"

#define SAVE_GAP_NS (20 * NS_PER_MS)

struct checkpoint {
	pthread_t thread;
	pthread_mutex_t lock;
	pthread_cond_t changed;
	struct verify_state state; /* under the lock */
	bool pending, resting, closing;
};

/* The first error is kept for the report. */
static int save(const struct worker *w, const struct verify_state *state, struct error *err)
{
	const int status = state_save(w->plan->verify.state_path, state, err);

	if (status && !w->slot->verify.state_error.code)
		w->slot->verify.state_error = *err;
	return status;
}

static void *save_when_changed(void *argument)
{
	struct worker *w = argument;
	struct checkpoint *c = w->verifier->checkpoint;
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
		save(w, &state, &err);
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

/* The state of the same job on other targets still says what those should hold. */
static void keep_other_state(const char *path, uint64_t targets)
{
	struct verify_state old;
	char aside[PATH_MAX];
	struct error ignored;

	if (!state_load(path, &old, &ignored) && old.targets && old.targets != targets)
		rename(path, state_aside_path(path, old.targets, aside));
	unlink(state_aside_path(path, targets, aside));
}

/* A state that was asked for by name must be savable before the first write. */
int checkpoint_start(struct worker *w, struct error *err)
{
	const struct verify_policy *policy = w->verifier->policy;
	struct checkpoint *c = pool_new(&w->pool, struct checkpoint, 1);
	int code;

	c->state = *w->verifier->state;
	c->state.targets = plan_targets_identity(w->plan);
	c->state.cell_bytes = policy->format.cell_bytes;
	keep_other_state(policy->state_path, c->state.targets);
	if (save(w, &c->state, err))
		return policy->needs_state ? -1 : 0;
	pthread_mutex_init(&c->lock, NULL);
	pthread_cond_init(&c->changed, NULL);
	w->verifier->checkpoint = c;
	code = pthread_create(&c->thread, NULL, save_when_changed, w);
	if (!code)
		return 0;
	w->verifier->checkpoint = NULL;
	return fail_errno(err, code, "cannot start the thread that saves the verify state");
}

uint64_t checkpoint_completed_writes(const struct worker *w)
{
	const struct verifier *v = w->verifier;
	const struct write_link *oldest = TAILQ_FIRST(&v->writes_in_flight);

	return oldest ? w->io_us.all[oldest - v->write_links].write_index : v->writes_issued;
}

uint64_t checkpoint_sound_writes(const struct worker *w)
{
	return min_u64(checkpoint_completed_writes(w), w->verifier->write_limit);
}

/* Each is then durable once it completes, whatever a flush says later. */
static bool writes_are_synchronous(const struct worker *w)
{
	return w->plan->file.open_flags & O_DSYNC;
}

static uint64_t flushed_writes(const struct worker *w)
{
	const struct verifier *v = w->verifier;
	const uint64_t completed = min_u64(checkpoint_sound_writes(w), v->flush_limit);

	return writes_are_synchronous(w) ? completed
					 : min_u64(completed, minima_least(&v->first_unflushed));
}

static void note_progress(const struct worker *w, struct verify_state *state)
{
	const struct verifier *v = w->verifier;
	const struct slot *slot = &w->arena->slots[w->plan->index];

	state->flushed_writes = max_u64(state->flushed_writes, flushed_writes(w));
	state->completed_writes = max_u64(state->completed_writes, checkpoint_sound_writes(w));
	state->ramp_ios = v->state->ramp_ios;
	if (slot->start_epoch_ms)
		state->elapsed_ns = v->state->elapsed_ns +
				    sub_saturating(slot->end_ns ?: w->now_ns, slot->start_ns);
}

void checkpoint_update(struct worker *w)
{
	struct checkpoint *c = w->verifier->checkpoint;

	if (!c ||
	    (c->state.trusts_completion ? checkpoint_sound_writes(w) <= c->state.completed_writes
					: flushed_writes(w) <= c->state.flushed_writes))
		return;
	pthread_mutex_lock(&c->lock);
	note_progress(w, &c->state);
	c->pending = true;
	if (!c->resting)
		pthread_cond_signal(&c->changed);
	pthread_mutex_unlock(&c->lock);
}

/* Linux reports a write-back error once, so a later flush that succeeds proves nothing. */
void checkpoint_flushed(struct worker *w, uint32_t file, uint64_t completed, bool succeeded)
{
	struct verifier *v = w->verifier;
	const uint64_t first = minima_get(&v->first_unflushed, file);

	if (!succeeded && !writes_are_synchronous(w)) {
		v->flush_limit = min_u64(v->flush_limit, first);
		return;
	}
	minima_set(&v->first_unflushed, file,
		   v->files[file].last_write < completed ? NEVER : max_u64(first, completed));
	checkpoint_update(w);
}

void checkpoint_flush_all(struct worker *w)
{
	struct verifier *v = w->verifier;

	for (uint32_t i = 0; v->checkpoint && i < w->plan->workload.file_count; i++)
		if (minima_get(&v->first_unflushed, i) != NEVER)
			file_flush(w, i);
}

void checkpoint_finish(struct worker *w)
{
	struct verifier *v = w->verifier;
	struct checkpoint *c = v->checkpoint;
	struct error err;

	if (!c)
		return;
	checkpoint_flush_all(w);
	pthread_mutex_lock(&c->lock);
	c->closing = true;
	pthread_cond_signal(&c->changed);
	pthread_mutex_unlock(&c->lock);
	pthread_join(c->thread, NULL);
	v->checkpoint = NULL;

	note_progress(w, &c->state);
	c->state.complete = c->state.flushed_writes == v->writes_issued;
	c->state.finished =
		c->state.complete && w->slot->end_ns && !w->slot->stop && !w->slot->error.code;
	if (save(w, &c->state, &err) && v->policy->needs_state)
		worker_fail(w, &err);
}
