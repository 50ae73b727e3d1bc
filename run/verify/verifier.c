/*
 * Stamps writes and reads them back. The reads come from a second source that replays the job's
 * own from the start and trails it, so however much is written, nothing is stored for it.
 */
#include <errno.h>
#include <fcntl.h>

#include "run/worker.h"

int verifier_create(struct worker *w, struct error *err)
{
	const struct verify_policy *policy = &w->plan->verify;
	const struct workload *workload = &w->plan->workload;
	const struct verify_state *state = &policy->state;
	const uint64_t streams =
		derive_seed(derive_seed(state->plan_hash, state->seed), state->repeats);
	struct verifier *v = &w->verifier;

	*v = (struct verifier){
		.policy = policy,
		.files = pool_new(&w->pool, struct verified_file, workload->file_count),
		.first_unflushed = minima_new(&w->pool, workload->file_count),
		.write_links = pool_new(&w->pool, struct write_link, w->policy.depth),
		.suspects = pool_new(&w->pool, unsigned, w->policy.depth),
		.scratch = pool_new(&w->pool, char, workload_largest_io(workload)),
		.next_backlog = policy->backlog && policy->reads_back ? policy->backlog : NEVER,
		.next_trim_backlog =
			policy->trim_backlog && policy->trim_percent ? policy->trim_backlog : NEVER,
		.ramp_ios = state->ramp_ios,
		.nonce = state->nonce,
		/* A trim that a crash cuts off from its write would look like a loss. */
		.checkpoint.limit =
			workload_has(workload, DDIR_TRIM) || policy->trim_percent ? 0 : NEVER,
	};
	TAILQ_INIT(&v->writes_in_flight);
	for (uint32_t i = 0; i < workload->file_count; i++)
		v->files[i] = (struct verified_file){
			.stream = (uint32_t)derive_seed(streams, i) & STREAM_MASK,
			.may_be_cached = true,
		};
	source_init(&v->trail.source, workload, w->source.warming_up || v->ramp_ios != NEVER,
		    &w->pool);
	if (policy->trim_percent)
		source_init(&v->trim_trail.source, workload, w->source.warming_up, &w->pool);
	if (policy->replays)
		v->trail_until = policy->knowledge == KNOWN_STATE ? state->flushed_writes : NEVER;
	if (policy->threads && !policy->pretends &&
	    offload_create(w, workload_largest_io(workload), err))
		return -1;
	return policy->saves_state ? checkpoint_start(w, err) : 0;
}

void verifier_end_ramp(struct worker *w)
{
	if (w->source.warming_up && !w->plan->workload.endless)
		w->verifier.ramp_ios = w->source.ios_made;
	w->verifier.read_back_since_ns = w->now_ns;
	w->slot->read_back_ns = 0;
}

bool trail_fill(struct worker *w, struct trail *trail, uint64_t max_writes)
{
	struct source *source = &trail->source;
	bool more = true;

	/* It must leave its warm-up at the same I/O as the job did. */
	if (source->warming_up && source->ios_made == w->verifier.ramp_ios)
		source_end_warm_up(source);
	source_fill(source, w->ops,
		    source->warming_up && !w->plan->workload.endless
			    ? 1
			    : (unsigned)min_u64(max_writes, SOURCE_BLOCK_IOS));
	for (const struct op *op = w->ops; op->kind != OP_REFILL; op++) {
		trail->writes += op->kind == OP_WRITE;
		more &= op->kind != OP_END_JOB;
	}
	return more;
}

/* Turns the next of the job's writes into reads. Returns false if its source has no more. */
static bool fill_reads(struct worker *w)
{
	struct verifier *v = &w->verifier;
	bool more = trail_fill(w, &v->trail, v->trail_until - v->trail.writes);
	struct op *out = w->ops;

	for (const struct op *op = w->ops; op->kind != OP_REFILL; op++) {
		if (op->kind == OP_CLOSE && !v->policy->backlog)
			*out++ = *op;
		else if (op->kind == OP_WRITE)
			*out++ = (struct op){ op->offset, op->bytes, op->file, OP_READ,
					      .reads_back = true };
	}
	*out = (struct op){ .kind = OP_REFILL };
	return more;
}

