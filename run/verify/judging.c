/* Judges what was read back, and records what is wrong with it. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "integrity/failure_log.h"
#include "run/worker.h"

#define MOST_DUMPS 32
#define REREADS 3

static void judge(const struct verifier *v, struct check *check)
{
	verify_judge(&v->policy->format, &check->expected, check->data, check->bytes, v->scratch,
		     &check->judgement);
}

static void dump(const struct worker *w, const struct verify_failure *failure, const char *suffix,
		 const char *data)
{
	char path[PATH_MAX];
	FILE *file;

	snprintf(path, sizeof(path), "%s/%s.%" PRIu64 ".%s", w->verifier.policy->dump_folder,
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
	struct verifier *v = &w->verifier;
	const struct block_format *format = &v->policy->format;
	const struct verify_failure *failure = &check->judgement.failure;
	struct write_id id = check->expected.write;
	uint64_t filled_bytes = 0;

	dump(w, failure, "received", check->data + (failure->offset - id.offset));
	if (failure->bytes % max_u64(format->cell_bytes, 1) ||
	    (!format->pattern.length &&
	     (format->content == CONTENT_EXACT || check->expected.knowledge < KNOWN_STATE)))
		return;
	id.offset = failure->offset;
	verify_stamp(format, &id, v->scratch, failure->bytes, &filled_bytes);
	dump(w, failure, "expected", v->scratch);
}

/* Returns false if it was known already. */
static bool record(struct worker *w, const struct verify_failure *failure)
{
	struct verifier *v = &w->verifier;
	struct error err;

	if (!failure_log_add(&w->slot->verify.failures, failure))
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
	struct verifier *v = &w->verifier;
	const struct op *write = &io_u->last_write;
	uint64_t place = verify_audit(&v->policy->format, io_u->buffers[OP_WRITE],
				      io_u->filled_bytes, v->scratch);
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

/* A buffer that was checked after its last write has nothing more to answer for. */
static void judge_suspects(struct worker *w)
{
	struct verifier *v = &w->verifier;

	for (unsigned i = 0; i < v->suspect_count; i++) {
		v->write_links[v->suspects[i]].is_suspect = false;
		judge_buffer(w, &w->io_us.all[v->suspects[i]]);
	}
	v->suspect_count = 0;
}

static void record_bad(struct worker *w, struct check *check)
{
	struct verifier *v = &w->verifier;
	struct verify_failure *failure = &check->judgement.failure;
	uint64_t place = failure->first_bad_offset - check->expected.write.offset;

	failure->file = check->file;
	if (failure->verdict == VERDICT_CORRUPT) {
		judge_suspects(w);
		if (is_known_damage(v, place))
			blame_memory(failure, place);
	}
	if (record(w, failure) && v->policy->dump_folder && v->dumps++ < MOST_DUMPS)
		dump_both(w, check);
}

/*
 * A buffered write may be preempted with a sector half copied. A read does not wait for that page's
 * lock, but mapping the page does.
 */
static void await_copies(int fd, uint64_t offset, uint64_t bytes)
{
	const uint64_t start = round_down(offset, (uint64_t)sysconf(_SC_PAGESIZE));
	const size_t length = offset + bytes - start;
	void *pages = mmap(NULL, length, PROT_READ, MAP_SHARED | MAP_POPULATE, fd, (off_t)start);

	if (pages != MAP_FAILED)
		munmap(pages, length);
}

/* Another job's write can change a sector in the middle of a read. A real fault stays. */
static void reread(struct worker *w, struct check *check)
{
	int flags = O_RDONLY | O_CLOEXEC | (w->plan->file.open_flags & O_DIRECT);
	int fd = open(w->plan->files[check->file].path, flags);

	for (int i = 0; fd >= 0 && i < REREADS && check->judgement.kind == JUDGED_BAD; i++) {
		if (!(flags & O_DIRECT))
			await_copies(fd, check->expected.write.offset, check->bytes);
		if (pread(fd, (char *)check->data, check->bytes,
			  (off_t)check->expected.write.offset) != (ssize_t)check->bytes)
			break;
		judge(&w->verifier, check);
	}
	if (fd >= 0)
		close(fd);
}

/* With no state, the latest run that is met is the one that every block should be from. */
static void learn_nonce(struct worker *w, struct check *check)
{
	struct verifier *v = &w->verifier;
	const struct judgement *judgement = &check->judgement;
	struct verify_failure *first = &v->first_sequenced;

	if (judgement->newest_nonce > v->nonce) {
		if (v->nonce)
			record(w, first);
		v->nonce = judgement->newest_nonce;
		*first = (struct verify_failure){
			.verdict = VERDICT_STALE,
			.file = check->file,
			.offset = check->expected.write.offset,
			.bytes = check->bytes,
			.blocks = 1,
			.first_bad_offset = check->expected.write.offset,
			.bad_bytes = check->bytes,
			.expected_write = check->expected.write.index,
			.found_write = NEVER,
			.belongs_at = NEVER,
			.evidence =
				"it is from an earlier run of this job than blocks that were read after it, as others read before those may be",
		};
	}
	if (judgement->oldest_nonce < v->nonce) {
		check->expected.write.nonce = v->nonce;
		judge(v, check);
	}
}

void judge_conclude(struct worker *w, struct check *check)
{
	struct verify_counters *counters = &w->slot->verify;
	const struct judgement *judgement = &check->judgement;
	struct error err;

	for (;;) {
		if (check->expected.knowledge == KNOWN_WORKLOAD && !check->expected.ignore_nonce)
			learn_nonce(w, check);
		if (judgement->kind == JUDGED_BAD && check->expected.shared)
			reread(w, check);
		if (judgement->kind == JUDGED_UNREADABLE) {
			error_format(&err, EINVAL,
				     "%s: cannot verify the block at offset %" PRIu64 ": %s",
				     w->plan->files[check->file].path, check->expected.write.offset,
				     judgement->failure.evidence);
			worker_fail(w, &err);
			return;
		}
		counters->verified_bytes += judgement->judged_bytes - judgement->undigested_bytes;
		counters->unsequenced_bytes += judgement->unsequenced_bytes;
		counters->undigested_bytes += judgement->undigested_bytes;
		if (judgement->kind == JUDGED_BAD)
			record_bad(w, check);
		check->bytes -= judgement->judged_bytes;
		if (!check->bytes)
			return;
		check->data += judgement->judged_bytes;
		check->expected.cut = judgement->cut;
		check->expected.write.offset += judgement->judged_bytes;
		judge(&w->verifier, check);
	}
}

void judge_read(struct worker *w, const struct io_u *io_u)
{
	const struct verifier *v = &w->verifier;
	const struct verify_policy *policy = v->policy;
	const struct verify_state *state = &policy->state;
	struct check check = {
		.expected = {
			.knowledge = policy->knowledge,
			.write = { v->nonce, io_u->write_index, io_u->op.offset, v->files[io_u->op.file].stream, (uint16_t)state->job },
			.first_job = (uint16_t)state->first_job,
			.last_job = (uint16_t)state->last_job,
			.shared = state->shared,
			.may_be_torn = state->shared || (policy->knowledge == KNOWN_STATE && !state->complete),
			.ignore_nonce = policy->ignore_nonce,
			.ignore_index = policy->ignore_index,
			.wants_this_run = policy->wants_this_run,
		},
		.file = io_u->op.file,
		.data = io_u->buf,
		.bytes = io_u->op.bytes,
	};

	if (v->offload) {
		offload_submit(w, &check);
		return;
	}
	judge(v, &check);
	judge_conclude(w, &check);
}
