/* Judges what was read back, and records what is wrong with it. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>

#include "integrity/failure_log.h"
#include "run/worker/io_errors.h"
#include "run/worker/verify/verifier.h"

#define MOST_DUMPS 32
#define REREADS 5

static void judge(const struct verifier *v, struct check *check)
{
	verify_judge(check->format, &check->expected, check->data, check->bytes, v->scratch,
		     &check->judgement);
}

static void dump(const struct worker *w, const struct verify_failure *failure, const char *suffix,
		 const char *data)
{
	char path[PATH_MAX];
	FILE *file;

	snprintf(path, sizeof(path), "%s/%s.%" PRIu64 ".%s", w->verifier->policy->dump_folder,
		 basename(w->plan->files[failure->file].path), failure->offset, suffix);
	file = fopen(path, "we");
	if (file) {
		fwrite(data, failure->bytes, 1, file);
		fclose(file);
	}
}

/* What was expected can be written only if the write, or at least the pattern, is known. */
static void dump_both(struct worker *w, const struct check *check)
{
	struct verifier *v = w->verifier;
	const struct block_format *format = check->format;
	const struct verify_failure *failure = &check->judgement.failure;
	struct write_id id = check->expected.write;

	dump(w, failure, "received", check->data + (failure->offset - id.offset));
	if (!format || (format->checksum && failure->bytes % max_u64(format->cell_bytes, 1)) ||
	    (!format->pattern.length &&
	     (format->content == CONTENT_EXACT || check->expected.knowledge < KNOWN_STATE)))
		return;
	id.offset = failure->offset;
	verify_render(format, &id, check->expected.write_start, v->scratch, failure->bytes);
	dump(w, failure, "expected", v->scratch);
}

/* Returns false if it was known already. */
static bool record(struct worker *w, const struct verify_failure *failure)
{
	struct verifier *v = w->verifier;
	struct error err;

	if (!failure_log_add(&v->counters->failures, failure))
		return false;
	error_format(&err, EILSEQ,
		     "verify failed: %s: offset %" PRIu64 ", %" PRIu64 " bytes: %s: %s",
		     w->plan->files[failure->file].path, failure->offset, failure->bytes,
		     verdict_name(failure->verdict), failure->evidence);
	if (!v->first_failure.code)
		v->first_failure = err;
	if (w->plan->tolerated_errors & ERRORS_VERIFY)
		worker_error(w, ERRORS_VERIFY, &err);
	if (v->policy->fatal)
		worker_fail(w, &err);
	return true;
}

static void blame_memory(struct verify_failure *failure, uint64_t place)
{
	failure->verdict = VERDICT_HOST_MEMORY;
	snprintf(failure->evidence, sizeof(failure->evidence),
		 "byte %" PRIu64
		 " of a write buffer changed in this host's memory; the device is not to blame",
		 place);
}

static bool is_known_damage(const struct verifier *v, uint64_t place)
{
	vec_for_each(known, &v->damaged_places)
		if (*known == place)
			return true;
	return false;
}

void judge_buffer(struct worker *w, const struct io_u *io_u)
{
	struct verifier *v = w->verifier;
	const struct op *write = &core_of(io_u)->last_write;
	uint64_t place = verify_audit(&v->policy->format, io_u->buffers[OP_WRITE],
				      core_of(io_u)->filled_bytes, v->scratch);
	struct verify_failure failure = {
		.file = write->file,
		.offset = write->offset,
		.bytes = write->bytes,
		.blocks = 1,
		.first_bad_offset = write->offset + place,
		.bad_bytes = 1,
		.expected_write = NEVER,
		.found_write = NEVER,
		.belongs_at = NEVER,
	};

	if (place == NEVER || is_known_damage(v, place))
		return;
	*vec_push(&w->pool, &v->damaged_places) = place;
	blame_memory(&failure, place);
	record(w, &failure);
}

static void record_bad(struct worker *w, struct check *check)
{
	struct verifier *v = w->verifier;
	struct verify_failure *failure = &check->judgement.failure;
	uint64_t place = failure->first_bad_offset - check->expected.write_start;

	failure->file = check->file;
	if (failure->verdict == VERDICT_CORRUPT) {
		/* Only the buffers that have been written since their last check can be the cause.
		 */
		for (unsigned i = 0; i < v->suspect_count; i++) {
			v->write_links[v->suspects[i]].is_suspect = false;
			judge_buffer(w, &w->io_us.all[v->suspects[i]].io_u);
		}
		v->suspect_count = 0;
		if (is_known_damage(v, place))
			blame_memory(failure, place);
	}
	if (record(w, failure) && v->policy->dump_folder && v->dumps++ < MOST_DUMPS)
		dump_both(w, check);
}

