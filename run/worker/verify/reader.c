/*
 * A job that only reads, after jobs of the same run have written its range. A block that they wrote
 * must be theirs. Where they wrote it more than once, read_back.c then checks that it is the last.
 */
#include "job/fit.h"
#include "run/worker/verify/verifier.h"

struct read_file {
	struct block_format format; /* the writers' */
	struct expectation expected;
	struct region hull; /* of their ranges; empty if the file has none */
	bool has_other_data;
};

struct reader {
	struct read_file *files;
	struct block_map written, read;
};

static void expect_sources(struct worker *w, const struct sources *sources, struct read_file *file)
{
	const struct verifier *v = w->verifier;
	const struct access first = *sources->writers.items;
	const struct verify_state *state = history_find(&v->history, first.plan)->state;

	*file = (struct read_file){
		first.plan->verify.format,
		{ KNOWN_ADDRESS,
		  .write = { NEVER, .stream = state_stream(state, first.file),
			     .job = (uint16_t)state->job },
		  .relations = v->history.relations,
		  .known_streams = v->history.known_streams.items,
		  .known_stream_count = v->history.known_streams.count,
		  .any_stream = sources->writers.count > 1 || v->history.has_unknown_writers,
		  .ignore_nonce = v->policy->ignore_nonce,
		  .ignore_index = v->policy->ignore_index },
		sources->hull,
		sources->has_other_data || v->history.has_known_tears,
	};
	vec_for_each(access, &sources->writers) {
		struct writer *writer = history_find(&v->history, access->plan);
		const struct verify_policy *its = &access->plan->verify;

		writer->overwrites |= plan_precedes(first.plan, access->plan) ||
				      (access->plan != first.plan && access->plan->control.waits);
		file->format.pattern_reach =
			max_u64(file->format.pattern_reach, its->format.pattern_reach);
		file->expected.is_past |= its->replays;
		file->expected.write.nonce =
			min_u64(file->expected.write.nonce, writer->state->nonce);
	}
	/* Its reads begin where the pattern does. */
	if (!file->format.checksum)
		file->format.cell_bytes = file->format.pattern_reach = 0;
}

static void mark_written(struct worker *w, struct writer *writer)
{
	const uint64_t until = writer_sure_writes(writer);
	struct op writes[SOURCE_BLOCK_OPS];
	struct write_stream stream = { 0 };

	write_stream_copy(&stream, writer_stream(w, writer), &w->pool);
	while (write_stream_is_before(&stream, until) && !w->slot->stop)
		for (unsigned i = write_stream_next(&stream, writes, until); i--;)
			if (writer->own_files[writes[i].file] != NO_FILE)
				block_map_set(&w->verifier->reader->written,
					      writer->own_files[writes[i].file],
					      (struct region){ writes[i].offset, writes[i].bytes },
					      true);
	writer->overwrites |= write_stream_overwrites(&stream, 0);
}

void reader_create(struct worker *w)
{
	const struct workload *workload = &w->plan->workload;
	struct reader *reader = pool_new(&w->pool, struct reader, 1);
	uint64_t block_bytes = 0;

	w->verifier->reader = reader;
	reader->files = pool_new(&w->pool, struct read_file, workload->file_count);
	for (uint32_t i = 0; i < workload->file_count; i++) {
		const struct access own = { w->plan, i };
		struct pool scratch = { 0 };
		const struct sources sources = sources_of(&scratch, own);

		if (sources.writers.count)
			expect_sources(w, &sources, &reader->files[i]);
		vec_for_each(writer, &sources.writers)
			block_bytes = gcd(gcd(block_bytes, common_grain(own, *writer)),
					  workload->trace ? workload->regions[i].start : 0);
		pool_free(&scratch);
	}
	reader->written = block_map_new(&w->pool, workload, block_bytes);
	reader->read = block_map_new(&w->pool, workload, block_bytes);
	vec_for_each(writer, &w->verifier->history.others) {
		if (plan_has_known_writes(writer->plan)) {
			mark_written(w, writer);
			continue;
		}
		/* verify_this_run promises that a remote trace has written all that is read of its
		 * range. */
		for (uint32_t i = 0; i < writer->plan->workload.file_count; i++)
			if (writer->own_files[i] != NO_FILE)
				block_map_set(&reader->written, writer->own_files[i],
					      writer->plan->workload.regions[i], true);
	}
}

uint64_t reader_run(const struct reader *reader, uint32_t file, struct region range, bool *was_read)
{
	return block_map_run(&reader->read, file, range, was_read);
}

/* Any whole block that was meant for this place will do. */
static void judge_by_address(struct worker *w, const struct io_u *io_u, struct region part)
{
	struct verifier *v = w->verifier;

	v->by_address.write.nonce = v->state->nonce;
	judge_part(w, io_u, part, part.start, &v->policy->format, &v->by_address);
}

static bool holds_earlier_cell(const struct read_file *file, const char *cell, uint64_t offset)
{
	struct header header;

	return !file->has_other_data && header_read(cell + file->format.header_offset, &header) &&
	       header.id.offset == offset && header.cell_bytes == file->format.cell_bytes;
}

/*
 * What lies beyond the writers' ranges is checked as an earlier command's. Within them a block may
 * never have been written, so there only one that has its header is checked.
 */
static void judge_unwritten(struct worker *w, const struct io_u *io_u, struct region part)
{
	struct verifier *v = w->verifier;
	const struct read_file *file = &v->reader->files[io_u->op.file];
	const struct plan_file *planned = &w->plan->files[io_u->op.file];
	const uint64_t step = file->format.checksum ? file->format.cell_bytes : part.bytes;

	if (part.bytes == io_u->op.bytes && !file->has_other_data && !planned->is_new &&
	    (part.start >= file->hull.start + file->hull.bytes ||
	     part.start + part.bytes <= file->hull.start)) {
		judge_by_address(w, io_u, part);
		return;
	}
	for (uint64_t at = part.start; at < part.start + part.bytes; at += step) {
		const char *cell = (const char *)io_u->buf + (at - io_u->op.offset);

		if (file->format.checksum && at + step <= part.start + part.bytes &&
		    holds_earlier_cell(file, cell, at))
			judge_by_address(w, io_u, (struct region){ at, step });
		else
			v->counters->unwritten_bytes += min_u64(step, part.start + part.bytes - at);
	}
}

void reader_judge(struct worker *w, const struct io_u *io_u)
{
	struct verifier *v = w->verifier;
	const struct op *op = &io_u->op;
	const struct read_file *file = v->reader ? &v->reader->files[op->file] : NULL;
	struct region part = { op->offset, op->bytes };

	if (!file || !file->hull.bytes) {
		judge_by_address(w, io_u, part);
		return;
	}
	for (bool is_written; part.start < op->offset + op->bytes; part.start += part.bytes) {
		part.bytes = op->offset + op->bytes - part.start;
		part.bytes = block_map_run(&v->reader->written, op->file, part, &is_written);
		if (!is_written) {
			judge_unwritten(w, io_u, part);
			continue;
		}
		block_map_set(&v->reader->read, op->file, part, true);
		judge_part(w, io_u, part, part.start, &file->format, &file->expected);
	}
}
