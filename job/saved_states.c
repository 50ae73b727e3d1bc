/* Finds the state that a job saved, and continues a run from its states. */
#include "job/saved_states.h"

#include <dirent.h>

#include "job/probe.h"
#include "sys/identity.h"
#include "workload/write_stream.h"

#define NOTHING_TO_CONTINUE "--resume: there is nothing to continue: "

uint64_t plan_targets_identity(const struct plan *plan)
{
	uint64_t hash = 0;

	for (uint32_t i = 0; i < plan->workload.file_count; i++)
		hash = derive_seed(hash,
				   lasting_identity(plan->files[i].path, &plan->files[i].target));
	return hash | 1;
}

static bool holes_counted(const struct workload *w, const struct verify_state *state)
{
	return state->holes == HOLES_UNKNOWN ? w->holes_count : state->holes == HOLES_COUNTED;
}

static void take_stream_of(struct workload *w, const struct verify_state *state)
{
	w->seed = state->seed;
	w->repeat_each_pass = state->repeats;
	w->saved_generator = state->generator;
	w->holes_count = holes_counted(w, state);
}

/* With another budget than the writer's, the stream must go on as far as the state says. */
struct workload workload_of_state(const struct plan *plan, const struct verify_state *state)
{
	struct workload w = plan->workload;

	take_stream_of(&w, state);
	if (state->budget == workload_budget_hash(&w))
		return w;
	w.endless = state->ramp_ios == NEVER;
	w.many_passes = true;
	w.total_bytes = w.total_ios = NEVER;
	return w;
}

static bool holds_block_of(const struct plan *plan, const struct op *write, uint64_t nonce)
{
	const struct region place = { write->offset + plan->verify.format.header_offset,
				      HEADER_BYTES };
	char bytes[HEADER_BYTES];
	struct header header;
	struct error ignored;

	return !plan_peek(plan, plan->files[write->file].path, bytes, place, &ignored) &&
	       header_read(bytes, &header) && header.id.nonce == nonce;
}

/* A target that was moved, copied or renamed still holds the first blocks of the state's run. */
static bool targets_hold_run(const struct plan *plan, const struct verify_state *state)
{
	const struct workload workload = workload_of_state(plan, state);
	struct op writes[SOURCE_BLOCK_OPS];
	struct write_stream stream;
	struct pool pool = { 0 };
	bool holds = false;

	write_stream_init(&stream, &workload, state->warms_up, &state->ramp_ios, &pool);
	while (!holds && write_stream_is_before(&stream, SOURCE_BLOCK_IOS))
		for (unsigned i = write_stream_next(&stream, writes, SOURCE_BLOCK_IOS);
		     i-- && !holds;)
			holds = holds_block_of(plan, &writes[i], state->nonce);
	pool_free(&pool);
	return holds;
}

static bool fits_plan(const struct plan *plan, const struct verify_state *state)
{
	return state->generator <= WORKLOAD_GENERATOR &&
	       state->plan_hash == plan->verify.state.plan_hash;
}

/*
 * For targets that no state names: finds the state of the run that they hold, among the job's last
 * and those set aside. A bare pattern names no run, so it is given a state only if there is no
 * other.
 */
static bool find_moved_state(const struct plan *plan, struct verify_state *state)
{
	const char *path = plan->verify.state_path, *name = strrchr(path, '/') + 1;
	const bool has_headers = plan->verify.format.checksum;
	bool is_found = fits_plan(plan, state) && (!has_headers || targets_hold_run(plan, state));
	struct pool pool = { 0 };
	DIR *folder = opendir(pool_printf(&pool, "%.*s", (int)(name - path), path));

	for (const struct dirent *entry; folder && (entry = readdir(folder));) {
		struct verify_state other;
		struct error ignored;

		if (strncmp(entry->d_name, name, strlen(name)) != 0 ||
		    !strcmp(entry->d_name, name) ||
		    state_load(pool_printf(&pool, "%s%s", path, entry->d_name + strlen(name)),
			       &other, &ignored) ||
		    other.targets == state->targets || !fits_plan(plan, &other))
			continue;
		if (!has_headers) {
			is_found = false;
		} else if ((!is_found || other.completed_writes > state->completed_writes) &&
			   targets_hold_run(plan, &other)) {
			*state = other;
			is_found = true;
		}
	}
	if (folder)
		closedir(folder);
	pool_free(&pool);
	return is_found;
}

