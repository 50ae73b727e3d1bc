/* Brings a tree from the state in which the job finds it to the one that its operations need. */
#include "run/worker/tree/layout.h"

#include <fcntl.h>
#include <inttypes.h>

#include "run/worker/io_errors.h"
#include "run/worker/limits.h"
#include "run/worker/pace.h"
#include "run/worker/tree/batch.h"
#include "run/worker/tree/scan.h"
#include "run/worker/tree/verifier.h"

#define SIZES_SAMPLED 16

static const unsigned ops_on[POPULATIONS] = { ~(unsigned)FILE_OPS_ON_FOLDERS, FILE_OPS_ON_FOLDERS };

static bool must_stop(struct worker *w)
{
	return w->slot->stop || w->slot->failed ||
	       (w->alarm_ns && !w->ramping && clock_now(&w->clock) >= w->alarm_ns);
}

void tree_sync(struct worker *w)
{
	const struct target_ops *target = engine_target(w->plan->engine);
	const char *folder = w->tree->tree->folder;
	struct error err;
	int handle, code;

	in_flight_add_call(w->slot->in_flight, "syncfs", 0);
	handle = plan_open(w->plan, folder, O_RDONLY, &err);
	code = handle < 0 ? err.code : target->sync(handle, true);
	if (handle >= 0)
		target->close(handle);
	in_flight_remove_call(w->slot->in_flight);
	if (!code)
		return;
	error_format_errno(&err, code, "%s: syncfs failed", folder);
	worker_error(w, ERRORS_WRITE, &err);
}

static const char *path_in(struct tree_job *job, uint64_t slot)
{
	return tree_path_of(job->tree, entry_in(job, POPULATION_FILES, slot),
			    &job->calls[job->plain_io_us->index].path);
}

void tree_evict(struct worker *w, uint64_t slot)
{
	const struct target_ops *target = engine_target(w->plan->engine);
	struct error ignored;
	int handle;

	in_flight_add_call(w->slot->in_flight, "posix_fadvise", 0);
	handle = plan_open(w->plan, path_in(w->tree, slot), O_RDONLY, &ignored);
	if (handle >= 0) {
		target->drop_cache(handle, 0, 0, DROP_CLEAN);
		target->close(handle);
	}
	in_flight_remove_call(w->slot->in_flight);
}

/* Another job that only reads may be laying out the same tree. */
static bool settle_change(struct worker *w, const struct op *op, const struct error *failure)
{
	const bool makes = file_op_is(op->file_op, FILE_OPS_MAKING);

	if (failure && failure->code != (makes ? EEXIST : ENOENT))
		return failure->code == ECANCELED && w->slot->stop;
	population_set(&w->tree->populations[op->entry_kind == ENTRY_FOLDER],
		       tree_slot_of(w->tree->tree, op->offset), makes, false);
	return true;
}

/* Makes or removes one entry. */
static int change(struct tree_batch *batch, unsigned kind, uint64_t slot, bool makes,
		  struct error *err)
{
	struct worker *w = batch->w;
	static const unsigned file_ops[POPULATIONS][2] = { { FILE_DELETE, FILE_CREATE },
							   { FILE_RMDIR, FILE_MKDIR } };
	const struct entry entry = entry_in(w->tree, kind, slot);
	const char *forbidder = w->plan->tree.forbidder;

	if (forbidder)
		return fail(err, makes ? ENOENT : EEXIST, "%s %s, and %s forbids changing that",
			    tree_path_text(w->tree->tree, entry, &w->pool),
			    makes ? "does not exist" : "exists", forbidder);
	if (!w->slot->laid_out_entries++)
		tree_verifier_note_change(w);
	return tree_batch_add(batch, file_ops[kind][makes], entry, err);
}

/* What an earlier mix made beyond nrfiles goes or is passed over, unless verify knows of it. */
static int arrange(struct worker *w, unsigned kind, struct error *err)
{
	const struct tree *tree = w->tree->tree;
	struct population *population = &w->tree->populations[kind];
	const unsigned ops = tree->ops & ops_on[kind];
	const bool needs_entries = ops & ~FILE_OPS_MAKING;
	const bool clears = !needs_entries || tree_verifier_restarts(w, kind);
	const bool drops_extras = clears || !w->tree->verifier;
	struct tree_batch batch = { w, settle_change, 0 };

	if (ops && clears && kind == POPULATION_FILES)
		vec_for_each(slot, &w->tree->doubled) {
			population_set(population, *slot, true, true);
			if (change(&batch, kind, *slot, false, err) ||
			    tree_batch_flush(&batch, err))
				return -1;
			population_set(population, *slot, true, false);
		}
	for (uint64_t slot = 0; ops && slot < population->slots; slot++) {
		if (!population_has(population, slot) ||
		    !(clears || (slot >= tree->share && drops_extras && (ops & FILE_OPS_ON_NAMES))))
			continue;
		if (must_stop(w))
			return tree_batch_flush(&batch, err);
		if (change(&batch, kind, slot, false, err))
			return -1;
	}
	if (tree_batch_flush(&batch, err))
		return -1;
	for (uint64_t slot = 0; needs_entries && slot < tree->share; slot++) {
		if (population_has(population, slot) || !tree_verifier_may_make(w, kind, slot))
			continue;
		if (must_stop(w))
			return tree_batch_flush(&batch, err);
		if (change(&batch, kind, slot, true, err))
			return -1;
	}
	if (tree_batch_flush(&batch, err))
		return -1;
	if (ops && drops_extras)
		population_resize(population, &w->pool, tree->share);
	return 0;
}

