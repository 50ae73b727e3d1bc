/* Gathers the states of the writers around a job. Those of this host's run are in their slots. */
#include <stdlib.h>

#include "job/saved_states.h"
#include "run/worker/verify/verifier.h"

static bool run_together(const struct plan *a, const struct plan *b)
{
	return !plan_precedes(a, b) && !plan_precedes(b, a);
}

static int by_index(const void *plan, const void *writer)
{
	return (int)((const struct plan *)plan)->index -
	       (int)((const struct writer *)writer)->plan->index;
}

struct writer *history_find(const struct history *h, const struct plan *plan)
{
	return h->others.count ? bsearch(plan, h->others.items, h->others.count,
					 sizeof(struct writer), by_index)
			       : NULL;
}

static struct writer writer_of(struct worker *w, const struct plan *plan)
{
	const struct verify_state *latest = plan->remote
						    ? &plan->remote->final_state
						    : &w->arena->slots[plan->index].verify.state;
	const bool is_beside =
		plan->verify.stamps && !plan->is_finished && run_together(plan, w->plan);
	const bool has_ended = plan_precedes(plan, w->plan) && latest->plan_hash;
	struct writer writer = {
		plan,
		is_beside || has_ended ? latest : &plan->verify.state,
		.may_follow = true,
		.own_files = pool_new(&w->pool, uint32_t, plan->workload.file_count),
	};

	if (is_beside && plan->remote) {
		/* Nothing tells how far a job on another host has come while it runs. */
		struct verify_state *state =
			pool_copy(&w->pool, &plan->verify.state, sizeof(*state));

		state->complete = false;
		writer.state = state;
	} else if (is_beside) {
		writer.issued_writes = &w->arena->slots[plan->index].verify.issued_writes;
	}
	for (uint32_t i = 0; i < plan->workload.file_count; i++)
		writer.own_files[i] = NO_FILE;
	return writer;
}

static void add_writer(struct worker *w, struct access access, uint32_t own_file)
{
	struct history *h = &w->verifier->history;
	struct writer *writer = history_find(h, access.plan);

	if (!writer) {
		/* The list is in the order of the jobs. */
		writer = vec_push(&w->pool, &h->others);
		for (; writer > h->others.items && by_index(access.plan, writer - 1) < 0; writer--)
			*writer = writer[-1];
		*writer = writer_of(w, access.plan);
	}
	writer->own_files[access.file] = own_file;
}

static bool may_follow(const struct plan *other, const struct plan *plan)
{
	if (!plan_writes_blocks(other) || other->verify.replays != plan->verify.replays)
		return false;
	return plan->verify.replays ? !plan_precedes(other, plan) : run_together(other, plan);
}

static void add_writers(struct worker *w, struct pool *scratch, struct access own)
{
	const struct verify_policy *policy = w->verifier->policy;
	struct history *h = &w->verifier->history;
	const access_list around = writers_around(scratch, own);
	struct sources sources = { 0 };

	if ((around.count || h->has_unknown_writers) && !h->relations)
		h->relations = pool_new(&w->pool, uint8_t, MAX_JOBS);
	vec_for_each(writer, &around) {
		if (!policy->has_sources && may_follow(writer->plan, own.plan)) {
			h->relations[plan_number(writer->plan)] = MAY_FOLLOW;
			if (h->has_others)
				add_writer(w, *writer, own.file);
		} else if (plan_precedes(writer->plan, own.plan)) {
			*vec_push(&w->pool, &h->earlier) = *writer;
		}
	}
	if (policy->has_sources)
		sources = sources_of(scratch, own);
	vec_for_each(writer, &sources.writers)
		add_writer(w, *writer, own.file);
}

static void note_stream(struct worker *w, const struct plan *plan, uint32_t stream,
			enum relation relation)
{
	*vec_push(&w->pool, &w->verifier->history.known_streams) =
		(struct known_stream){ stream, plan_number(plan), relation };
}

static void note_earlier(struct worker *w, const struct plan *plan, uint32_t file)
{
	uint8_t *relation = &w->verifier->history.relations[plan_number(plan)];

	if (*relation != MAY_FOLLOW)
		*relation = WROTE_EARLIER;
	else if (plan_writes_blocks(plan))
		note_stream(w, plan, state_stream(&plan->verify.state, file), WROTE_EARLIER);
}

/* The same job on another host may follow a writer, but not its own blocks for its other files. */
static void note_other_files(struct worker *w, const struct writer *writer)
{
	const struct plan *plan = writer->plan;

	if (w->verifier->history.relations[plan_number(plan)] != MAY_FOLLOW)
		return;
	for (uint32_t i = 0; i < plan->workload.file_count; i++)
		note_stream(w, plan, state_stream(writer->state, i), UNRELATED);
}

/* They are taken to be the jobs that this host has for the file in the writer's stage. */
static void allow_unknown_writers(struct worker *w, const struct plan *writer)
{
	const struct plan *own = w->plan;

	for (uint32_t i = 0; i < own->workload.file_count; i++) {
		const struct target_uses *uses = own->files[i].uses;

		if (!uses->has_unknown_writers)
			continue;
		vec_for_each(use, &uses->list)
			if (own->all_plans[use->plan].stage == writer->stage)
				w->verifier->history.relations[use->plan] = MAY_FOLLOW;
	}
}

static bool comes_before(const struct writer *other, const struct writer *writer)
{
	return writer->own_files && plan_precedes(other->plan, writer->plan);
}