/* As in fio, a failure lets the reads that are due finish, and then ends the job. */
static void raise_failure(struct worker *w)
{
	struct verifier *v = &w->verifier;

	if (v->offload)
		offload_drain(w);
	if (v->first_failure.code && !(w->plan->tolerated_errors & ERRORS_VERIFY))
		worker_fail(w, &v->first_failure);
}

static void begin_reading_back(struct worker *w)
{
	struct verifier *v = &w->verifier;

	/* The cache can only be emptied of writes that have completed. */
	if (!(w->plan->file.open_flags & O_DIRECT))
		loop_drain(w);
	v->reading_back = w->limits.suspended = true;
	v->read_back_since_ns = clock_now(&w->clock);
}

static void end_reading_back(struct worker *w)
{
	struct verifier *v = &w->verifier;
	uint64_t spent_ns;

	v->reading_back = false;
	if (v->pass_ended || !v->policy->backlog || v->first_failure.code) {
		loop_drain(w);
		raise_failure(w);
	}
	spent_ns = v->policy->backlog ? 0 : clock_now(&w->clock) - v->read_back_since_ns;
	w->slot->read_back_ns += spent_ns;
	pace_postpone(w, v->policy->stamps ? spent_ns : 0);
	limits_resume(w, spent_ns);
}

void verifier_end_pass(struct worker *w)
{
	struct verifier *v = &w->verifier;

	v->pass_ended = true;
	if (v->policy->reads_back) {
		v->trail_until = v->writes_made;
		return;
	}
	for (uint32_t i = 0; i < w->plan->workload.file_count; i++)
		v->files[i].may_be_cached = true;
	raise_failure(w);
}

void verifier_refill(struct worker *w, unsigned max_ios)
{
	struct verifier *v = &w->verifier;

	if (v->writes_made >= v->next_backlog) {
		v->next_backlog = v->writes_made + v->policy->backlog;
		v->trail_until =
			max_u64(v->trail_until,
				min_u64(v->writes_made,
					add_saturating(v->trail.writes, v->policy->backlog_batch)));
	}
	if (trims_fill(w, v->pass_ended || v->trail.writes < v->trail_until))
		return;
	if (v->trail.writes < v->trail_until) {
		if (!v->reading_back)
			begin_reading_back(w);
		if (!fill_reads(w))
			v->trail_until = v->trail.writes;
		return;
	}
	if (v->reading_back)
		end_reading_back(w);
	v->pass_ended = false;
	if (v->policy->replays) {
		w->ops[0] = (struct op){ .kind = OP_END_JOB };
		return;
	}
	source_fill(&w->source, w->ops,
		    (unsigned)min_u64(max_ios, min_u64(v->next_backlog, v->next_trim_backlog) -
						       v->writes_made));
	for (const struct op *op = w->ops; op->kind != OP_REFILL; op++)
		v->writes_made += op->kind == OP_WRITE;
}

void verifier_await_overlaps(struct worker *w, const struct op *op)
{
	while (!w->abandoned && overlaps_meet(w->overlaps, op))
		loop_reap_until(w, NEVER);
}

static void stamp(struct worker *w, struct io_u *io_u)
{
	struct verifier *v = &w->verifier;
	const struct block_format *format = &v->policy->format;
	struct verified_file *file = &v->files[io_u->op.file];
	const struct write_id id = { v->nonce, v->writes_issued++, io_u->op.offset, file->stream,
				     (uint16_t)w->plan->index };

	io_u->write_index = file->last_write = id.index;
	TAILQ_INSERT_TAIL(&v->writes_in_flight, &v->write_links[io_u->index], link);
	if (minima_get(&v->first_unflushed, io_u->op.file) == NEVER)
		minima_set(&v->first_unflushed, io_u->op.file, id.index);
	file->may_be_cached = true;
	w->slot->verify.written_bytes += io_u->op.bytes;
	if (!v->policy->has_format || (format->content == CONTENT_EXACT && !format->pattern.length))
		io_u_fill(&w->io_us, io_u);
	if (!v->policy->has_format)
		return;
	if (io_u->filled_bytes && io_u->op.bytes > io_u->filled_bytes)
		judge_buffer(w, io_u);
	verify_stamp(format, &id, io_u->buf, io_u->op.bytes, &io_u->filled_bytes);
	io_u->last_write = io_u->op;
}

