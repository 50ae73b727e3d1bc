/* What a job's verify did and did not prove, for the result. */
#include <inttypes.h>
#include <stdlib.h>

#include "run/findings/findings.h"

#define INTERRUPTED "the job was stopped, or met an error"

static int by_place(const void *a, const void *b)
{
	const struct verify_failure *x = a, *y = b;

	if (x->file != y->file)
		return x->file > y->file ? 1 : -1;
	return (x->offset > y->offset) - (x->offset < y->offset);
}

static void add_if_known(struct pool *pool, struct facts *facts, const char *name, uint64_t count)
{
	if (count != NEVER)
		*vec_push(pool, facts) = (struct evidence){ name, EVIDENCE_COUNT, .count = count };
}

static void collect_failures(struct pool *pool, const struct job_evidence *e,
			     struct verify_result *result)
{
	const struct failure_log *log = &e->verify->failures;
	size_t count = min_u64(log->count, MOST_FAILURE_RANGES);
	struct verify_failure *failures = pool_copy(pool, log->ranges, count * sizeof(*failures));

	qsort(failures, count, sizeof(*failures), by_place);
	for (const struct verify_failure *f = failures; f < failures + count; f++) {
		struct facts evidence = { 0 };

		add_if_known(pool, &evidence, "first_bad_offset", f->first_bad_offset);
		add_if_known(pool, &evidence, "bad_bytes", f->bad_bytes);
		add_if_known(pool, &evidence, "expected_write", f->expected_write);
		add_if_known(pool, &evidence, "found_write", f->found_write);
		add_if_known(pool, &evidence, "belongs_at", f->belongs_at);
		*vec_push(pool, &result->failures) = (struct bad_range){
			verdict_name(f->verdict),
			plan_op_path(e->plan,
				     &(struct op){ f->file, .file = f->file,
						   .entry_kind = f->entry_kind & 3 },
				     pool),
			f->offset,
			f->bytes,
			f->blocks,
			f->sparse,
			f->evidence,
			evidence
		};
	}
	for (unsigned verdict = 0; verdict < VERDICT_COUNT; verdict++)
		result->bad_blocks += log->blocks[verdict];
}

static bool skips_tails(const struct workload *w)
{
	for (uint32_t i = 0; !w->trace && i < w->file_count; i++)
		if (w->regions[i].bytes % workload_smallest_io(w))
			return true;
	return false;
}

