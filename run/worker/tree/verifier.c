/* Keeps the records of a tree's entries, and reports each entry that differs from its record. */
#include "run/worker/tree/verifier.h"

#include <inttypes.h>

#include "integrity/failure_log.h"
#include "integrity/tree_state.h"
#include "run/worker/io_errors.h"
#include "run/worker/tree/batch.h"
#include "run/worker/tree/layout.h"
#include "run/worker/tree/scan.h"

struct tree_verifier {
	struct tree_state state;
	bool restarts[POPULATIONS];
	bool is_blind;	 /* there is no state, so each file says for itself what it is */
	bool is_probing; /* a read only looks for a stamp, and reports nothing */
	bool has_changed;
	bool ignores_files; /* they exist, and it neither knows nor remakes them */
	struct error first_failure;
};

static struct entry_record *record_at(struct worker *w, unsigned population, uint64_t slot)
{
	record_list *records = &w->tree->verifier->state.records[population];

	while (records->count <= slot)
		*vec_push(&w->pool, records) = (struct entry_record){ .state = RECORD_ABSENT };
	return &records->items[slot];
}

static struct entry_record *record_of(struct worker *w, const struct op *op)
{
	return record_at(w, op->entry_kind == ENTRY_FOLDER,
			 tree_slot_of(w->tree->tree, op->offset));
}

static void report(struct worker *w, struct entry entry, struct verify_failure *failure)
{
	struct tree_verifier *v = w->tree->verifier;
	struct pool pool = { 0 };
	struct error err;

	failure->file = (uint32_t)entry.index;
	failure->entry_kind = (uint8_t)entry.kind;
	failure->expected_write = failure->found_write = failure->belongs_at = NEVER;
	if (!failure_log_add(&w->slot->verify.failures, failure))
		return;
	error_format(&err, EILSEQ,
		     "verify failed: %s: offset %" PRIu64 ", %" PRIu64 " bytes: %s: %s",
		     tree_path_text(w->tree->tree, entry, &pool), failure->offset, failure->bytes,
		     verdict_name(failure->verdict), failure->evidence);
	pool_free(&pool);
	if (!v->first_failure.code)
		v->first_failure = err;
	if (w->plan->tolerated_errors & ERRORS_VERIFY)
		worker_error(w, ERRORS_VERIFY, &err);
	if (w->plan->verify.fatal)
		worker_fail(w, &err);
}

static void raise_failure(struct worker *w)
{
	const struct error *first = &w->tree->verifier->first_failure;

	if (first->code && !(w->plan->tolerated_errors & ERRORS_VERIFY))
		worker_fail(w, first);
}

static enum record_state state_in(const struct population *found, uint64_t slot)
{
	if (slot >= found->slots || !population_has(found, slot))
		return RECORD_ABSENT;
	return population_is_renamed(found, slot) ? RECORD_RENAMED : RECORD_PRESENT;
}

static void check_name(struct worker *w, unsigned kind, uint64_t slot, enum record_state found)
{
	struct entry_record *record = record_at(w, kind, slot);
	const enum record_state named = found ? found : record->state;
	const struct entry entry = { tree_index_of(w->tree->tree, slot),
				     kind == POPULATION_FOLDERS ? ENTRY_FOLDER
								: named == RECORD_RENAMED };
	struct verify_failure failure = { found ? VERDICT_STALE : VERDICT_LOST, .blocks = 1 };

	if (record->state == found || record->state == RECORD_UNKNOWN || record->is_reported)
		return;
	failure.bytes = failure.bad_bytes =
		kind == POPULATION_FILES ? tree_file_bytes(w->tree->tree, entry.index) : 0;
	snprintf(
		failure.evidence, sizeof(failure.evidence), "%s",
		found && record->state ? "it still has the name that it had before its last rename"
		: found		       ? "it was removed, and is there again"
		: w->tree->verifier->is_blind
			? "it is missing, and there is no verify state to say that a job deleted it"
			: "it is missing");
	record->is_reported = true;
	report(w, entry, &failure);
}

static void check_names(struct worker *w)
{
	/* Of a file with both names, the wrong one counts. */
	vec_for_each(slot, &w->tree->doubled)
		population_set(&w->tree->populations[POPULATION_FILES], *slot, true,
			       record_at(w, POPULATION_FILES, *slot)->state != RECORD_RENAMED);
	for (unsigned kind = 0; kind < POPULATIONS; kind++) {
		const struct population *found = &w->tree->populations[kind];
		const uint64_t slots =
			max_u64(found->slots, w->tree->verifier->state.records[kind].count);

		for (uint64_t slot = 0; slot < slots; slot++)
			if (state_in(found, slot) ||
			    slot < w->tree->verifier->state.records[kind].count)
				check_name(w, kind, slot, state_in(found, slot));
	}
}