static bool is_checked(const struct verifier *v, const struct op *op)
{
	return op->kind == OP_READ && (op->reads_back || v->policy->checks_reads);
}

void verifier_prepare(struct worker *w, struct io_u *io_u)
{
	struct verifier *v = &w->verifier;
	struct verified_file *file = &v->files[io_u->op.file];

	if (io_u->op.kind == OP_WRITE) {
		stamp(w, io_u);
		return;
	}
	if (io_u->op.kind != OP_READ) {
		file->may_be_cached |= io_u->op.kind == OP_TRIM;
		io_u->write_index = checkpoint_completed_writes(w);
		return;
	}
	if (io_u->filled_bytes && io_u->buf == io_u->buffers[OP_WRITE]) {
		judge_buffer(w, io_u);
		io_u->filled_bytes = 0;
	}
	io_u->write_index = io_u->op.reads_back ? v->checks_issued++ : 0;
	if (!is_checked(v, &io_u->op) || v->policy->pretends)
		return;
	if (file->may_be_cached)
		file_evict(w, io_u->op.file);
	file->may_be_cached = false;
	verify_poison(io_u->buf, io_u->op.bytes);
}

static void retire_write(struct verifier *v, const struct io_u *io_u)
{
	struct write_link *write = &v->write_links[io_u->index];

	TAILQ_REMOVE(&v->writes_in_flight, write, link);
	if (write->is_suspect)
		return;
	write->is_suspect = true;
	v->suspects[v->suspect_count++] = io_u->index;
}

void verifier_complete(struct worker *w, struct io_u *io_u, bool succeeded)
{
	struct verifier *v = &w->verifier;

	if (io_u->op.kind == OP_WRITE)
		retire_write(v, io_u);
	if (io_u->op.kind > OP_TRIM) {
		if (io_u->op.kind != OP_SYNC_RANGE || !succeeded)
			checkpoint_flushed(w, io_u->op.file, io_u->write_index, succeeded);
	} else if (io_u->op.kind != OP_READ && !succeeded) {
		v->checkpoint.limit = min_u64(v->checkpoint.limit, io_u->write_index);
		if (v->policy->reads_back)
			failed_writes_add(&v->failed_writes, &w->pool, &io_u->op);
	} else if (succeeded && is_checked(v, &io_u->op) && !v->policy->pretends &&
		   !failed_writes_meet(&v->failed_writes, &io_u->op)) {
		if (!trims_choose(v, &io_u->op) || !trims_judge(w, io_u))
			judge_read(w, io_u);
	}
}

void verifier_finish(struct worker *w)
{
	struct verifier *v = &w->verifier;

	if (v->reading_back && !v->policy->backlog)
		w->slot->read_back_ns += sub_saturating(w->slot->end_ns, v->read_back_since_ns);
	w->slot->verify.cut_short = v->policy->replays && v->checks_issued < v->trail_until;
	for (unsigned i = 0; i < w->policy.depth && !v->policy->pretends; i++)
		judge_buffer(w, &w->io_us.all[i]);
	raise_failure(w);
	if (!w->slot->error.code &&
	    (workload_has(&w->plan->workload, DDIR_TRIM) || v->policy->trim_percent))
		v->checkpoint.limit = NEVER;
	checkpoint_finish(w);
}

void verifier_destroy(struct worker *w)
{
	failed_writes_destroy(&w->verifier.failed_writes);
	checkpoint_finish(w);
	if (w->verifier.offload)
		offload_destroy(w);
}
