/*
 * Reads back the last write to each block. The writes are made again from the writer's state, so
 * nothing is stored for them, and one path serves the job's own writes, those of an earlier
 * command, and those of the earlier jobs of this run.
 */
#include <errno.h>
#include <fcntl.h>

#include "run/worker/files.h"
#include "run/worker/limits.h"
#include "run/worker/pace.h"
#include "run/worker/verify/verifier.h"

static void turn_to(struct worker *w, struct writer *writer, uint64_t until)
{
	struct read_back *r = &w->verifier->read_back;

	r->writer = writer;
	r->expected = history_expect(w, writer);
	r->until = until;
	r->next_found = 0;
	r->last = (struct last_writes){
		.pool = &w->pool,
		.are_whole =
			writer->plan->verify.has_format && !writer->plan->verify.format.cell_bytes,
	};
	write_stream_copy(&r->last.stream, writer_stream(w, writer), &w->pool);
}

void read_back_init(struct worker *w)
{
	struct verifier *v = w->verifier;
	const struct verify_policy *policy = v->policy;

	v->read_back.in_flight = pool_new(&w->pool, struct own_op, w->policy.depth);
	if (policy->reads_back)
		turn_to(w, &v->history.own, 0);
	else if (policy->replays && plan_is_writer(w->plan))
		turn_to(w, &v->history.own, state_sure_writes(v->state));
}

/* A reader's own reads show which run and job wrote a block, and that is often enough. */
static bool needs_reading(const struct verifier *v, const struct writer *source)
{
	const struct verify_policy *its = &source->plan->verify;

	return !v->reader || (its->stamps && its->format.checksum && source->overwrites &&
			      plan_has_known_writes(source->plan));
}

static struct writer *next_source(const struct verifier *v)
{
	const struct history *h = &v->history;

	if (!v->policy->has_sources || (v->reader && !v->reads_rest))
		return NULL;
	for (size_t i = v->read_back.next_source; i < h->others.count; i++)
		if (needs_reading(v, &h->others.items[i]))
			return &h->others.items[i];
	return NULL;
}

static bool is_within_run(const struct read_back *r)
{
	return r->next_found < r->last.found.count || !last_writes_are_done(&r->last);
}

bool read_back_is_due(const struct worker *w)
{
	const struct read_back *r = &w->verifier->read_back;

	return is_within_run(r) || write_stream_is_before(&r->last.stream, r->until) ||
	       r->later_nonce || next_source(w->verifier);
}

bool read_back_restart(struct worker *w, uint64_t nonce)
{
	struct verifier *v = w->verifier;
	struct read_back *r = &v->read_back;
	struct error err;

	if (r->expected.knowledge == KNOWN_WORKLOAD && !v->counters->verified_bytes) {
		r->expected.write.nonce = v->state->nonce = nonce;
		return false;
	}
	r->later_nonce = max_u64(r->later_nonce, nonce);
	v->counters->state_was_old |= v->policy->knowledge == KNOWN_STATE;
	if (!v->policy->why_state_is_needed)
		return true;
	error_format(&err, ESTALE, "a later run has written since %s was saved, and %s",
		     v->policy->state_path, v->policy->why_state_is_needed);
	worker_fail(w, &err);
	return true;
}

static void begin_again(struct worker *w)
{
	struct verifier *v = w->verifier;
	const struct verify_state old = *v->state;

	judge_drain(w);
	*v->state = v->policy->own_state;
	v->state->nonce = v->read_back.later_nonce;
	v->state->first_job = old.first_job;
	v->state->last_job = old.last_job;
	v->state->shared = old.shared;
	v->read_back.later_nonce = 0;
	v->counters->verified_bytes = v->counters->unsequenced_bytes = 0;
	v->counters->undigested_bytes = 0;
	v->history.own.first = NULL;
	turn_to(w, &v->history.own, NEVER);
}

static void end_reading(struct worker *w)
{
	struct verifier *v = w->verifier;
	struct read_back *r = &v->read_back;
	uint64_t spent_ns;

	r->is_reading = w->reads_own_writes = false;
	if (v->pass_ended || !v->policy->backlog || v->first_failure.code)
		judge_raise(w);
	if (v->pass_ended && !w->source->ended && w->plan->workload.file_count > 1)
		files_release_all(w);
	spent_ns = v->policy->backlog ? 0 : clock_now(&w->clock) - r->since_ns;
	w->slot->read_back_ns += spent_ns;
	pace_postpone(w, v->policy->stamps ? spent_ns : 0);
	limits_resume(w, spent_ns);
}