/* A command that kept its state elsewhere may have written the tree anew. */
static bool is_outdated(struct worker *w)
{
	struct tree_job *job = w->tree;
	const struct population *files = &job->populations[POPULATION_FILES];
	const struct content_check *check = &job->calls[job->plain_io_us->index].check;
	struct error ignored;
	bool failed;

	if (!files->count)
		return false;
	job->verifier->is_probing = true;
	failed = tree_call_plainly(w, FILE_READ,
				   entry_in(job, POPULATION_FILES, population_find(files, 0, true)),
				   &ignored);
	job->verifier->is_probing = false;
	return !failed && !check->learns_stamp &&
	       check->content.stamp >> STAMP_COUNT_BITS > job->verifier->state.written_ms;
}

/* Takes the entries as they are. A job that changes them cannot go on from that, and starts anew.
 */
static void begin_without_state(struct worker *w)
{
	const struct tree_policy *policy = &w->plan->tree;
	const struct tree *tree = w->tree->tree;
	struct tree_verifier *v = w->tree->verifier;
	const bool only_reads = !(tree->ops & ~FILE_OPS_READING) || policy->only_checks;

	v->state = (struct tree_state){ .written_ms = system_clock_ns(CLOCK_REALTIME) / NS_PER_MS };
	v->is_blind = only_reads && (w->tree->populations[POPULATION_FILES].count ||
				     policy->only_checks || policy->is_made_by_others);
	for (unsigned kind = 0; kind < POPULATIONS; kind++) {
		const struct population *found = &w->tree->populations[kind];
		const bool expects_all = v->is_blind && policy->expects_all &&
					 kind == POPULATION_FILES &&
					 (tree->ops & ~FILE_OPS_ON_FOLDERS);

		v->restarts[kind] = !only_reads;
		for (uint64_t slot = 0; slot < found->slots; slot++) {
			if (population_has(found, slot))
				record_at(w, kind, slot)->state =
					v->is_blind ? state_in(found, slot) & 3 : RECORD_UNKNOWN;
			else if (expects_all && slot < tree->share)
				record_at(w, kind, slot)->state = RECORD_PRESENT;
		}
	}
	v->ignores_files =
		!(tree->ops & ~FILE_OPS_ON_FOLDERS) && w->tree->populations[POPULATION_FILES].count;
	w->slot->verify.has_no_state = v->is_blind;
}

int tree_verifier_create(struct worker *w, struct error *err)
{
	const struct tree_policy *policy = &w->plan->tree;
	const unsigned ops = w->tree->tree->ops;
	const bool only_creates = ops == 1U << FILE_CREATE && !policy->only_checks;
	const bool changes = (ops & ~FILE_OPS_READING) && !policy->only_checks;
	struct tree_verifier *v = w->tree->verifier = pool_new(&w->pool, struct tree_verifier, 1);
	bool has_state = policy->loads_state && !only_creates;

	w->tree->reads_to_end = true;
	if (has_state && tree_state_load(&w->pool, policy->state_path, &v->state, err)) {
		if (err->code != ENOENT)
			return -1;
		has_state = false;
	}
	has_state = has_state && !is_outdated(w);
	if (has_state && !v->state.is_complete && !changes)
		return fail(
			err, EINVAL,
			"%s says that the job which last changed this tree never ended, so nothing says what it should hold; write it again, or set verify_state_load=0 to expect every file whole",
			policy->state_path);
	if (!has_state || !v->state.is_complete)
		begin_without_state(w);
	check_names(w);
	if (changes)
		raise_failure(w);
	return 0;
}

bool tree_verifier_restarts(const struct worker *w, unsigned population)
{
	return w->tree->verifier && w->tree->verifier->restarts[population] && !w->source->ios_made;
}

bool tree_verifier_may_make(const struct worker *w, unsigned population, uint64_t slot)
{
	const struct tree_verifier *v = w->tree->verifier;
	const record_list *records = v ? &v->state.records[population] : NULL;

	return !v || (!v->is_blind && !w->plan->tree.forbidder &&
		      (slot >= records->count || !records->items[slot].is_reported));
}

static void save(struct worker *w, bool is_complete)
{
	struct tree_verifier *v = w->tree->verifier;

	v->state.is_complete = is_complete;
	if (!w->plan->tree.saves_state || v->ignores_files ||
	    tree_state_save(w->plan->tree.state_path, &v->state, &w->slot->verify.state_error))
		unlink(w->plan->tree.state_path);
}

void tree_verifier_note_change(struct worker *w)
{
	struct tree_verifier *v = w->tree->verifier;

	if (!v)
		unlink(w->plan->tree.state_path);
	else if (!v->has_changed)
		save(w, false);
	if (v)
		v->has_changed = true;
}

