/* Stamps a job's writes, and decides when they are read back. */
#include <errno.h>

#include "run/worker/files.h"
#include "run/worker/verify/verifier.h"
#include "workload/zoned.h"

/* It may remove what it wrote, by a trim or a zone reset. */
static bool trims(const struct plan *plan)
{
	const struct workload *w = &plan->workload;

	return workload_has(w, DDIR_TRIM) || plan->verify.trim_percent ||
	       (w->zones && (zones_may_be_reused(w) || plan->ramp_ns));
}

/* The job's source goes on after the last write that its state vouches for. */
static void resume(struct worker *w)
{
	struct verifier *v = w->verifier;
	struct verify_state *state = v->state;
	struct write_stream stream;

	write_stream_init(&stream, &w->plan->workload, state->warms_up, &state->ramp_ios, &w->pool);
	write_stream_skip(&stream, state_sure_writes(state));
	if (stream.source->warming_up) {
		state->ramp_ios = stream.source->ios_made;
		source_end_warm_up(stream.source);
	}
	w->source = stream.source;
	v->counters->issued_writes = v->writes_made = v->writes_issued = stream.writes;
	state->flushed_writes = state->completed_writes = stream.writes;
	state->complete = false;
}

int verifier_create(struct worker *w, struct error *err)
{
	const struct verify_policy *policy = &w->plan->verify;
	const struct workload *workload = &w->plan->workload;
	struct verifier *v = w->verifier = pool_new(&w->pool, struct verifier, 1);

	*v = (struct verifier){
		.policy = policy,
		.counters = &w->slot->verify,
		.state = &w->slot->verify.state,
		.files = pool_new(&w->pool, struct verified_file, workload->file_count),
		.first_unflushed = minima_new(&w->pool, workload->file_count),
		.write_links = pool_new(&w->pool, struct write_link, w->policy.depth),
		.remnants = pool_new(&w->pool, struct remnant, w->policy.depth),
		.suspects = pool_new(&w->pool, unsigned, w->policy.depth),
		.scratch = pool_new(&w->pool, char, workload_largest_io(workload)),
		.next_backlog = policy->backlog && policy->reads_back ? policy->backlog : NEVER,
		.next_trim_backlog =
			policy->trim_backlog && policy->trim_percent ? policy->trim_backlog : NEVER,
		/* A trim that a crash cuts off from its write would look like a loss. */
		.write_limit = trims(w->plan) ? 0 : NEVER,
		.flush_limit = NEVER,
		.by_address.knowledge = KNOWN_ADDRESS,
		.owes_pass = policy->only_checks && policy->checks_reads && !policy->pretends,
	};
	*v->state = policy->state;
	TAILQ_INIT(&v->writes_in_flight);
	for (uint32_t i = 0; i < workload->file_count; i++)
		v->files[i] =
			(struct verified_file){ state_stream(v->state, i), .may_be_cached = true };
	if (policy->resumes)
		resume(w);
	history_init(w);
	read_back_init(w);
	if (policy->has_sources && policy->checks_reads)
		reader_create(w);
	if (policy->trim_percent && policy->stamps)
		write_stream_copy(&v->trimmed, writer_stream(w, &v->history.own), &w->pool);
	if (policy->threads && !policy->pretends && offload_create(w, err))
		return -1;
	return policy->saves_state ? checkpoint_start(w, err) : 0;
}

void verifier_end_ramp(struct worker *w)
{
	if (w->source->warming_up && !w->plan->workload.endless)
		w->verifier->state->ramp_ios = w->source->ios_made;
	w->verifier->read_back.since_ns = w->now_ns;
	w->slot->read_back_ns = 0;
}

/*
 * As in fio, a job reads back after each loop, however many passes io_size makes of one. A job that
 * only writes until its time is up has no time for that, unless the next pass removes its files.
 */
static bool ends_loop(struct worker *w)
{
	const struct workload *workload = &w->plan->workload;
	struct verifier *v = w->verifier;
	const uint64_t loops_read_back = v->loops_read_back;

	if (w->source->ended || w->plan->file.renews || v->policy->backlog)
		return true;
	if (workload->endless)
		return workload_is_mixed(workload);
	if (!workload->many_passes)
		return true;
	v->loops_read_back = sub_saturating(workload->total_bytes, w->source->bytes_left) /
			     max_u64(workload->total_bytes / workload->loops, 1);
	return v->loops_read_back > loops_read_back;
}

void verifier_end_pass(struct worker *w)
{
	struct verifier *v = w->verifier;

	v->pass_ended = true;
	v->owes_pass = false;
	if (v->policy->reads_back) {
		v->read_back.until = ends_loop(w) ? v->writes_made : v->read_back.until;
		return;
	}
	for (uint32_t i = 0; i < w->plan->workload.file_count; i++)
		v->files[i].may_be_cached = true;
	judge_raise(w);
}

void verifier_end_measuring(struct worker *w)
{
	const struct read_back *r = &w->verifier->read_back;

	if (r->is_reading && !w->plan->verify.backlog)
		w->slot->read_back_ns += sub_saturating(w->slot->end_ns, r->since_ns);
}