/* For a real tree, and for an engine that has none. */
static void assume_entries(struct worker *w)
{
	const struct tree *tree = w->tree->tree;

	for (unsigned kind = 0; kind < POPULATIONS; kind++) {
		struct population *population = &w->tree->populations[kind];

		population_resize(population, &w->pool, tree->share);
		for (uint64_t slot = 0; (tree->ops & ops_on[kind]) && slot < tree->share; slot++)
			population_set(population, slot,
				       tree->ops & ops_on[kind] & ~FILE_OPS_MAKING, false);
	}
}

static bool has_own_entries(const struct worker *w)
{
	return (w->plan->engine->flags & ENGINE_WHOLE_FILES) && !tree_is_real(w->tree->tree);
}

static void make_ready(struct worker *w, bool is_first)
{
	const struct tree_policy *policy = &w->plan->tree;
	const uint64_t changes = w->slot->laid_out_entries;
	struct error err;

	if (!has_own_entries(w)) {
		assume_entries(w);
		return;
	}
	if (is_first && (tree_scan(w, !policy->forbidder && !policy->only_checks, &err) ||
			 (policy->verifies && !w->slot->stop && tree_verifier_create(w, &err)))) {
		worker_fail(w, &err);
	} else if (!policy->only_checks &&
		   (arrange(w, POPULATION_FILES, &err) || arrange(w, POPULATION_FOLDERS, &err))) {
		error_prepend(&err, "laying out files: ");
		worker_fail(w, &err);
	} else if (w->slot->laid_out_entries > changes && w->plan->layout.flush && !must_stop(w)) {
		tree_sync(w);
	}
}

/* One more read for each file would find every append, and cost a small file a tenth of its time.
 */
static bool has_grown_file(struct worker *w)
{
	const struct tree *tree = w->tree->tree;
	const uint64_t step = round_up(tree->share, SIZES_SAMPLED) / SIZES_SAMPLED;
	struct target target;
	struct error ignored;

	for (uint64_t slot = 0; slot < tree->share; slot += step)
		if (!plan_probe(w->plan, path_in(w->tree, slot), &target, &ignored) &&
		    target.bytes > tree_file_bytes(tree, tree_index_of(tree, slot)))
			return true;
	return false;
}

/* Only clean pages can be dropped. */
static void drop_cache(struct worker *w, bool may_be_dirty)
{
	const struct population *files = &w->tree->populations[POPULATION_FILES];

	if (may_be_dirty)
		tree_sync(w);
	for (uint64_t slot = 0; slot < files->slots && !must_stop(w); slot++)
		if (population_has(files, slot))
			tree_evict(w, slot);
}

static void prepare_reads(struct worker *w)
{
	const struct tree_policy *policy = &w->plan->tree;
	struct tree_job *job = w->tree;

	job->reads_to_end |= file_op_is(FILE_APPEND, job->tree->ops) || tree_is_real(job->tree) ||
			     has_grown_file(w);
	/* Opening what another host wrote would only bring its inodes into this one's cache. */
	if (policy->drops_cache && (!policy->is_of_other_host || w->slot->laid_out_entries))
		drop_cache(w, true);
}

bool tree_lay_out(struct worker *w)
{
	const unsigned ops = w->tree->tree->ops;

	make_ready(w, true);
	if (!must_stop(w) && !w->plan->layout.only &&
	    (w->plan->engine->flags & ENGINE_WHOLE_FILES)) {
		if (ops & ~FILE_OPS_READING && !w->plan->tree.only_checks)
			tree_verifier_note_change(w);
		if (file_op_is(FILE_READ, ops) && !w->plan->tree.only_checks)
			prepare_reads(w);
	}
	return !w->slot->failed;
}

void tree_end_pass(struct worker *w)
{
	uint64_t start_ns;

	if (w->source->ended || !worker_attend(w))
		return;
	if (w->plan->file.end_syncfs)
		tree_sync(w);
	limits_pause(w);
	start_ns = clock_now(&w->clock);
	w->counts_replies = false;
	if (w->tree->verifier)
		tree_verifier_check_all(w);
	make_ready(w, false);
	if (w->plan->tree.drops_cache && file_op_is(FILE_READ, w->tree->tree->ops) &&
	    (w->plan->engine->flags & ENGINE_WHOLE_FILES))
		drop_cache(w, !w->tree->tree->marks_passes);
	w->now_ns = clock_now(&w->clock);
	w->counts_replies = true;
	w->slot->unmeasured_ns += w->ramping ? 0 : w->now_ns - start_ns;
	pace_postpone(w, w->now_ns - start_ns);
	limits_resume(w, 0);
	worker_attend(w);
}