int plan_find_state(const struct plan *plan, struct verify_state *state, struct error *err)
{
	const uint64_t targets = plan_targets_identity(plan);
	const char *path = plan->verify.state_path;
	int status = state_load(path, state, err);
	char aside[PATH_MAX];
	bool is_for_others;

	if ((status || (state->targets && state->targets != targets)) &&
	    !access(state_aside_path(path, targets, aside), F_OK))
		status = state_load(path = aside, state, err);
	if (status)
		return -1;
	is_for_others = state->targets && state->targets != targets;
	if (is_for_others && find_moved_state(plan, state))
		return 0;
	if (state->generator > WORKLOAD_GENERATOR)
		return fail(err, EINVAL, "%s was saved by a later release of brio", path);
	if (state->plan_hash != plan->verify.state.plan_hash)
		return fail(
			err, EINVAL,
			"%s was saved by a job with other sizes, offsets, files or verify options; give this job the same",
			path);
	if (is_for_others)
		return fail(err, EINVAL, "%s was saved for other targets than %s", path,
			    plan->files->path);
	return 0;
}

bool plan_differs_from_writer(const struct plan *plan, const struct verify_state *state)
{
	return state->targets == plan_targets_identity(plan) &&
	       state->plan_hash != plan->verify.state.plan_hash &&
	       (!plan->verify.format.checksum || targets_hold_run(plan, state));
}

static int find_resumable_state(const struct plan *plan, struct verify_state *state,
				struct error *err)
{
	if (plan_find_state(plan, state, err))
		return -1;
	if (state->budget != plan->verify.state.budget)
		return fail(
			err, EINVAL,
			"%s was saved with other values of io_size, loops, number_ios or time_based",
			plan->verify.state_path);
	for (uint32_t i = 0; !state->finished && i < plan->workload.file_count; i++)
		if (plan->files[i].is_new && state_sure_writes(state) &&
		    plan->files[i].needs_layout)
			return fail(err, ENOENT, "%s is gone", plan->files[i].path);
	return 0;
}

static void resume(struct plan *plan, const struct verify_state *state)
{
	struct verify_state *own = &plan->verify.state;

	*own = *state;
	own->resumed |= !state->complete;
	plan->verify.resumes = true;
	take_stream_of(&plan->workload, state);
	if (plan->runtime_ns != NEVER)
		plan->runtime_ns = max_u64(sub_saturating(plan->runtime_ns, state->elapsed_ns), 1);
	if (!plan->ramp_spends_budget)
		plan->ramp_ns = plan->ramp_bytes = 0;
	plan->start_delay_ns = 0;
}

bool plans_have_work(const struct plan_set *set)
{
	vec_for_each(plan, &set->plans)
		if (!plan->layout.only)
			return true;
	return false;
}

int fail_for_finished_run(struct error *err)
{
	return fail(err, EINVAL,
		    NOTHING_TO_CONTINUE "the saved states say that every job has finished");
}

int plans_resume(struct plan_set *set, bool has_other_hosts, const struct resume_point *agreed,
		 struct error *err)
{
	struct pool pool = { 0 };
	struct verify_state *states = pool_new(&pool, struct verify_state, set->plans.count);
	struct resume_point point = { 0 };
	bool has_cause = false;
	struct error later;

	error_format(err, EINVAL, "no job writes with verify and saves its state");
	vec_for_each(plan, &set->plans) {
		struct verify_state *state = &states[plan->index];

		if (plan->verify.saves_state &&
		    find_resumable_state(plan, state, has_cause ? &later : err)) {
			*state = (struct verify_state){ 0 };
			has_cause = true;
		}
		if (state->nonce)
			point = later_resume_point(
				point, (struct resume_point){ state->nonce, plan->stage });
	}
	set->resume_point = point;
	point = agreed ? *agreed : point;
	vec_for_each(plan, &set->plans) {
		const struct verify_state *state = &states[plan->index];

		if (point.nonce && state->nonce == point.nonce)
			resume(plan, state);
		else if (plan->verify.state.nonce == set->nonce)
			plan->verify.state.nonce = point.nonce;
		plan->is_finished = plan->stage < point.stage || plan->verify.state.finished;
		plan->layout.only |= plan->is_finished;
	}
	pool_free(&pool);
	set->nonce = point.nonce;
	if (!point.nonce && (agreed || !has_other_hosts))
		return fail_within(err, NOTHING_TO_CONTINUE);
	return has_other_hosts || plans_have_work(set) ? 0 : fail_for_finished_run(err);
}