void tree_verifier_save(struct worker *w)
{
	if (w->tree->verifier->has_changed && !w->abandoned)
		save(w, true);
}

static void fill_content(struct file_call *call, char *buffer, uint64_t offset, uint64_t bytes)
{
	file_content_fill(&((struct tree_call *)call)->check.content, buffer, offset, bytes);
}

static void check_content(struct file_call *call, const char *data, uint64_t offset, uint64_t bytes)
{
	content_check_add(&((struct tree_call *)call)->check, data, offset, bytes);
}

static void apply(struct entry_record *record, unsigned file_op)
{
	if (file_op_is(file_op, FILE_OPS_MAKING | FILE_OPS_REMOVING))
		*record =
			(struct entry_record){ file_op_is(file_op, FILE_OPS_MAKING) ? RECORD_PRESENT
										    : RECORD_ABSENT,
					       .writes = record->writes };
	if (file_op == FILE_RENAME && record->state != RECORD_UNKNOWN)
		record->state = record->state == RECORD_PRESENT ? RECORD_RENAMED : RECORD_PRESENT;
	if (file_op == FILE_CREATE || file_op == FILE_OVERWRITE)
		record->writes++;
	record->appends += file_op == FILE_APPEND;
}

void tree_verifier_prepare(struct worker *w, struct tree_call *call, const struct op *op)
{
	const struct tree_verifier *v = w->tree->verifier;
	const bool learns = v->is_blind || v->is_probing;
	struct entry_record *record;

	if (op->file_op == FILE_LIST)
		return;
	record = record_of(w, op);
	apply(record, op->file_op);
	call->check = (struct content_check){
		{ w->tree->tree->id, (uint32_t)op->offset,
		  stamp_of(v->state.written_ms, record->writes), op->bytes },
		.learns_stamp = learns,
	};
	call->expected_bytes = learns ? NEVER : op->bytes * (1 + (uint64_t)record->appends);
	call->call.start = op->file_op == FILE_APPEND ? op->bytes * record->appends : 0;
	call->call.fill = fill_content;
	call->call.check = record->state == RECORD_UNKNOWN ? NULL : check_content;
}

void tree_verifier_complete(struct worker *w, struct tree_call *call, const struct op *op,
			    bool succeeded)
{
	struct verify_counters *counters = &w->slot->verify;

	if (!succeeded && op->kind == OP_WRITE)
		record_of(w, op)->state = RECORD_UNKNOWN;
	if (succeeded && op->kind == OP_WRITE)
		counters->written_bytes += op->bytes;
	if (!succeeded || op->file_op != FILE_READ || w->tree->verifier->is_probing)
		return;
	if (!call->call.check) {
		counters->unwritten_bytes += op->bytes;
		return;
	}
	content_check_end(&call->check, op->bytes, call->expected_bytes);
	counters->verified_bytes += op->bytes;
	counters->unsequenced_bytes += call->expected_bytes == NEVER ? op->bytes : 0;
	/* What a job has written itself, it may read back from the page cache. */
	record_of(w, op)->is_checked = !(w->tree->tree->ops & FILE_OPS_WRITING_DATA);
	if (call->check.failure.blocks) {
		record_of(w, op)->is_reported = true;
		report(w, entry_of(op), &call->check.failure);
	}
}

static bool settle_read(struct worker *w, const struct op *op, const struct error *failure)
{
	(void)op;
	if (failure)
		worker_error(w, ERRORS_READ, failure);
	return true;
}

static void read_files(struct worker *w)
{
	struct tree_batch batch = { w, settle_read, 0 };
	const struct population *files = &w->tree->populations[POPULATION_FILES];
	struct error err;

	for (uint64_t slot = 0; slot < files->slots && !w->slot->failed && !w->arena->interrupted;
	     slot++) {
		const struct entry_record *record =
			population_has(files, slot) ? record_at(w, POPULATION_FILES, slot) : NULL;

		if (!record || record->is_checked || record->is_reported)
			continue;
		if (!w->plan->tree.is_in_memory && engine_target(w->plan->engine)->drop_cache)
			tree_evict(w, slot);
		tree_batch_add(&batch, FILE_READ, entry_in(w->tree, POPULATION_FILES, slot), &err);
	}
	tree_batch_flush(&batch, &err);
}

void tree_verifier_check_all(struct worker *w)
{
	const bool checks = w->plan->tree.checks_all;
	struct error err;

	if (checks && !w->slot->failed && !w->arena->interrupted) {
		tree_sync(w);
		if (tree_scan(w, false, &err)) {
			worker_fail(w, &err);
		} else if (!w->arena->interrupted) {
			check_names(w);
			read_files(w);
		}
	}
	w->slot->verify.cut_short = w->slot->failed || w->arena->interrupted ||
				    (!checks && w->slot->verify.written_bytes);
	raise_failure(w);
}