/*
 * Another job's write can change a sector in the middle of a read. A real fault stays. Reading
 * again is also cheaper than the search for the writes that a tear is made of.
 */
static void reread(struct worker *w, struct check *check)
{
	const struct target_ops *target = engine_target(w->plan->engine);
	const struct region range = { check->expected.write.offset, check->bytes };
	const int direct = w->plan->file.open_flags & O_DIRECT;
	struct error ignored;
	const int handle =
		plan_open(w->plan, w->plan->files[check->file].path, O_RDONLY | direct, &ignored);

	for (int i = 0; i < REREADS && check->judgement.kind == JUDGED_BAD; i++) {
		if (handle >= 0 && !direct && target->await_writes)
			target->await_writes(handle, range.start, range.bytes);
		if (handle >= 0)
			plan_read(w->plan, handle, (char *)check->data, range, &ignored);
		tears_judge(w, check, i >= REREADS - 2);
	}
	if (handle >= 0)
		target->close(handle);
}

/* With no state, or an old one, every block must come from the newest run found in any. */
static bool follow_latest_run(struct worker *w, struct check *check)
{
	const struct verifier *v = w->verifier;
	const uint64_t nonce = check->judgement.later_nonce;

	if (v->read_back.later_nonce || (nonce > v->state->nonce && read_back_restart(w, nonce)))
		return false;
	if (check->expected.write.nonce != v->state->nonce) {
		check->expected.write.nonce = v->state->nonce;
		judge(v, check);
	}
	return true;
}

static void count(struct verifier *v, const struct check *check)
{
	const struct judgement *judgement = &check->judgement;
	const bool is_for_reader = v->reader && check->format != &v->policy->format;

	/* A reader has counted these blocks, and left it to this second look to date them. */
	if (v->reader && v->reads_rest)
		return;
	v->counters->verified_bytes += judgement->judged_bytes - judgement->undigested_bytes;
	v->counters->unsequenced_bytes += is_for_reader ? 0 : judgement->unsequenced_bytes;
	v->counters->undigested_bytes += judgement->undigested_bytes;
}

void judge_conclude(struct worker *w, struct check *check)
{
	struct verifier *v = w->verifier;
	const struct judgement *judgement = &check->judgement;
	struct error err;

	for (;;) {
		if (check->expected.is_past && check->expected.knowledge != KNOWN_ADDRESS &&
		    !follow_latest_run(w, check))
			return;
		if (judgement->kind == JUDGED_BAD && v->history.has_tears && check->format)
			tears_judge(w, check, !v->history.races);
		if (judgement->kind == JUDGED_BAD && v->history.races && check->format)
			reread(w, check);
		if (judgement->kind == JUDGED_UNREADABLE) {
			error_format(&err, EINVAL,
				     "%s: cannot verify the block at offset %" PRIu64 ": %s",
				     w->plan->files[check->file].path, check->expected.write.offset,
				     judgement->failure.evidence);
			worker_fail(w, &err);
			return;
		}
		count(v, check);
		if (judgement->kind == JUDGED_BAD)
			record_bad(w, check);
		check->bytes -= judgement->judged_bytes;
		if (!check->bytes)
			return;
		check->data += judgement->judged_bytes;
		check->expected.cut = judgement->cut;
		check->expected.write.offset += judgement->judged_bytes;
		judge(v, check);
	}
}

void judge_part(struct worker *w, const struct io_u *io_u, struct region part, uint64_t write_start,
		const struct block_format *format, const struct expectation *expected)
{
	struct check check;

	check.format = format;
	check.expected = *expected;
	check.expected.write.offset = part.start;
	check.expected.write_start = write_start;
	check.file = io_u->op.file;
	check.data = (const char *)io_u->buf + (part.start - io_u->op.offset);
	check.bytes = part.bytes;
	if (w->verifier->offload) {
		offload_submit(w, &check);
		return;
	}
	judge(w->verifier, &check);
	judge_conclude(w, &check);
	core_of(io_u)->has_remnant = check.judgement.random_bytes == io_u->op.bytes;
	if (core_of(io_u)->has_remnant)
		w->verifier->remnants[io_u->index] =
			(struct remnant){ part.start, part.bytes, check.judgement.cut.cell_bytes };
}

void judge_drain(struct worker *w)
{
	loop_drain(w);
	if (w->verifier->offload)
		offload_collect(w, 0);
}

/* As in fio, a failure lets the reads that are due finish, and then ends the job. */
void judge_raise(struct worker *w)
{
	const struct verifier *v = w->verifier;

	judge_drain(w);
	if (v->first_failure.code && !(w->plan->tolerated_errors & ERRORS_VERIFY))
		worker_fail(w, &v->first_failure);
}