/* Returns false if verify has no operations of its own to make. */
static bool make_own_ops(struct worker *w)
{
	struct verifier *v = w->verifier;
	struct read_back *r = &v->read_back;

	if (v->own_ops_issued < v->own_op_count)
		return true;
	v->own_op_count = v->own_ops_issued = 0;
	if (v->writes_made >= v->next_backlog) {
		v->next_backlog = v->writes_made + v->policy->backlog;
		r->until =
			min_u64(v->writes_made, add_saturating(r->until, v->policy->backlog_batch));
	}
	return trims_fill(w, v->pass_ended || read_back_is_due(w)) || read_back_fill(w);
}

void verifier_refill(struct worker *w, unsigned max_ios)
{
	struct verifier *v = w->verifier;
	struct op *out = w->ops;

	if (make_own_ops(w)) {
		for (unsigned i = v->own_ops_issued; i < v->own_op_count; i++)
			*out++ = v->own_ops[i].op;
		*out = (struct op){ .kind = OP_REFILL };
		return;
	}
	v->pass_ended = false;
	if (v->policy->replays || v->reads_rest || (v->finishes_pass && !v->owes_pass)) {
		*out = (struct op){ .kind = OP_END_JOB };
		return;
	}
	source_fill(w->source, w->ops,
		    (unsigned)min_u64(max_ios, min_u64(v->next_backlog, v->next_trim_backlog) -
						       v->writes_made));
	for (const struct op *op = w->ops; op->kind != OP_REFILL; op++)
		v->writes_made += op->kind == OP_WRITE;
}

static bool has_unread_writes(const struct worker *w)
{
	const struct verifier *v = w->verifier;

	return v->own_ops_issued < v->own_op_count || read_back_is_due(w) ||
	       (v->policy->reads_back && v->read_back.until < v->writes_issued);
}

bool verifier_has_rest(const struct worker *w)
{
	const struct verifier *v = w->verifier;

	return has_unread_writes(w) || (v->policy->replays && v->offload) ||
	       (v->reader && !v->reads_rest) || v->owes_pass;
}

/* The source has made reads that were never issued. After a ramp, the pass is read afresh. */
static void finish_pass(struct worker *w)
{
	struct verifier *v = w->verifier;
	const uint64_t done = w->plan->ramp_ns || w->plan->ramp_bytes ? 0 : v->reads_issued;
	struct source *source = w->source = source_create(&w->plan->workload, false, &w->pool);

	while (source->ios_made < done && !source->ended)
		source_fill(source, w->ops,
			    (unsigned)min_u64(done - source->ios_made, SOURCE_BLOCK_IOS));
	v->finishes_pass = true;
	w->stopping = false;
	loop_run(w);
}

void verifier_read_rest(struct worker *w)
{
	struct verifier *v = w->verifier;

	if (v->owes_pass)
		finish_pass(w);
	if (w->slot->failed)
		return;
	v->writes_made = v->writes_issued;
	v->next_backlog = v->next_trim_backlog = NEVER;
	if (v->policy->reads_back)
		v->read_back.until = v->writes_issued;
	v->reads_rest = v->pass_ended = w->source->ended = true;
	w->stopping = w->renewal_due = false;
	loop_run(w);
}

static void stamp(struct worker *w, struct io_u *io_u)
{
	struct verifier *v = w->verifier;
	const struct block_format *format = &v->policy->format;
	struct verified_file *file = &v->files[io_u->op.file];
	const struct write_id id = { v->state->nonce, v->writes_issued++, io_u->op.offset,
				     file->stream, (uint16_t)w->plan->index };

	core_of(io_u)->write_index = file->last_write = id.index;
	TAILQ_INSERT_TAIL(&v->writes_in_flight, &v->write_links[io_u->index], link);
	if (minima_get(&v->first_unflushed, io_u->op.file) == NEVER)
		minima_set(&v->first_unflushed, io_u->op.file, id.index);
	file->may_be_cached = true;
	v->counters->written_bytes += io_u->op.bytes;
	atomic_store_explicit(&v->counters->issued_writes, v->writes_issued, memory_order_release);
	if (!v->policy->has_format) {
		io_u_fill(&w->io_us, io_u);
		return;
	}
	if (core_of(io_u)->filled_bytes && io_u->op.bytes > core_of(io_u)->filled_bytes)
		judge_buffer(w, io_u);
	verify_stamp(format, &id, io_u->buf, io_u->op.bytes, &core_of(io_u)->filled_bytes);
	core_of(io_u)->last_write = io_u->op;
}

static bool is_checked(const struct verifier *v, const struct op *op)
{
	return op->kind == OP_READ && (op->by_verify || v->policy->checks_reads);
}