/* Returns false if nothing is due. */
static bool begin_run(struct worker *w)
{
	struct verifier *v = w->verifier;
	struct read_back *r = &v->read_back;
	struct writer *source;

	/* The last reads of a check may yet show a later run. */
	if (r->is_reading && v->policy->replays)
		judge_drain(w);
	if (r->later_nonce)
		begin_again(w);
	while (!write_stream_is_before(&r->last.stream, r->until)) {
		source = next_source(v);
		if (!source)
			return false;
		judge_drain(w);
		r->next_source = (size_t)(source - v->history.others.items) + 1;
		turn_to(w, source, writer_sure_writes(source));
	}
	/* The search for a tear's writes begins where the stream stands. */
	if (v->history.has_tears && v->policy->backlog)
		judge_drain(w);
	if (!r->is_reading) {
		/* The cache can only be emptied of writes that have completed. */
		if (!(w->plan->file.open_flags & O_DIRECT))
			loop_drain(w);
		r->is_reading = true;
		w->reads_own_writes = w->plan->verify.stamps;
		limits_pause(w);
		r->since_ns = clock_now(&w->clock);
	}
	last_writes_begin(&r->last, r->until);
	return true;
}

/* Of another job's write: how much fits a buffer, and whether this job is to check that part. */
static uint64_t part_to_read(const struct worker *w, uint32_t file, struct region range,
			     bool *is_due)
{
	const struct verifier *v = w->verifier;
	const struct block_format *format = &v->read_back.writer->plan->verify.format;
	const uint64_t room = workload_buffer_bytes(&w->plan->workload);
	const struct region *own;

	*is_due = file != NO_FILE;
	if (!*is_due)
		return range.bytes;
	range.bytes = min_u64(range.bytes, format->checksum && format->cell_bytes
						   ? round_down(room, format->cell_bytes)
						   : room);
	if (v->reader)
		return reader_run(v->reader, file, range, is_due);
	own = &w->plan->workload.regions[file];
	*is_due = range.start < own->start + own->bytes && own->start < range.start + range.bytes;
	return range.bytes;
}

static void add_reads(struct worker *w)
{
	struct verifier *v = w->verifier;
	struct read_back *r = &v->read_back;
	const struct writer *writer = r->writer;
	uint32_t stream_file = NO_FILE, stream = 0;

	while (r->next_found < r->last.found.count && v->own_op_count < SOURCE_BLOCK_IOS) {
		struct last_write *write = &r->last.found.items[r->next_found];
		const uint32_t file = writer_own_file(writer, write->file);
		bool is_due = true;
		const uint64_t bytes = writer->own_files
					       ? part_to_read(w, file, write->range, &is_due)
					       : write->range.bytes;

		if (write->file != stream_file)
			stream = state_stream(writer->state, stream_file = write->file);
		if (is_due)
			v->own_ops[v->own_op_count++] =
				(struct own_op){ { write->range.start, bytes, file, OP_READ,
						   .by_verify = true },
						 write->start,
						 write->index,
						 stream };
		write->range.start += bytes;
		write->range.bytes -= bytes;
		r->next_found += !write->range.bytes;
	}
}

bool read_back_fill(struct worker *w)
{
	struct read_back *r = &w->verifier->read_back;

	if ((r->later_nonce || !is_within_run(r)) && !begin_run(w)) {
		if (r->is_reading)
			end_reading(w);
		return false;
	}
	if (r->next_found == r->last.found.count) {
		last_writes_step(&r->last);
		r->next_found = 0;
	}
	add_reads(w);
	return true;
}

void read_back_judge(struct worker *w, const struct io_u *io_u)
{
	struct read_back *r = &w->verifier->read_back;
	const struct own_op *read = &r->in_flight[io_u->index];

	r->expected.write.index = read->write_index;
	r->expected.write.stream = read->stream;
	judge_part(w, io_u, (struct region){ io_u->op.offset, io_u->op.bytes }, read->write_start,
		   &r->writer->plan->verify.format, &r->expected);
}
