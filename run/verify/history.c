/* Gathers the states of the writers around a job. Those of this run are in their slots. */
#include "job/saved_states.h"
#include "run/worker.h"

static bool run_together(const struct plan *a, const struct plan *b)
{
	return !plan_precedes(a, b) && !plan_precedes(b, a);
}

/* The list is in the order of the jobs. */
static size_t place_of(const struct history *h, const struct plan *plan)
{
	size_t low = 0, high = h->others.count;

	while (low < high) {
		const size_t middle = low + (high - low) / 2;

		if (h->others.items[middle].plan < plan)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

struct writer *history_find(const struct history *h, const struct plan *plan)
{
	const size_t place = place_of(h, plan);

	return place < h->others.count && h->others.items[place].plan == plan
		       ? &h->others.items[place]
		       : NULL;
}

static struct writer writer_of(struct worker *w, const struct plan *plan)
{
	const struct verify_counters *counters = &w->arena->slots[plan->index].verify;
	const bool is_beside =
		plan->verify.stamps && !plan->is_finished && run_together(plan, w->plan);
	const bool has_ended = plan_precedes(plan, w->plan) && counters->state.plan_hash;
	struct writer writer = {
		plan,
		is_beside || has_ended ? &counters->state : &plan->verify.state,
		is_beside ? &counters->issued_writes : NULL,
		.own_files = pool_new(&w->pool, uint32_t, plan->workload.file_count),
	};

	for (uint32_t i = 0; i < plan->workload.file_count; i++)
		writer.own_files[i] = NO_FILE;
	return writer;
}

static void add_writer(struct worker *w, struct access access, uint32_t own_file)
{
	struct history *h = &w->verifier.history;
	const size_t place = place_of(h, access.plan);

	if (!history_find(h, access.plan)) {
		(void)vec_push(&w->pool, &h->others);
		memmove(&h->others.items[place + 1], &h->others.items[place],
			(h->others.count - 1 - place) * sizeof(struct writer));
		h->others.items[place] = writer_of(w, access.plan);
	}
	h->others.items[place].own_files[access.file] = own_file;
	h->relations[access.plan->index] = MAY_FOLLOW;
}

static bool may_follow(const struct plan *other, const struct plan *plan)
{
	if (!plan_writes_blocks(other) || other->verify.replays != plan->verify.replays)
		return false;
	return plan->verify.replays ? !plan_precedes(other, plan) : run_together(other, plan);
}

static void add_writers(struct worker *w, struct pool *scratch, struct access own)
{
	const struct verify_policy *policy = w->verifier.policy;
	struct history *h = &w->verifier.history;
	const access_list around = writers_around(scratch, own);
	struct sources sources = { 0 };

	if (around.count && !h->relations)
		h->relations = pool_new(&w->pool, uint8_t, MAX_JOBS);
	vec_for_each(writer, &around) {
		uint8_t *relation = &h->relations[writer->plan->index];

		if (!policy->has_sources && may_follow(writer->plan, own.plan)) {
			*relation = MAY_FOLLOW;
			if (h->has_others)
				add_writer(w, *writer, own.file);
		} else if (!*relation && plan_precedes(writer->plan, own.plan)) {
			*relation = WROTE_EARLIER;
		}
	}
	if (policy->has_sources)
		sources = sources_of(scratch, own);
	vec_for_each(writer, &sources.writers)
		add_writer(w, *writer, own.file);
}

static bool leaves_tears(const struct writer *writer, const struct worker *w)
{
	const struct verify_state *state = writer->state;

	return writer->plan->verify.state.shared || state->resumed ||
	       (!state->complete && !(writer->plan == w->plan && writer->plan->verify.stamps));
}

static void survey_files(struct worker *w)
{
	const struct plan *plan = w->plan;

	for (uint32_t i = 0; i < plan->workload.file_count && !plan->verify.pretends; i++) {
		struct pool scratch = { 0 };

		w->verifier.history.hosts_may_share |= plan->files[i].may_be_shared;
		if (plan->files[i].uses->list.count > 1)
			add_writers(w, &scratch, (struct access){ plan, i });
		pool_free(&scratch);
	}
}

void history_list_others(struct worker *w)
{
	if (w->verifier.history.has_others)
		return;
	w->verifier.history.has_others = true;
	survey_files(w);
}

void history_init(struct worker *w)
{
	const struct verify_policy *policy = w->verifier.policy;
	struct history *h = &w->verifier.history;

	h->own = (struct writer){ .plan = w->plan, .state = w->verifier.state };
	h->has_others = !policy->stamps;
	survey_files(w);
	h->races = policy->stamps && (policy->state.shared || h->hosts_may_share);
	/* Only a header tells a later write of the job's own from the one that is read back. */
	h->has_tears = h->hosts_may_share ||
		       (policy->backlog_batch < policy->backlog && !policy->format.checksum) ||
		       ((policy->stamps || policy->replays) && leaves_tears(&h->own, w));
	vec_for_each(writer, &h->others)
		h->has_tears |= leaves_tears(writer, w);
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
	const struct verifier *v = &w->verifier;
	const struct verify_policy *policy = &writer->plan->verify;
	const struct verify_state *state = writer->state;
	const bool is_blind = state_sure_writes(state) == NEVER;

	for (size_t i = 0; writer != &v->history.own && i < v->history.others.count; i++) {
		const struct plan *other = v->history.others.items[i].plan;

		v->history.relations[other->index] = other == writer->plan ? UNRELATED
						     : plan_precedes(other, writer->plan)
							     ? WROTE_EARLIER
							     : MAY_FOLLOW;
	}
	return (struct expectation){
		.knowledge = is_blind ? KNOWN_WORKLOAD : policy->knowledge,
		.write = { state->nonce, .job = (uint16_t)state->job },
		.relations = v->history.relations,
		.first_job = (uint16_t)state->first_job,
		.last_job = (uint16_t)state->last_job,
		.known_jobs = w->plan->job_count,
		.shared = state->shared,
		.hosts_may_share = v->history.hosts_may_share,
		.is_past = policy->replays,
		.any_stream = policy->seed_is_unknown,
		.ignore_nonce = v->policy->ignore_nonce,
		.ignore_index = v->policy->ignore_index || (is_blind && policy->order_is_unknown),
	};
}