static void collect_blind_spots(struct pool *pool, const struct job_evidence *e,
				struct verify_result *result)
{
	const struct verify_policy *v = &e->plan->verify;
	const struct block_format *format = &v->format;
	const bool is_blind = v->replays && !v->has_sources &&
			      (v->knowledge == KNOWN_WORKLOAD || e->verify->state_was_old);
	const bool has_crashed = v->knowledge == KNOWN_STATE && !is_blind && !v->state.complete;
	const bool excused =
		v->state.shared || v->ignore_index || v->ignore_nonce || v->has_sources;
	const bool has_header = format->checksum;
	const struct {
		bool applies;
		const char *text;
	} spots[] = {
		{ v->stamps && workload_is_mixed(&e->plan->workload),
		  "damage to blocks that the job reads and does not write: a mix's own reads are not checked" },
		{ v->checks_reads && skips_tails(&e->plan->workload),
		  "the tail of a file, which is not read: bs does not divide the size" },
		{ has_crashed, "the writes after the last that the state vouches for" },
		{ !has_header,
		  "stale, misdirected, and torn or lost over the same pattern: verify=pattern has no header" },
		{ has_header && format->pattern.length,
		  "torn over the same pattern within one verify_interval: a pattern leaves no room for sector tags" },
		{ has_header && !verify_can_render(format) &&
			  (has_crashed || v->state.shared || !format->checksum->digest),
		  "torn and corrupt: brio 0.1.0 wrote these blocks with dedupe, and they cannot be made again" },
		{ has_header && v->state.shared,
		  "a lost write under another job's last: several jobs write this range, in no known order" },
		{ has_header && v->ignore_index,
		  "stale from an earlier pass: the order of writes is not checked" },
		{ has_header && v->ignore_nonce,
		  "stale from an earlier run: the run is not checked" },
		{ has_header && result->unsequenced_bytes && !excused,
		  "stale: nothing says which write is the last for blocks that another job or run wrote" },
		{ has_header && is_blind && !v->ignore_nonce,
		  e->verify->state_was_old
			  ? "a whole run that was lost, leaving stale blocks: the state is from an earlier run than the blocks"
			  : "a whole run that was lost over an earlier one: that takes the writer's state" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(spots); i++)
		if (spots[i].applies)
			*vec_push(pool, &result->blind_spots) = spots[i].text;
}

static const char *why_unread(const struct job_evidence *e)
{
	const struct verify_policy *v = &e->plan->verify;

	if (v->pretends)
		return "verify=null and the null engine only pretend to check";
	return v->reads_back || e->plan->tree.checks_all
		       ? INTERRUPTED
		       : "do_verify is 0. Check them later with verify_only";
}

static bool left_writes_unread(const struct job_evidence *e)
{
	const struct verify_policy *v = &e->plan->verify;

	return e->verify->written_bytes && (e->verify->cut_short || v->pretends ||
					    (!v->reads_back && !e->plan->tree.checks_all));
}

static void find_unverified_writes(struct finder *f, const struct job_evidence *e)
{
	const struct verify_policy *v = &e->plan->verify;

	if (left_writes_unread(e)) {
		finding_add(f, "%s was written, and %s was read back and checked: %s.",
			    size_in_words(f->pool, e->verify->written_bytes),
			    e->verify->verified_bytes
				    ? pool_printf(f->pool, "only %s",
						  size_in_words(f->pool, e->verify->verified_bytes))
				    : "none of it",
			    why_unread(e));
		finding_count(f, "written_bytes", e->verify->written_bytes);
		finding_count(f, "verified_bytes", e->verify->verified_bytes);
	} else if (e->verify->cut_short) {
		finding_add(f,
			    "The check ended after %s, before it had read every write: " INTERRUPTED
			    ".",
			    size_in_words(f->pool, e->verify->verified_bytes));
		finding_count(f, "verified_bytes", e->verify->verified_bytes);
	} else if (!v->stamps && !e->plan->tree.checks_all && !e->verify->unwritten_bytes &&
		   !e->verify->verified_bytes && !e->verify->undigested_bytes &&
		   e->result->ddir[DDIR_READ].ios) {
		finding_add(f, "Nothing that was read was checked: %s.",
			    v->pretends
				    ? why_unread(e)
				    : "do_verify is 0, or the job is a mix that makes no write");
		finding_count(f, "verified_bytes", 0);
	}
}

static void find_unverifiable_blocks(struct finder *f, const struct job_evidence *e)
{
	if (e->verify->unwritten_bytes && !left_writes_unread(e) && !e->verify->cut_short) {
		finding_add(
			f,
			"%s of what was read was not checked, since the jobs before this one did not write it.",
			size_in_words(f->pool, e->verify->unwritten_bytes));
		finding_count(f, "unchecked_bytes", e->verify->unwritten_bytes);
	}
	if (e->verify->undigested_bytes) {
		finding_add(
			f,
			"%s was written by fio with a digest that is not the standard one, so only its headers were checked. Write it with crc32c, or check it with fio.",
			size_in_words(f->pool, e->verify->undigested_bytes));
		finding_count(f, "unchecked_bytes", e->verify->undigested_bytes);
	}
}

static void find_unsaved_state(struct finder *f, const struct job_evidence *e)
{
	if (e->verify->state_error.code) {
		finding_add(
			f,
			"A later run cannot check this one in full: %s. Choose a directory with --aux-path.",
			e->verify->state_error.text);
		finding_text(f, "path",
			     e->plan->workload.tree ? e->plan->tree.state_path
						    : e->plan->verify.state_path);
	}
}

const struct finding_rule verify_rules[] = {
	{ "unverified-writes", VERIFIED, find_unverified_writes },
	{ "unverifiable-blocks", VERIFIED, find_unverifiable_blocks },
	{ "state-not-saved", VERIFIED, find_unsaved_state },
	{ 0 },
};

void collect_verify(struct pool *pool, const struct job_evidence *e, struct verify_result *result)
{
	const struct verify_policy *v = &e->plan->verify;

	*result = (struct verify_result){
		.job = e->plan->name,
		.method = e->plan->workload.tree ? "every-byte"
			  : !v->has_format	 ? "null"
			  : v->format.checksum	 ? v->format.checksum->name
						 : "pattern",
		.written_bytes = e->verify->written_bytes,
		.verified_bytes = e->verify->verified_bytes,
		.unsequenced_bytes = e->verify->unsequenced_bytes,
	};
	collect_failures(pool, e, result);
	if (e->verify->has_no_state)
		*vec_push(pool, &result->blind_spots) =
			"a lost overwrite, append or rename: that takes the state of the jobs that changed the tree";
	if (result->verified_bytes && !e->plan->workload.tree)
		collect_blind_spots(pool, e, result);
}