/* Sets the relation of each other job to this writer, which may be the job itself. */
static void relate_to(struct worker *w, const struct writer *writer)
{
	struct history *h = &w->verifier->history;
	const bool is_reader = writer == &h->own && w->verifier->policy->has_sources;

	h->known_streams = (known_stream_list){ 0 };
	vec_for_each(other, &h->others)
		h->relations[plan_number(other->plan)] = UNRELATED;
	vec_for_each(other, &h->others) {
		other->may_follow = other != writer && !comes_before(other, writer);
		if (other->may_follow)
			h->relations[plan_number(other->plan)] = MAY_FOLLOW;
		if (is_reader && h->has_unknown_writers)
			allow_unknown_writers(w, other->plan);
	}
	if (!is_reader)
		allow_unknown_writers(w, writer->plan);
	if (!is_reader || h->others.count == 1)
		note_other_files(w, is_reader ? h->others.items : writer);
	vec_for_each(other, &h->others)
		for (uint32_t i = 0;
		     comes_before(other, writer) && i < other->plan->workload.file_count; i++)
			note_earlier(w, other->plan, i);
	vec_for_each(access, &h->earlier)
		if (!history_find(h, access->plan))
			note_earlier(w, access->plan, access->file);
}

static bool leaves_tears(const struct writer *writer, const struct worker *w)
{
	const struct verify_state *state = writer->state;

	return writer->plan->verify.state.shared || state->shared || state->resumed ||
	       (!state->complete && !(writer->plan == w->plan && writer->plan->verify.stamps));
}

static void survey_files(struct worker *w)
{
	struct history *h = &w->verifier->history;
	const struct plan *plan = w->plan;

	for (uint32_t i = 0; i < plan->workload.file_count && !plan->verify.pretends; i++) {
		const struct target_uses *uses = plan->files[i].uses;
		struct pool scratch = { 0 };

		h->has_unknown_writers |= uses->has_unknown_writers;
		/* A disk changes a sector all at once, and a server's page cache does not. */
		h->races |= uses->has_unknown_writers && target_is_regular(&uses->target);
		if (uses->list.count + uses->remote.count > 1 || uses->has_unknown_writers)
			add_writers(w, &scratch, (struct access){ plan, i });
		pool_free(&scratch);
	}
}

void history_list_others(struct worker *w)
{
	if (w->verifier->history.has_others)
		return;
	w->verifier->history.has_others = true;
	survey_files(w);
}

void history_init(struct worker *w)
{
	const struct verify_policy *policy = w->verifier->policy;
	struct history *h = &w->verifier->history;

	h->own = (struct writer){ .plan = w->plan, .state = w->verifier->state };
	h->has_others = !policy->stamps;
	survey_files(w);
	if (h->relations)
		relate_to(w, &h->own);
	h->races = policy->stamps && (policy->state.shared || h->races);
	/* Only a header tells a later write of the job's own from the one that is read back. */
	h->has_known_tears =
		(policy->backlog_batch < policy->backlog && !policy->format.checksum) ||
		((policy->stamps || policy->replays) && leaves_tears(&h->own, w));
	vec_for_each(writer, &h->others)
		h->has_known_tears |= leaves_tears(writer, w);
	h->has_tears = h->has_known_tears || h->has_unknown_writers;
}

/* fill_device fits a job to the space that it finds, so its plan no longer says what it did. */
uint64_t writer_sure_writes(const struct writer *writer)
{
	return writer->state->plan_hash == writer->plan->verify.state.plan_hash
		       ? state_sure_writes(writer->state)
		       : 0;
}

const struct write_stream *writer_stream(struct worker *w, struct writer *writer)
{
	const struct verify_state *state = writer->state;
	struct workload *workload;

	if (writer->first)
		return writer->first;
	workload = pool_new(&w->pool, struct workload, 1);
	*workload = writer->plan->verify.stamps ? writer->plan->workload
						: workload_of_state(writer->plan, state);
	writer->first = pool_new(&w->pool, struct write_stream, 1);
	write_stream_init(writer->first, workload, state->warms_up, &state->ramp_ios, &w->pool);
	return writer->first;
}

struct expectation history_expect(struct worker *w, const struct writer *writer)
{
	const struct verifier *v = w->verifier;
	const struct verify_policy *policy = &writer->plan->verify;
	const struct verify_state *state = writer->state;
	const bool is_blind = state_sure_writes(state) == NEVER;
	bool has_jobs_of_name;

	if (writer != &v->history.own)
		relate_to(w, writer);
	/* The same job on another host differs only in its stream. */
	has_jobs_of_name = v->history.relations &&
			   v->history.relations[plan_number(writer->plan)] == MAY_FOLLOW;
	return (struct expectation){
		.knowledge = is_blind ? KNOWN_WORKLOAD : policy->knowledge,
		.write = { state->nonce, .job = (uint16_t)state->job },
		.relations = v->history.relations,
		.known_streams = v->history.known_streams.items,
		.known_stream_count = v->history.known_streams.count,
		.first_job = (uint16_t)state->first_job,
		.last_job = (uint16_t)state->last_job,
		.known_jobs = w->plan->job_count,
		.shared = state->shared,
		.is_past = policy->replays,
		.any_stream = policy->seed_is_unknown && (is_blind || !has_jobs_of_name),
		.ignore_nonce = v->policy->ignore_nonce,
		.ignore_index = v->policy->ignore_index ||
				(is_blind && (policy->order_is_unknown ||
					      (policy->seed_is_unknown && has_jobs_of_name))),
	};
}
