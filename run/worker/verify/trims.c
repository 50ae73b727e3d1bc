/*
 * trim_percentage: discards a share of the blocks that a verify job writes, and expects zeros
 * there. A block is chosen by its place, so every write to it is followed by a trim, and all
 * trims are issued before any reading back.
 */

#include "run/worker/verify/verifier.h"

bool trims_choose(const struct verifier *v, const struct op *op)
{
	return v->policy->trim_percent &&
	       scale_below(derive_seed(op->offset, op->file), 100) < v->policy->trim_percent;
}

bool trims_fill(struct worker *w, bool catch_up)
{
	struct verifier *v = w->verifier;
	const struct verify_policy *policy = v->policy;
	struct op writes[SOURCE_BLOCK_OPS];
	unsigned count;

	if (!policy->trim_percent || !policy->stamps)
		return false;
	if (v->writes_made >= v->next_trim_backlog) {
		v->next_trim_backlog = v->writes_made + policy->trim_backlog;
		v->trims_owed = policy->trim_batch;
	}
	if (v->trimmed.writes == v->writes_made)
		v->trims_owed = 0;
	if (v->trimmed.writes == v->writes_made || (!catch_up && !v->trims_owed))
		return false;
	count = write_stream_next(
		&v->trimmed, writes,
		min_u64(v->writes_made,
			catch_up ? NEVER : add_saturating(v->trimmed.writes, v->trims_owed)));
	for (const struct op *op = writes; op < writes + count; op++) {
		if (!trims_choose(v, op))
			continue;
		v->own_ops[v->own_op_count++].op =
			(struct op){ op->offset, op->bytes, op->file, OP_TRIM, .by_verify = true };
		v->trims_owed = sub_saturating(v->trims_owed, 1);
	}
	return true;
}

bool trims_judge(struct worker *w, const struct io_u *io_u)
{
	const struct verify_policy *policy = w->verifier->policy;
	const char *data = io_u->buf;
	struct check check = {
		.expected.write.offset = io_u->op.offset,
		.file = io_u->op.file,
		.data = data,
		.bytes = io_u->op.bytes,
		.judgement.judged_bytes = io_u->op.bytes,
	};
	uint64_t at = 0;

	if (!policy->trim_expects_zeros)
		return true;
	while (at < check.bytes && !data[at])
		at++;
	/* An earlier run may have ended before it came to this trim. */
	if (at < check.bytes && policy->replays)
		return false;
	if (at < check.bytes) {
		check.judgement.kind = JUDGED_BAD;
		check.judgement.failure = (struct verify_failure){
			.verdict = VERDICT_STALE,
			.offset = io_u->op.offset,
			.bytes = check.bytes,
			.blocks = 1,
			.first_bad_offset = io_u->op.offset + at,
			.bad_bytes = check.bytes - at,
			.expected_write = NEVER,
			.found_write = NEVER,
			.belongs_at = NEVER,
			.evidence =
				"it was trimmed, but does not read as zeros; if the device does not promise that, set trim_verify_zero=0",
		};
	}
	judge_conclude(w, &check);
	return true;
}