void verifier_prepare(struct worker *w, struct io_u *io_u)
{
	struct verifier *v = w->verifier;
	struct verified_file *file = &v->files[io_u->op.file];
	const bool has_remnant = core_of(io_u)->has_remnant;

	core_of(io_u)->has_remnant = false;
	if (io_u->op.kind == OP_WRITE) {
		stamp(w, io_u);
		return;
	}
	if (io_u->op.by_verify)
		v->read_back.in_flight[io_u->index] = v->own_ops[v->own_ops_issued++];
	if (io_u->op.kind != OP_READ) {
		file->may_be_cached |= io_u->op.kind == OP_TRIM;
		core_of(io_u)->write_index = checkpoint_completed_writes(w);
		return;
	}
	v->reads_issued++;
	if (core_of(io_u)->filled_bytes && io_u->buf == io_u->buffers[OP_WRITE]) {
		judge_buffer(w, io_u);
		core_of(io_u)->filled_bytes = 0;
	}
	io_u->compares = false;
	if (!is_checked(v, &io_u->op) || v->policy->pretends)
		return;
	if (w->plan->engine_traits.compares) {
		io_u->compares = true;
		verify_render(&v->policy->format, &(struct write_id){ .offset = io_u->op.offset },
			      io_u->op.offset, io_u->buf, io_u->op.bytes);
		return;
	}
	if (file->may_be_cached)
		file_evict(w, io_u->op.file);
	file->may_be_cached = false;
	if (has_remnant)
		verify_poison_over(&v->remnants[io_u->index], io_u->buf, io_u->op.offset,
				   io_u->op.bytes);
	else
		verify_poison(io_u->buf, io_u->op.bytes);
}

void verifier_complete(struct worker *w, struct io_u *io_u, bool succeeded)
{
	struct verifier *v = w->verifier;
	struct write_link *write = &v->write_links[io_u->index];

	if (op_is(io_u->op.kind, OPS_ZONE))
		return;
	if (io_u->op.kind == OP_WRITE) {
		TAILQ_REMOVE(&v->writes_in_flight, write, link);
		if (!write->is_suspect)
			v->suspects[v->suspect_count++] = io_u->index;
		write->is_suspect = true;
	}
	if (op_is(io_u->op.kind, OPS_SYNC)) {
		if (op_is(io_u->op.kind, OPS_FLUSH) || !succeeded)
			checkpoint_flushed(w, io_u->op.file, core_of(io_u)->write_index, succeeded);
	} else if (io_u->op.kind != OP_READ && !succeeded) {
		v->write_limit = min_u64(v->write_limit, core_of(io_u)->write_index);
		if (v->policy->reads_back)
			failed_writes_add(&v->failed_writes, &w->pool, &io_u->op);
	} else if (succeeded && is_checked(v, &io_u->op) && !v->policy->pretends &&
		   !failed_writes_meet(&v->failed_writes, &io_u->op)) {
		if (!io_u->op.by_verify)
			reader_judge(w, io_u);
		else if (!trims_choose(v, &io_u->op) || !trims_judge(w, io_u))
			read_back_judge(w, io_u);
	}
}

static const char *why_nothing_to_check(const struct plan *plan)
{
	const struct verify_policy *policy = &plan->verify;

	if (policy->never_ran)
		return "this job did not begin in the latest run of the jobs before it";
	if (policy->has_sources)
		return "no earlier job wrote the blocks that it reads";
	if (policy->knowledge != KNOWN_STATE)
		return "the job makes no write that lasts";
	return trims(plan) && !policy->state.complete
		       ? "the writer did not end, and until then the state of a job that trims or resets zones vouches for no write"
		       : "the state vouches for no write; give the writer fsync=, fdatasync= or sync=";
}

static void require_check(struct worker *w)
{
	const struct verifier *v = w->verifier;
	const struct verify_counters *counters = v->counters;
	const struct verify_policy *policy = v->policy;
	struct error err;

	if (!(policy->replays || v->reader) || policy->pretends || w->arena->interrupted ||
	    counters->verified_bytes || counters->undigested_bytes || w->slot->error.code ||
	    (v->reader && !counters->unwritten_bytes))
		return;
	error_format(&err, ENODATA, "there was nothing to check: %s",
		     why_nothing_to_check(w->plan));
	worker_fail(w, &err);
}

void verifier_finish(struct worker *w)
{
	struct verifier *v = w->verifier;

	v->counters->cut_short = has_unread_writes(w);
	for (unsigned i = 0; i < w->policy.depth && !v->policy->pretends; i++)
		judge_buffer(w, &w->io_us.all[i].io_u);
	judge_raise(w);
	require_check(w);
	if (!w->slot->error.code && trims(w->plan))
		v->write_limit = NEVER;
	checkpoint_finish(w);
	if (!v->policy->stamps)
		return;
	/* Later jobs read from the same storage, so to them a write counts once it has completed.
	 */
	v->state->completed_writes = min_u64(checkpoint_sound_writes(w), v->flush_limit);
	v->state->complete = v->state->completed_writes == v->writes_issued;
	v->state->trusts_completion = true;
}

void verifier_destroy(struct worker *w)
{
	failed_writes_destroy(&w->verifier->failed_writes);
	checkpoint_finish(w);
	if (w->verifier->offload)
		offload_destroy(w);
}
